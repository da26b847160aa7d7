"""tyke's own operators, which the passes make. A saved model carries each as a function."""

from ..schemas import extra

FLOATS = {"T": "float16 bfloat16 float double"}
# `activation` is the name of an ONNX operator or "GeluTanh" or "Swish"; `activation_params` are its numbers.
EPILOGUE = "activation:string activation_params:floats"

SCHEMAS = [
    # Y = activation(alpha * A B + bias + residual). trans_a and trans_b swap the last two axes.
    extra(
        "tyke",
        "FusedMatMul",
        1,
        types=FLOATS,
        inputs="A:T B:T bias:T? residual:T?",
        outputs="Y:T",
        attributes=f"alpha:float trans_a:int trans_b:int {EPILOGUE}",
    ),
    # Y = activation(Conv(X, W, B) + residual).
    extra(
        "tyke",
        "FusedConv",
        1,
        types=FLOATS,
        inputs="X:T W:T B:T? residual:T?",
        outputs="Y:T",
        attributes=f"auto_pad:string dilations:ints group:int kernel_shape:ints pads:ints strides:ints {EPILOGUE}",
    ),
    # Y = Softmax(scale * Q K' + mask) V. An operand of rank 3 is [batch, length, heads * size], and one of rank 4
    # is [batch, heads, length, size]. Y has Q's form. The mask broadcasts to the scores. `weights` is the
    # Softmax, of rank 4.
    extra(
        "tyke",
        "Attention",
        1,
        types=FLOATS,
        inputs="Q:T K:T V:T mask:T?",
        outputs="Y:T weights:T?",
        attributes="heads:int scale:float!",
    ),
    # The next three are the standard's operators, for models whose opset is older than they are.
    extra("tyke", "Gelu", 1, types=FLOATS, inputs="X:T", outputs="Y:T", attributes="approximate:string"),
    extra(
        "tyke",
        "LayerNormalization",
        1,
        types=FLOATS,
        inputs="X:T Scale:T B:T?",
        outputs="Y:T",
        attributes="axis:int epsilon:float",
    ),
    extra(
        "tyke",
        "RMSNormalization",
        1,
        types=FLOATS,
        inputs="X:T Scale:T",
        outputs="Y:T",
        attributes="axis:int epsilon:float",
    ),
]
