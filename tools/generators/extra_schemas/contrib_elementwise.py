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
    extra(
        "com.microsoft",
        "SkipLayerNormalization",
        1,
        types=T | {"U": "float"},
        inputs="input:T skip:T gamma:T beta:T? bias:T?",
        outputs=SKIP_OUTPUTS,
        attributes="epsilon:float",
    ),
    extra(
        "com.microsoft",
        "SkipSimplifiedLayerNormalization",
        1,
        types=T | {"U": "float"},
        inputs="input:T skip:T gamma:T bias:T?",
        outputs=SKIP_OUTPUTS,
        attributes="epsilon:float",
    ),
    extra(
        "com.microsoft",
        "EmbedLayerNormalization",
        1,
        types={"T1": "int32"} | T,
        inputs="input_ids:T1 segment_ids:T1? word_embedding:T position_embedding:T segment_embedding:T? "
        "gamma:T beta:T mask:T1? position_ids:T1?",
        outputs="output:T mask_index:T1? embedding_sum:T?",
        attributes="epsilon:float mask_index_type:int",
    ),
    extra(
        "",
        "LayerNormalization",
        1,
        types=T | {"U": "float double", "V": FLOATS},
        inputs="X:T Scale:V B:V?",
        outputs="Y:V Mean:U? InvStdDev:U?",
        attributes=NORMALIZATION,
    ),
    extra(
        "",
        "SimplifiedLayerNormalization",
        1,
        types=T | {"U": "float double", "V": FLOATS},
        inputs="X:T scale:V",
        outputs="Y:V inv_std_var:U?",
        attributes=NORMALIZATION,
    ),
]
