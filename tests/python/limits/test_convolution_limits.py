"""Convolutions and pools on bad input, absurd attributes, and where the spec is silent."""

import numpy as np
import pytest

from harness import Code, TykeError, assert_exact, run_node

HUGE = 2**31
LARGEST = 2**63 - 1


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


def i64(*values):
    return np.array(values, np.int64)


X, W = ones(1, 2, 4, 4), ones(2, 2, 3, 3)
BYTES, FILTERS = X.astype(np.uint8), W.astype(np.uint8)
BOX = np.array([[0, 0, 2, 2]], np.float32)

INVALID = [
    ("Conv", [ones(4, 4), ones(4, 4)], {}, "rank"),
    ("Conv", [X, ones(2, 3, 3, 3)], {}, "do not suit"),
    ("Conv", [X, W], {"group": 0}, "group"),
    ("Conv", [X, W, ones(3)], {}, "bias"),
    ("Conv", [X, W], {"kernel_shape": [2, 2]}, "kernel_shape"),
    ("Conv", [X, ones(2, 2, 0, 3)], {}, "kernel_shape"),
    ("Conv", [X, W], {"strides": [0, 1]}, "strides"),
    ("Conv", [X, W], {"strides": [1]}, "strides"),
    ("Conv", [X, W], {"pads": [-1, 0, 0, 0]}, "pads"),
    ("Conv", [X, W], {"pads": [LARGEST] * 4}, "pads"),
    ("Conv", [X, W], {"pads": [HUGE] * 4}, "too many elements"),
    ("Conv", [X, W], {"dilations": [2**58] * 2}, "too large"),
    ("Conv", [X, W], {"dilations": [HUGE] * 2}, "larger than"),
    ("Conv", [X, W], {"auto_pad": "SAME"}, "auto_pad"),
    ("ConvTranspose", [X, W], {"pads": [4] * 4}, "pads"),
    ("ConvTranspose", [X, W], {"strides": [2**58] * 2}, "strides"),
    ("ConvTranspose", [X, W], {"output_shape": [-1, 4]}, "output_shape"),
    ("ConvTranspose", [X, ones(3, 2, 3, 3)], {}, "do not suit"),
    ("ConvInteger", [BYTES, FILTERS, ones(2, dtype=np.uint8)], {}, "scalar"),
    ("ConvInteger", [BYTES, FILTERS, None, ones(3, dtype=np.uint8)], {}, "scalar"),
    ("ConvInteger", [BYTES, FILTERS], {"group": -1}, "group"),
    ("DeformConv", [X, W, ones(1, 18, 3, 3)], {}, "offset"),
    ("DeformConv", [X, W, ones(1, 18, 2, 2)], {"offset_group": 0}, "offset_group"),
    ("DeformConv", [X, W, ones(1, 18, 2, 2), None, ones(1, 8, 2, 2)], {}, "mask"),
    ("Col2Im", [ones(1, 4, 5), i64(3, 3), i64(2, 2)], {}, "positions"),
    ("Col2Im", [ones(1, 4, 4), i64(-3, 3), i64(2, 2)], {}, "negative"),
    ("Col2Im", [ones(1, 4, 4), i64(3, 3), i64(2**32, 2**32)], {}, "too many"),
    ("CausalConvWithState", [ones(1, 2, 4), ones(2, 1, 3), None, ones(1, 2, 3)], {"outputs": 2}, "past_state"),
    ("MaxPool", [ones(4, 4)], {"kernel_shape": [2, 2]}, "spatial"),
    ("MaxPool", [X], {"kernel_shape": [HUGE, HUGE]}, "larger than"),
    ("MaxPool", [X], {"kernel_shape": [2, 2], "storage_order": 2}, "storage_order"),
    ("LpPool", [X], {"kernel_shape": [2, 2], "p": 0}, "positive"),
    ("GlobalAveragePool", [ones(4)], {}, "channel"),
    ("MaxUnpool", [X, i64(0)], {"kernel_shape": [2, 2]}, "indices"),
    ("MaxRoiPool", [X, BOX], {"pooled_shape": [2, 2]}, "rois"),
    ("RoiAlign", [X, BOX, i64(0, 0)], {}, "batch_indices"),
]

