"""ONNX Runtime's operators on weights that are quantised in blocks."""

from ..schemas import extra

FLOATS = "float float16 bfloat16"

SCHEMAS = [
    extra(
        "com.microsoft",
        "MatMulNBits",
        1,
        types={"T1": FLOATS, "T2": "uint8", "T3": f"uint8 {FLOATS}", "T4": "int32"},
        inputs="A:T1 B:T2 scales:T1 zero_points:T3? g_idx:T4? bias:T1?",
        outputs="Y:T1",
        attributes="K:int! N:int! accuracy_level:int bits:int block_size:int! weight_prepacked:int",
    ),
    extra(
        "com.microsoft",
        "GatherBlockQuantized",
        1,
        types={
            "T1": "int4 uint4 uint8 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz float4e2m1",
            "T2": FLOATS,
            "Tind": "int32 int64",
        },
        inputs="data:T1 indices:Tind scales:T2 zero_points:T1?",
        outputs="output:T2",
        attributes="bits:int block_size:int gather_axis:int quantize_axis:int",
    ),
]
