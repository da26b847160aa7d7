"""Bad shapes, attributes and indices given to the operators that move, resample and sort."""

import numpy as np
import pytest

from harness import Code, TykeError, assert_exact, run_node

LOW, HIGH = -(2**63), 2**63 - 1


def ones(*shape):
    return np.ones(shape, np.float32)


def ints(values):
    return np.array(values, np.int64)


def floats(values):
    return np.array(values, np.float32)


X, IMAGE, WORDS = ones(2, 3), ones(1, 4, 2, 2), np.array(["a", "b"], object)

# The operator, its inputs, further arguments, and words of the message.
INVALID = [
    ("Constant", [], {"value_int": 1, "value_ints": [1]}, "exactly one"),
    ("ConstantOfShape", [ints([2, -1])], {}, "negative"),
    ("ConstantOfShape", [ints([2**40, 2**40])], {}, "too many elements"),
    ("ConstantOfShape", [ints([2])], {"value": ones(0)}, "one element"),
    ("Reshape", [X, ints([4])], {}, "cannot reshape"),
    ("Reshape", [X, ints([-1, -1])], {}, "more than one -1"),
    ("Reshape", [X, ints([2, 3, 0])], {}, "cannot reshape"),
    ("Reshape", [X, ints([LOW, 2])], {}, "negative"),
    ("Reshape", [ones(0, 3), ints([0, -1])], {"allowzero": 1}, "cannot reshape"),
    ("Flatten", [X], {"axis": 3}, "axis 3"),
    ("Squeeze", [X, ints([0])], {}, "cannot squeeze"),
    ("Unsqueeze", [X, ints([1, -3])], {}, "twice"),
    ("Range", [ints(0), ints(5), ints(0)], {}, "zero"),
    ("Range", [ints(LOW), ints(HIGH), ints(1)], {}, "too many"),
    ("Range", [floats(0), floats(np.inf), floats(1)], {}, "too many"),
    ("Range", [floats(np.nan), floats(1), floats(1)], {}, "not a number"),
    ("Range", [ints([]), ints(1), ints(1)], {}, "scalar"),
    ("EyeLike", [ones(3)], {}, "matrix"),
    ("Transpose", [X], {"perm": [0, 0]}, "twice"),
    ("Transpose", [X], {"perm": [0]}, "does not fit"),
    ("Concat", [X, ones(3, 3)], {"axis": 1}, "cannot join"),
    ("Concat", [X, ones(3)], {"axis": 1}, "cannot join"),
    ("Split", [X, ints([HIGH, HIGH, 4])], {"outputs": 3}, "add up"),
    ("Split", [X, ints([-1, 3])], {"outputs": 2}, "negative"),
    ("Split", [X], {"outputs": 2, "num_outputs": 0}, "0 parts"),
    ("Split", [X], {"outputs": 2, "axis": 1, "opset": 13}, "equal parts"),
    ("Slice", [X, ints([0]), ints([1]), ints([0]), ints([0])], {}, "must not hold 0"),
    ("Slice", [X, ints([0, 0]), ints([1])], {}, "differ in length"),
    ("Slice", [X, ints([0, 0, 0]), ints([1, 1, 1])], {}, "axis 2"),
    ("Pad", [X, ints([1, 1])], {}, "do not fit"),
    ("Pad", [X, ints([0, HIGH, 0, HIGH])], {}, "too large"),
    ("Pad", [X, ints([2**31] * 4)], {}, "too many elements"),
    ("Pad", [X, ints([0, -2, 0, -2])], {}, "negative"),
    ("Pad", [X, ints([0, -3, 0, 2])], {"mode": "wrap"}, "nothing"),
    ("Pad", [X, ints([0, 0, 0, 0])], {"mode": "mirror"}, "mirror"),
    ("CenterCropPad", [X, ints([LOW, 1])], {}, "negative"),
    ("Tile", [X, ints([HIGH, 1])], {}, "cannot repeat"),
    ("Tile", [X, ints([2])], {}, "do not fit"),
    ("Expand", [X, ints([4])], {}, "broadcast"),
    ("Expand", [ones(1), ints([-1])], {}, "negative"),
    ("DepthToSpace", [IMAGE], {"blocksize": 0}, "blocksize"),
    ("DepthToSpace", [IMAGE], {"blocksize": 3}, "blocks"),
    ("SpaceToDepth", [IMAGE], {"blocksize": 2**32}, "blocksize"),
    ("SpaceToDepth", [X], {"blocksize": 1}, "4 axes"),
    ("ReverseSequence", [X, ints([1, 1])], {}, "does not fit"),
    ("ReverseSequence", [X, ints([1, 1])], {"batch_axis": 0}, "time_axis"),
    ("Trilu", [ones(3)], {}, "2 axes"),
    ("Gather", [ones(), ints(0)], {}, "axis 0"),
    ("GatherElements", [X, ints([[0] * 4])], {}, "do not fit"),
    ("GatherND", [X, ints([0, 0, 0])], {}, "do not fit"),
    ("GatherND", [X, ints([[0]] * 3)], {"batch_dims": 1}, "do not fit"),
    ("GatherND", [X, ints(0)], {}, "axes"),
    ("ScatterElements", [X, ints([[0]]), ones(1, 2)], {}, "differ"),
    ("ScatterND", [X, ints([[0]]), ones(1, 2)], {}, "updates"),
    ("ScatterND", [WORDS, ints([[0]]), WORDS[:1]], {"reduction": "mul"}, "strings"),
    ("TensorScatter", [ones(1, 2, 3), ones(1, 3, 3)], {}, "does not fit"),
    ("TensorScatter", [X, X], {}, "batch"),
    ("OneHot", [ints([0]), ints(-1), ones(2)], {}, "negative"),
    ("OneHot", [ints([0]), ints(2), ones(1)], {}, "pair"),
    ("Resize", [X], {}, "exactly one"),
    ("Resize", [X, None, floats([1, np.nan])], {}, "not positive"),
    ("Resize", [X, None, floats([1, 1e30])], {}, "cannot scale"),
    ("Resize", [X, None, floats([2])], {}, "do not fit"),
    ("Resize", [ones(0), None, None, ints([2])], {}, "cannot resize"),
    ("Resize", [X, None, floats([2, 2])], {"coordinate_transformation_mode": "tf_crop_and_resize"}, "roi"),
    ("Resize", [WORDS, None, floats([2])], {"mode": "linear"}, "strings"),
    ("Upsample", [X, floats([1, 0.5])], {"opset": 9}, "less than 1"),
    ("GridSample", [IMAGE, ones(1, 2, 2, 3)], {}, "does not fit"),
    ("AffineGrid", [ones(1, 2, 3), ints([2, 1, 2, 2])], {}, "does not fit"),
    ("NonMaxSuppression", [ones(1, 2, 4), ones(1, 1, 3)], {}, "do not fit"),
    ("NonMaxSuppression", [ones(1, 2, 4), ones(1, 1, 2), ints(1), floats(2)], {}, "iou_threshold"),
    ("TopK", [X, ints([4])], {"outputs": 2}, "k is 4"),
    ("Unique", [X], {"axis": 2}, "axis 2"),
]