FAILING = [
    ("MaxUnpool", [ones(1, 1, 1), i64(2).reshape(1, 1, 1)], {"kernel_shape": [2]}, "out of range"),
    ("MaxUnpool", [ones(1, 1, 1), i64(-1).reshape(1, 1, 1)], {"kernel_shape": [2]}, "out of range"),
    ("MaxRoiPool", [X, np.array([[np.nan, 0, 0, 1, 1]], np.float32)], {"pooled_shape": [1, 1]}, "batch index"),
    ("RoiAlign", [X, BOX, i64(1)], {}, "batch index"),
    ("RoiAlign", [X, BOX * 1e30, i64(0)], {}, "limit"),
    ("RoiAlign", [X, BOX * np.nan, i64(0)], {}, "finite"),
]


@pytest.mark.parametrize("passes", ["off", "on"])
@pytest.mark.parametrize(
    ("code", "op", "inputs", "attributes", "cause"),
    [(Code.INVALID_MODEL, *case) for case in INVALID] + [(Code.RUN_FAILED, *case) for case in FAILING],
)
def test_refusal_names_the_cause(code, op, inputs, attributes, cause, passes):
    with pytest.raises(TykeError, match=cause) as refusal:
        run_node(op, inputs, constants=range(1, len(inputs)), options={"passes": passes}, **attributes)
    assert refusal.value.code == code


@pytest.mark.parametrize("passes", ["off", "on"])
@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "expected"),
    [
        ("MaxPool", [X], {"kernel_shape": [HUGE] * 2, "auto_pad": "SAME_UPPER"}, X),
        ("AveragePool", [X], {"kernel_shape": [HUGE] * 2, "auto_pad": "SAME_LOWER"}, X),
        ("LpPool", [X], {"kernel_shape": [HUGE] * 2, "auto_pad": "SAME_LOWER"}, 4 * X),
        ("Conv", [X, W], {"dilations": [HUGE] * 2, "pads": [HUGE] * 4}, 2 * X),
        (
            "Conv",
            [X, ones(8, 2, 1, 1)],
            {"strides": [HUGE] * 2, "pads": [HUGE] * 4},
            np.pad(2 * ones(1, 8, 1, 1), [(0, 0)] * 2 + [(1, 1)] * 2),
        ),
        ("ConvTranspose", [X, W], {"dilations": [HUGE] * 2, "pads": [HUGE] * 4}, 2 * X),
        ("DeformConv", [X, W, ones(1, 18, 2, 2) * np.nan], {}, 0 * ones(1, 2, 2, 2)),
        ("DeformConv", [X, W, ones(1, 18, 2, 2) * 1e30], {}, 0 * ones(1, 2, 2, 2)),
        (
            "MaxRoiPool",
            [X, np.array([[0, -np.inf, np.nan, 1e30, 1]], np.float32)],
            {"pooled_shape": [1, 1]},
            0 * ones(1, 2, 1, 1),
        ),
        ("MaxPool", [ones(1, 1, 1)], {"kernel_shape": [1], "pads": [1, 0]}, [[[-np.inf, 1]]]),
        ("AveragePool", [ones(1, 1, 1)], {"kernel_shape": [1], "pads": [1, 0]}, [[[0, 1]]]),
        ("MaxPool", [ones(1, 1, 2)], {"kernel_shape": [3]}, ones(1, 1, 0)),
        ("GlobalMaxPool", [ones(1, 1, 0)], {}, [[[-np.inf]]]),
        ("GlobalAveragePool", [ones(1, 1, 0)], {}, [[[0]]]),
        ("GlobalLpPool", [ones(1, 1, 1) * 2.0**100], {"p": 20}, [[[2.0**100]]]),
    ],
)
def test_defined_result(op, inputs, attributes, expected, passes):
    [y] = run_node(op, inputs, constants=range(1, len(inputs)), options={"passes": passes}, **attributes)
    assert_exact(y, np.asarray(expected, np.float32))


def test_float16_mean_of_a_large_plane():
    [y] = run_node("GlobalAveragePool", [np.full((1, 1, 300, 300), 3.5, np.float16)])
    assert_exact(y, np.full((1, 1, 1, 1), 3.5, np.float16))
