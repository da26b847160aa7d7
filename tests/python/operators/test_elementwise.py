"""What the sweep leaves out of the elementwise, reducing and normalising operators: large tensors, shared memory,
and bad shapes and attributes."""

import numpy as np
import pytest

from harness import Code, TykeError, Type, assert_exact, assert_ulps, model, node, round_to, run, run_node, wide


@pytest.mark.parametrize("seed", range(120))
def test_random_broadcast(seed):
    rng = np.random.default_rng(seed)
    rank = int(rng.integers(1, 6))
    shape = rng.integers(1, int((1e6 if seed % 2 else 1e4) ** (1 / rank)) + 2, rank)
    element = Type.of(["float", "double", "float16", "float8e4m3fn", "int8"][seed % 5])

    def operand(of):
        own = np.where(rng.random(rank) < 0.35, 1, shape)[rng.integers(2) :]
        return rng.integers(-8, 8, own).astype(of)

    a, b, condition = operand(element), operand(element), operand(bool)
    options = {"threads": 1 + seed % 3}
    assert_exact(run_node("Sub", [a, b], options=options)[0], round_to(wide(a) - wide(b), element))
    assert_exact(run_node("Less", [a, b], options=options)[0], np.asarray(wide(a) < wide(b), bool))
    assert_exact(run_node("Where", [condition, a, b], options=options)[0], np.where(condition, a, b))


@pytest.mark.parametrize("element", ["float", "float16"])
@pytest.mark.parametrize(
    ("op", "parameters", "attributes"),
    [
        ("Gelu", [], {}),
        ("Softmax", [], {}),
        ("LogSoftmax", [], {"axis": 1}),
        ("LayerNormalization", [(301,)] * 2, {}),
        ("InstanceNormalization", [(67,)] * 2, {}),
        ("BatchNormalization", [(67,)] * 4, {"training_mode": 1}),
        ("LRN", [], {"size": 5}),
    ],
)
def test_bits_do_not_depend_on_threads(op, parameters, attributes, element):
    rng = np.random.default_rng(0)
    inputs = [rng.uniform(0.5, 3, shape).astype(Type.of(element)) for shape in [(7, 67, 301), *parameters]]
    one, two, seven = (run_node(op, inputs, options={"threads": n}, **attributes) for n in (1, 2, 7))
    assert_exact(two, one)
    assert_exact(seven, one)


@pytest.mark.parametrize("place", range(3))
def test_a_variadic_may_overwrite_any_input(place):
    x, small = np.arange(4000, dtype=np.float32).reshape(40, 100), np.ones(100, np.float32)
    operands = ["small", "small"]
    operands.insert(place, "temporary")
    nodes = [node("Neg", "x", "temporary"), node("Sum", operands, "total"), node("Neg", "total", "y")]
    assert_exact(run(model(nodes, {"x": x, "small": small}, "y"), [x, small], passes="off")[0], -(2 - x))


def test_a_large_mean_does_not_swamp_the_variance():
    x = (np.tile([-1, 1], (2, 500)) + 30000).astype(np.float32)
    [y] = run_node("LayerNormalization", [x, np.ones(1000, np.float32)], epsilon=0.0)
    assert_ulps(y, wide(x) - 30000)


def ones(*shape):
    return np.ones(shape, np.float32)


def ints(values):
    return np.array(values, np.int64)


X, IMAGE, LOW, HIGH = ones(2, 3), ones(1, 4, 2, 2), -(2**63), 2**63 - 1

