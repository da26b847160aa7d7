"""ONNX Runtime's Tokenizer, which skl2onnx puts in every text pipeline."""

from ..schemas import extra

SCHEMAS = [
    extra(
        "com.microsoft",
        "Tokenizer",
        1,
        types={"T": "string"},
        inputs="X:T",
        outputs="Y:T",
        attributes="mark:int! mincharnum:int! pad_value:string! separators:strings tokenexp:string",
    ),
]