OUT_OF_RANGE = [
    ("Gather", [X, ints([2])], {}),
    ("Gather", [X, ints([LOW])], {}),
    ("Gather", [ones(0, 3), ints([0])], {}),
    ("GatherElements", [X, ints([[-3]])], {}),
    ("GatherND", [X, ints([1, HIGH])], {}),
    ("Scatter", [X, ints([[2]]), ones(1, 1)], {"opset": 9}),
    ("ScatterElements", [X, ints([[3]]), ones(1, 1)], {"axis": 1, "reduction": "add"}),
    ("ScatterND", [X, ints([[0, -4]]), ones(1)], {}),
    ("TensorScatter", [ones(1, 3, 2), ones(1, 2, 2), ints([2])], {}),
    ("TensorScatter", [ones(1, 3, 2), ones(1, 2, 2), ints([HIGH])], {}),
    ("Compress", [X, np.array([False, False, True])], {"axis": 0}),
    ("ReverseSequence", [X, ints([1, 3, 1])], {}),
]


@pytest.mark.parametrize(("op", "inputs", "arguments", "words"), INVALID, ids=[case[0] for case in INVALID])
def test_what_the_spec_forbids_is_invalid(op, inputs, arguments, words):
    with pytest.raises(TykeError, match=words) as refusal:
        run_node(op, inputs, **arguments)
    assert refusal.value.code == Code.INVALID_MODEL


@pytest.mark.parametrize(("op", "inputs", "arguments"), OUT_OF_RANGE, ids=[case[0] for case in OUT_OF_RANGE])
def test_an_index_out_of_range_fails_the_run(op, inputs, arguments):
    with pytest.raises(TykeError, match="out of range") as refusal:
        run_node(op, inputs, **arguments)
    assert refusal.value.code == Code.RUN_FAILED


def test_pads_that_cancel_cost_nothing():
    assert_exact(run_node("Pad", [X, ints([0, 2**50, 0, -(2**50)])]), [0 * X])


def test_long_empty_axes_are_not_walked():
    empty = ones(2**40, 2, 0)
    assert_exact(run_node("Unique", [empty], axis=1), [ones(2**40, 1, 0)])
    assert_exact(run_node("NonZero", [empty]), [np.zeros((3, 0), np.int64)])
    assert_exact(run_node("Compress", [empty, np.array([True])], axis=1), [ones(2**40, 1, 0)])


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize(("padding_mode", "far"), [("zeros", 0), ("border", 1), ("reflection", 0)])
def test_grid_points_that_are_not_finite(mode, padding_mode, far):
    grid = floats([[[np.nan], [np.inf], [-np.inf]]])
    assert_exact(
        run_node("GridSample", [ones(1, 1, 3), grid], mode=mode, padding_mode=padding_mode), [floats([[[0, far, far]]])]
    )