# The operator, its inputs, further arguments, and words of the message.
INVALID = [
    ("Add", [X, ones(2)], {}, "do not broadcast"),
    ("Add", [X, ones(3)], {"opset": 6}, "'broadcast' is not set"),
    ("Add", [ones(3), X], {"opset": 6, "broadcast": 1}, "does not broadcast"),
    ("Add", [X, ones(3)], {"opset": 6, "broadcast": 1, "axis": 0}, "at the given axis"),
    ("Add", [X, ones(3)], {"opset": 6, "broadcast": 1, "axis": HIGH}, "at the given axis"),
    ("Add", [X, ones(3)], {"opset": 6, "broadcast": 1, "axis": LOW}, "at the given axis"),
    ("Add", [ones(2**40, 1, 0), ones(2**40, 0)], {}, "too many elements"),
    ("Sum", [X, ones(3)], {"opset": 6}, "needs opset 8"),
    ("Max", [X, X, ones(4)], {}, "do not broadcast"),
    ("Mod", [X, X], {"opset": 27}, "'fmod' must be 1"),
    ("Clip", [X, ones(0)], {}, "must be a scalar"),
    ("CumSum", [X, ints(2)], {}, "axis 2"),
    ("CumSum", [X, ints([0, 1])], {}, "scalar"),
    ("BitShift", [X.astype(np.uint8)] * 2, {"direction": "UP"}, "LEFT|RIGHT"),
    ("Where", [np.ones(2, bool), X, X], {}, "do not broadcast"),
    ("PRelu", [ones(3), X], {}, "does not broadcast"),
    ("Gelu", [X], {"approximate": "fast"}, "none|tanh"),
    ("Softmax", [ones()], {}, "rank 0"),
    ("Softmax", [X], {"axis": LOW}, "out of range"),
    ("ReduceSum", [X, ints([2])], {}, "axis 2"),
    ("ReduceSum", [X, ints([[0]])], {}, "list of integers"),
    ("ArgMax", [ones(2, 0)], {"axis": 1}, "is empty"),
    ("LayerNormalization", [X, ones(2)], {}, "does not broadcast"),
    ("LayerNormalization", [X, ones(3)], {"axis": LOW}, "out of range"),
    ("RMSNormalization", [X, ones(3)], {"stash_type": 7}, "float type"),
    ("InstanceNormalization", [ones(3), ones(3), ones(3)], {}, "channel axis"),
    ("InstanceNormalization", [IMAGE, ones(4), ones(3)], {}, "must have shape [4]"),
    ("GroupNormalization", [IMAGE, ones(4), ones(4)], {"num_groups": 0}, "equal groups"),
    ("GroupNormalization", [IMAGE, ones(4), ones(4)], {"num_groups": 3}, "equal groups"),
    ("BatchNormalization", [IMAGE, *[ones(4)] * 3, ones(5)], {}, "4 channels"),
    ("BatchNormalization", [IMAGE, *[ones(4)] * 4], {"outputs": 3}, "training mode"),
    ("LpNormalization", [X], {"p": 3}, "1 or 2"),
    ("MeanVarianceNormalization", [X], {}, "axis 2"),
    ("LRN", [IMAGE], {"size": 0}, "positive"),
    ("NegativeLogLikelihoodLoss", [X, ints([0])], {}, "labels must have shape"),
    ("SoftmaxCrossEntropyLoss", [X, ints([0, 1]), ones(2)], {}, "weights must have shape"),
]


@pytest.mark.parametrize(("op", "inputs", "arguments", "words"), INVALID)
def test_invalid(op, inputs, arguments, words):
    with pytest.raises(TykeError) as failure:
        run_node(op, inputs, **arguments)
    assert failure.value.code == Code.INVALID_MODEL
    assert words in failure.value.message


@pytest.mark.parametrize("op", ["NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"])
@pytest.mark.parametrize("label", [3, -1, LOW])
def test_a_label_out_of_range_fails(op, label):
    with pytest.raises(TykeError, match="out of range for 3 classes") as failure:
        run_node(op, [X, ints([0, label])])
    assert failure.value.code == Code.RUN_FAILED


def test_a_huge_empty_tensor_takes_no_time():
    empty = ones(2**50, 1, 0)
    options = {"timeout": 20}
    assert_exact(run_node("ReduceSum", [empty], keepdims=0, options=options)[0], np.float32(0))
    _, mean, _ = run_node("BatchNormalization", [empty, *[ones(1)] * 4], training_mode=1, outputs=3, options=options)
    assert np.isnan(mean).all()
    labels = np.zeros((2**50, 0), np.int64)
    assert_exact(
        run_node("SoftmaxCrossEntropyLoss", [empty, labels], reduction="sum", options=options)[0], np.float32(0)
    )
