"""tyke's own operators, which the passes make. Schemas, saved functions and selection names come from here."""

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
        function="""
            product = MatMul(flipped(A, 0, "trans_a"), flipped(B, 1, "trans_b"))
            activated(plus(plus(scaled(product, "alpha"), bias), residual))
        """,
    ),
    # Y = activation(Conv(X, W, B) * scale + shift + residual). The scale and the shift come together, and have the
    # shape [channels, 1, ...].
    extra(
        "tyke",
        "FusedConv",
        1,
        types=FLOATS,
        inputs="X:T W:T B:T? residual:T? scale:tensor(float)? shift:tensor(float)?",
        outputs="Y:T",
        attributes=f"auto_pad:string dilations:ints group:int kernel_shape:ints pads:ints strides:ints {EPILOGUE}",
        function="activated(plus(rescaled(convolution(X, W, B), scale, shift), residual))",
    ),
    # Y = Softmax(formula(scale * Q K') + mask) V. ops/fused/attention.hpp describes the arguments.
    extra(
        "tyke",
        "Attention",
        1,
        types=FLOATS | {"M": "bool int64 float16 bfloat16 float double"},
        inputs="Q:T K:T V:T mask:T? term:M~",
        outputs="Y:T weights:T?",
        attributes="formula:strings heads:int k_perm:ints nan_to_zero:int q_perm:ints repeats:int scale:float! "
        "stack:ints v_perm:ints y_perm:ints",
        function="attention(Q, K, V, mask)",
    ),
    # The next three are the standard's operators, for models whose opset is older than they are.
    extra(
        "tyke",
        "Gelu",
        1,
        types=FLOATS,
        inputs="X:T",
        outputs="Y:T",
        attributes="approximate:string",
        function="gelu(X)",
    ),
    extra(
        "tyke",
        "LayerNormalization",
        1,
        types=FLOATS,
        inputs="X:T Scale:T B:T?",
        outputs="Y:T",
        attributes="axis:int epsilon:float",
        function="plus(Mul(normalized(Sub(X, mean(X))), Scale), B)",
    ),
    extra(
        "tyke",
        "RMSNormalization",
        1,
        types=FLOATS,
        inputs="X:T Scale:T",
        outputs="Y:T",
        attributes="axis:int epsilon:float",
        function="Mul(normalized(X), Scale)",
    ),
]
