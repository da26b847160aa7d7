"""What ONNX Runtime's optimiser saves."""

from ..schemas import contrib

BYTES = "int8 uint8"
FLOATS = "float16 float double"
PRODUCT = "alpha:float transA:int transB:int"

SCHEMAS = [
    contrib(
        "FusedConv",
        "X:T W:T B:T? Z:T?",
        "Y:T",
        "activation:string activation_params:floats auto_pad:string dilations:ints group:int kernel_shape:ints"
        " pads:ints strides:ints",
        T=FLOATS,
    ),
    contrib(
        "FusedGemm",
        "A:T B:T C:T?",
        "Y:T",
        f"{PRODUCT} beta:float activation:string activation_alpha:float activation_beta:float activation_gamma:float",
        T=FLOATS,
    ),
    contrib("FusedMatMul", "A:T B:T", "Y:T", f"{PRODUCT} transBatchA:int transBatchB:int", T=f"{FLOATS} bfloat16"),
    contrib("TransposeMatMul", "A:T B:T", "Y:T", PRODUCT, T=f"{FLOATS} bfloat16"),
    contrib("DynamicQuantizeMatMul", "A:T1 B:T2 b_scale:T1 b_zero_point:T2? bias:T1?", "Y:T1", T1="float", T2=BYTES),
    contrib(
        "MatMulIntegerToFloat",
        "A:T1 B:T2 a_scale:T3 b_scale:T3 a_zero_point:T1? b_zero_point:T2? bias:T3?",
        "Y:T3",
        T1=BYTES,
        T2=BYTES,
        T3="float16 float",
    ),
    contrib("MatMulInteger16", "A:T1 B:T2", "Y:T3", T1="int16 uint16", T2="int16 uint16", T3="int32 uint32"),
]
