"""The experimental operators that ONNX dropped or replaced, and that old files still hold."""

from ..schemas import Schema, extra
from .contrib_utilities import ANY, FLOATS


def _on_floats(name: str, attributes: str) -> Schema:
    return extra("", name, 1, types={"T": FLOATS}, inputs="X:T", outputs="Y:T", attributes=attributes)


SCHEMAS = [
    _on_floats("Affine", "alpha:float beta:float"),
    _on_floats("Crop", "border:ints! scale:ints"),
    _on_floats("ImageScaler", "bias:floats scale:float"),
    _on_floats("MeanVarianceNormalization", "across_channels:int normalize_variance:int"),
    _on_floats("ParametricSoftplus", "alpha:float! beta:float!"),
    _on_floats("Scale", "scale:float"),
    _on_floats("ScaledTanh", "alpha:float! beta:float!"),
    _on_floats("ThresholdedRelu", "alpha:float"),
    extra(
        "",
        "DynamicSlice",
        1,
        types={"T": ANY, "Tind": "int32 int64"},
        inputs="data:T starts:Tind ends:Tind axes:Tind?",
        outputs="output:T",
    ),
]
