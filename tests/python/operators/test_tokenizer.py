"""com.microsoft's Tokenizer, against ONNX Runtime."""

import numpy as np
import pytest

from harness import Code, TykeError, assert_exact, node_model, run, run_onnxruntime

TEXTS = np.array([["Two  words, a third", "", "naïve 日本語;x"], [";a;;bc;", " ", "one"]], object)
RULES = [
    {"tokenexp": "[a-zA-Z0-9_]+"},
    {"tokenexp": r"\pL+", "mincharnum": 3},
    {"tokenexp": "w|words?"},
    {"tokenexp": "."},
    {"separators": [""]},
    {"separators": [" ", "[,;]"]},
    {"separators": [";", "本| +"], "mincharnum": 2},
]


def tokenizer(x, **attributes):
    attributes = {"mark": 0, "mincharnum": 1, "pad_value": "#"} | attributes
    proto, inputs = node_model("Tokenizer", [x], opset=1, domain="com.microsoft", outputs=["string"], **attributes)
    proto.ir_version, proto.opset_import[0].version = 10, 21
    return proto, inputs


@pytest.mark.parametrize("mark", [0, 1])
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_matches_onnxruntime(rule, mark):
    for x in (TEXTS, TEXTS[0], TEXTS[0, 1:2], TEXTS[0, :0], TEXTS[:, :0]):
        case = tokenizer(x, mark=mark, **rule)
        assert_exact(run(*case), run_onnxruntime(*case))


@pytest.mark.parametrize(
    "rule", [{}, {"tokenexp": "("}, {"tokenexp": "a", "separators": ["b"]}, {"tokenexp": "a", "mincharnum": 0}]
)
def test_bad_rules_are_refused(rule):
    with pytest.raises(TykeError) as refusal:
        run(*tokenizer(TEXTS, **rule))
    assert refusal.value.code == Code.INVALID_MODEL
