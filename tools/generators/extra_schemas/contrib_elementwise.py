"""ONNX Runtime's own activations and normalisations, and those that it accepts in the default domain."""

from ..schemas import extra

FLOATS = "float16 bfloat16 float double"
T = {"T": FLOATS}
NORMALIZATION = "axis:int epsilon:float stash_type:int"
SKIP_OUTPUTS = "output:T mean:U? inv_std_var:U? input_skip_bias_sum:T?"

SCHEMAS = [
    extra("com.microsoft", "Gelu", 1, types=T, inputs="X:T", outputs="Y:T"),
    extra("com.microsoft", "BiasGelu", 1, types=T, inputs="A:T B:T", outputs="C:T"),
    extra("com.microsoft", "FastGelu", 1, types=T, inputs="X:T bias:T?", outputs="Y:T"),
    extra("com.microsoft", "QuickGelu", 1, types=T, inputs="X:T", outputs="Y:T", attributes="alpha:float"),
]
