"""Products on quantised operands, which lowering makes and no saved model holds."""

from ..schemas import extra
from .fused import EPILOGUE

CODES = "float16 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz int8 uint8 int4 uint4 int2 uint2"

SCHEMAS = [
    extra(
        "tyke",
        "DequantizedMatMul",
        1,
        types={"T": "float float16 bfloat16", "TB": CODES},
        inputs="A:T codes:TB bias:T? residual:T? scale:T? zero:TB?",
        outputs="Y:T",
        attributes=f"alpha:float block_size:int trans_a:int trans_b:int {EPILOGUE}",
    ),
    extra(
        "tyke",
        "ScaledMatMulInteger",
        1,
        types={"T1": "int8 uint8", "T2": "int8 uint8"},
        inputs="A:T1 B:T2 a_zero:T1? b_zero:T2? scale:tensor(float) bias:tensor(float)? residual:tensor(float)?",
        outputs="Y:tensor(float)",
        attributes=f"trans_b:int {EPILOGUE}",
    ),
]
