"""Runs of elementwise operators, which lowering makes and no saved model holds."""

from ..schemas import extra

CODES = "int8 uint8"
CHAIN = "steps:ints! numbers:floats!"

SCHEMAS = [
    extra(
        "tyke", "Chain", 1, types={"V": f"float {CODES}"}, inputs="X:V~", outputs="Y:tensor(float)", attributes=CHAIN
    ),
    extra(
        "tyke",
        "QuantizingChain",
        1,
        types={"T": CODES, "V": f"float {CODES}"},
        inputs="y_zero_point:T X:V~",
        outputs="Y:T",
        attributes=f"{CHAIN} y_scale:float",
    ),
    extra("tyke", "CodeTable", 1, types={"T1": CODES, "T2": CODES}, inputs="X:T1 table:T2", outputs="Y:T2"),
]
