"""Models for the tests of the Python and C layers."""

import numpy as np
import onnx
from onnx import parser


def parsed(text, opsets='"": 21'):
    return parser.parse_model(f"<ir_version: 10, model_version: 1, opset_import: [{opsets}]> {text}")


def affine():
    """`bias` has a default."""
    model = parsed("""
        affine (float[batch, 3] x, float[3] bias) => (float[batch, 3] y, float[batch, 3] twice)
            <float[3] bias = {10, 20, 30}, float two = {2}> {
            twice = Mul(x, two)
            y = Add(twice, bias)
        }""")
    model.producer_name, model.domain, model.doc_string, model.model_version = "tests", "org.example", "2x + bias", 7
    model.graph.doc_string = "The graph"
    onnx.helper.set_model_props(model, {"alphabet": "äbc", "stride": "2"})
    return model


def endless():
    """It takes minutes: ten million products of matrices."""
    return parsed("""
        endless (float[200, 200] x) => (float[200, 200] y) <int64 trips = {9000000}> {
            y = Loop(trips, "", x) <body = step (int64 i, bool go, float[200, 200] a) => (bool on, float[200, 200] b) {
                on = Identity(go)
                b = MatMul(a, a)
            }>
        }""")


def containers():
    return parsed(
        """
        containers (string[n] words, seq(float[k]) list, float[rows, 2] scores)
            => (string[n] loud, seq(float[k]) longer, seq(map(int64, float)) tables) <float[1] one = {1}> {
            loud = StringNormalizer<case_change_action = "UPPER", locale = "C">(words)
            longer = SequenceInsert(list, one)
            tables = ai.onnx.ml.ZipMap<classlabels_int64s = [4, 9]>(scores)
        }""",
        '"": 21, "ai.onnx.ml": 1',
    )


X = np.arange(6, dtype=np.float32).reshape(2, 3)
Y = 2 * X + np.float32([10, 20, 30])
