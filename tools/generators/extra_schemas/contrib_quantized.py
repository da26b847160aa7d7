"""What ONNX Runtime's quantisers write."""

from ..schemas import contrib

BYTES = "int8 uint8"
FLOAT = "tensor(float)"
INT = "tensor(int32)"
WINDOW = "auto_pad:string pads:ints strides:ints"

SCHEMAS = [
    contrib(
        "QLinearAdd",
        f"A:T A_scale:{FLOAT} A_zero_point:T? B:T B_scale:{FLOAT} B_zero_point:T? C_scale:{FLOAT} C_zero_point:T?",
        "C:T",
        T=BYTES,
    ),
    contrib(
        "QLinearMul",
        f"A:T A_scale:{FLOAT} A_zero_point:T? B:T B_scale:{FLOAT} B_zero_point:T? C_scale:{FLOAT} C_zero_point:T?",
        "C:T",
        T=BYTES,
    ),
    contrib("QLinearSigmoid", f"X:T X_scale:{FLOAT} X_zero_point:T? Y_scale:{FLOAT} Y_zero_point:T?", "Y:T", T=BYTES),
    contrib(
        "QLinearLeakyRelu",
        f"X:T X_scale:{FLOAT} X_zero_point:T? Y_scale:{FLOAT} Y_zero_point:T?",
        "Y:T",
        "alpha:float",
        T=BYTES,
    ),
    contrib(
        "QLinearSoftmax",
        f"X:T x_scale:{FLOAT} x_zero_point:T? y_scale:{FLOAT} y_zero_point:T",
        "Y:T",
        "axis:int opset:int!",
        T=BYTES,
    ),
    contrib(
        "QLinearWhere",
        f"condition:tensor(bool) X:T x_scale:{FLOAT} x_zero_point:T Y:T y_scale:{FLOAT} y_zero_point:T"
        f" z_scale:{FLOAT} z_zero_point:T",
        "Z:T",
        T=BYTES,
    ),
    contrib(
        "QLinearConcat",
        f"Y_scale:{FLOAT} Y_zero_point:T8 inputs:TV~",
        "Y:T8",
        "axis:int!",
        T8=BYTES,
        TV="int8 uint8 float",
    ),
    contrib(
        "QLinearAveragePool",
        f"X:T x_scale:{FLOAT} x_zero_point:T? y_scale:{FLOAT} y_zero_point:T?",
        "Y:T",
        f"{WINDOW} ceil_mode:int channels_last:int count_include_pad:int kernel_shape:ints!",
        T=BYTES,
    ),
    contrib(
        "QLinearGlobalAveragePool",
        f"X:T x_scale:{FLOAT} x_zero_point:T y_scale:{FLOAT} y_zero_point:T",
        "Y:T",
        "channels_last:int",
        T=BYTES,
    ),
    contrib("NhwcMaxPool", "x:T", "y:T", f"{WINDOW} ceil_mode:int dilations:ints kernel_shape:ints!", T=BYTES),
    contrib(
        "QLinearConv",
        f"x:T1 x_scale:{FLOAT} x_zero_point:T1 w:T2 w_scale:{FLOAT} w_zero_point:T2 y_scale:{FLOAT}"
        f" y_zero_point:T3 B:{INT}?",
        "y:T3",
        f"{WINDOW} channels_last:int dilations:ints group:int kernel_shape:ints",
        T1=BYTES,
        T2=BYTES,
        T3=BYTES,
    ),
    contrib(
        "QGemm",
        f"A:TA a_scale:{FLOAT} a_zero_point:TA B:TB b_scale:{FLOAT} b_zero_point:TB C:{INT}? y_scale:{FLOAT}?"
        " y_zero_point:TYZ?",
        "Y:TY",
        "alpha:float transA:int transB:int",
        TA=BYTES,
        TB=BYTES,
        TYZ=BYTES,
        TY="float int8 uint8",
    ),
    contrib(
        "QuantizeLinear",
        "x:T1 y_scale:T1 y_zero_point:T2?",
        "y:T2",
        "axis:int",
        T1="float16 float",
        T2=f"{BYTES} int16 uint16 int4 uint4",
    ),
    contrib(
        "DequantizeLinear",
        "x:T1 x_scale:T2 x_zero_point:T1?",
        "y:T2",
        "axis:int",
        T1=f"{BYTES} int16 uint16 int32 int4 uint4",
        T2="float16 float",
    ),
    contrib(
        "DynamicQuantizeLSTM",
        "X:T W:T2 R:T2 B:T? sequence_lens:T1? initial_h:T? initial_c:T? P:T? W_scale:T W_zero_point:T2 R_scale:T"
        " R_zero_point:T2",
        "Y:T? Y_h:T? Y_c:T?",
        "activation_alpha:floats activation_beta:floats activations:strings clip:float direction:string"
        " hidden_size:int input_forget:int",
        T="float",
        T1="int32",
        T2=BYTES,
    ),
    contrib(
        "QAttention",
        "input:T1 weight:T2 bias:T3 input_scale:T3 weight_scale:T3 mask_index:T4? input_zero_point:T1?"
        " weight_zero_point:T2? past:T3?",
        "output:T3 present:T3?",
        "do_rotary:int mask_filter_value:float num_heads:int! past_present_share_buffer:int scale:float"
        " unidirectional:int",
        T1=BYTES,
        T2=BYTES,
        T3="float16 float",
        T4="int32",
    ),
    contrib(
        "QEmbedLayerNormalization",
        "input_ids:T1 segment_ids:T1? word_embedding_quant:T2 position_embedding_quant:T2 segment_embedding:T2?"
        " gamma_quant:T2 beta_quant:T2 mask:T1? word_embedding_scale:T position_embedding_scale:T"
        " segment_embedding_scale:T? gamma_scale:T beta_scale:T word_embedding_zero_point:T2"
        " position_embedding_zero_point:T2 segment_embedding_zero_point:T2? gamma_zero_point:T2 beta_zero_point:T2",
        "layernorm_out:T mask_index_out:T1",
        "epsilon:float",
        T1="int32",
        T2=BYTES,
        T="float",
    ),
]
