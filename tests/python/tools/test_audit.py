"""`tyke audit`, against onnx's own schemas."""

import json

import pytest
from onnx import defs

from harness import tyke


def audit(opset, element):
    return json.loads(tyke("audit", "--opset", opset, "--type", element, "--json").stdout)


@pytest.mark.parametrize("element", ["bfloat16", "float16", "double", "int8", "float8e4m3fn"])
@pytest.mark.parametrize("opset", [1, 12, 15, 21, defs.onnx_opset_version()])
def test_missing_is_what_takes_float_but_not_the_type(opset, element):
    expected = []
    for name in sorted({each.name for each in defs.get_all_schemas_with_history() if not each.domain}):
        if defs.has(name, opset) and not (schema := defs.get_schema(name, opset)).deprecated:
            lists = [" ".join(each.allowed_type_strs) for each in schema.type_constraints]
            with_float = [types for types in lists if "tensor(float)" in types]
            if with_float and not any(f"tensor({element})" in types for types in with_float):
                expected.append(name)
    found = audit(opset, element)
    assert found["missing"] == expected
    assert set(found["derivable"]) <= set(expected)


def test_derivable_follows_the_body():
    at_15 = audit(15, "bfloat16")["derivable"]
    assert {"LessOrEqual", "GreaterOrEqual", "HardSigmoid"} <= set(at_15)
    assert "Celu" not in at_15  # Its body needs Elu, which gets bfloat16 in opset 22.
    assert "Conv" not in at_15  # It is no function.
    assert "Celu" in audit(22, "bfloat16")["derivable"]
    assert "LessOrEqual" not in audit(12, "bfloat16")["derivable"]  # Less gets it in opset 13.
    assert "LessOrEqual" not in audit(16, "bfloat16")["missing"]


def test_text_names_the_holes():
    text = tyke("audit", "--opset", 15).stdout
    assert "bfloat16" in text and "HardSigmoid" in text and "Einsum" in text


@pytest.mark.parametrize(("flag", "value"), [("--type", "float15"), ("--opset", "0"), ("--opset", "99")])
def test_bad_arguments_are_quoted(flag, value):
    assert value in tyke("audit", flag, value, exit_code=2).stderr
