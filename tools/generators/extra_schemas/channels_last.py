"""The operators that a session lowers convolutional networks to. They are never saved."""

from ..schemas import extra

WINDOW = "auto_pad:string dilations:ints kernel_shape:ints pads:ints strides:ints"
CONV = f"{WINDOW} group:int activation:string activation_params:floats pixels:int"
POOL = f"{WINDOW} average:int ceil_mode:int count_include_pad:int"
FLOAT = "tensor(float)"
CODES = "int8 uint8"

SCHEMAS = [
    extra(
        "tyke",
        "ChannelsLastConv",
        1,
        types={"T": "float16 bfloat16 float"},
        inputs=f"W:T B:{FLOAT}? residual:{FLOAT}? scale:{FLOAT}? shift:{FLOAT}? X:{FLOAT}*",
        outputs=f"Y:{FLOAT}",
        attributes=f"{CONV} input_relu:int output_scale:floats",
    ),
    extra(
        "tyke",
        "ChannelsLastPool",
        1,
        types={},
        inputs=f"X:{FLOAT}",
        outputs=f"Y:{FLOAT}",
        attributes=POOL,
    ),
    extra(
        "tyke",
        "ChannelsLastCodePool",
        1,
        types={"T": CODES},
        inputs=f"X:T x_scale:{FLOAT}? x_zero_point:T? y_scale:{FLOAT}? y_zero_point:T?",
        outputs="Y:T",
        attributes=POOL,
    ),
    extra(
        "tyke",
        "ChannelsLastConvInteger",
        1,
        types={"T1": CODES, "T2": CODES},
        inputs=f"x:T1 w:T2 x_zero_point:T1? w_zero_point:T2? scale:{FLOAT} B:{FLOAT}? residual:{FLOAT}?",
        outputs=f"Y:{FLOAT}",
        attributes=f"{WINDOW} group:int activation:string activation_params:floats",
    ),
    extra(
        "tyke",
        "ChannelsLastNorm",
        1,
        types={},
        inputs=f"X:{FLOAT} scale:{FLOAT} bias:{FLOAT}",
        outputs=f"Y:{FLOAT}",
        attributes="epsilon:float num_groups:int!",
    ),
    extra(
        "tyke",
        "ChannelsLastUnfold",
        1,
        types={"T": f"float {CODES}"},
        inputs="X:T",
        outputs="Y:T",
        attributes="pads:ints! strides:ints!",
    ),
    extra(
        "tyke",
        "ChannelsLastQLinearConv",
        1,
        types={"T1": CODES, "T2": CODES, "T3": CODES},
        inputs=f"x:T1 x_scale:{FLOAT} x_zero_point:T1 w:T2 w_scale:{FLOAT} w_zero_point:T2? "
        f"y_scale:{FLOAT} y_zero_point:T3 B:tensor(int32)? residual:T3? residual_scale:{FLOAT}? "
        f"residual_zero_point:T3? sum_scale:{FLOAT}? sum_zero_point:T3? real_bias:{FLOAT}?",
        outputs="y:T3",
        attributes=f"{CONV} sum_relu:int",
    ),
]
