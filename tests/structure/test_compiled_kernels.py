"""The loops of compiled models give a session's results, with and without SIMD."""

import re

import numpy as np
import onnx
import pytest
from skl2onnx import to_onnx
from sklearn import datasets, ensemble

from compiled_models import check_compiled, compile_model, run_compiled
from harness import graph, model, node, run
from odd_networks import odd_convolutions, quantized
from random_graphs import draw

RANDOM = np.random.default_rng(0)
with_and_without_simd = pytest.mark.parametrize("flags", [[], ["-DTYKE_NO_SIMD"]], ids=["native", "no SIMD"])


def random(*shape):
    return RANDOM.standard_normal(shape, np.float32)


class Gathered:
    """Many small cases as one model."""

    def __init__(self):
        self.nodes, self.inputs, self.constants, self.outputs = [], {}, {}, []

    def name_of(self, value, holder):
        if isinstance(value, str):
            return value
        holder[name := f"x{len(self.inputs) + len(self.constants)}"] = np.asarray(value)
        return name

    def input(self, value):
        return self.name_of(value, self.inputs)

    def add(self, op, *arguments, results=1, **attributes):
        """The first argument is an input and the others are constants, unless they are names."""
        names = [self.name_of(each, self.constants if i else self.inputs) for i, each in enumerate(arguments)]
        made = [f"y{len(self.nodes)}_{i}" for i in range(results)]
        self.nodes.append(node(op, names, made, **attributes))
        return made if results > 1 else made[0]

    def output(self, op, *arguments, results=1, **attributes):
        made = self.add(op, *arguments, results=results, **attributes)
        self.outputs += made if results > 1 else [made]

    def compiled(self, folder):
        source = model(self.nodes, self.inputs, self.outputs, self.constants)
        return compile_model(folder, source, list(self.inputs.values()))


ACTIVATIONS = [
    *((name, {}) for name in ["Relu", "Sigmoid", "Tanh", "HardSwish", "Gelu"]),
    ("Gelu", {"approximate": "tanh"}),
    ("LeakyRelu", {"alpha": 0.3}),
    ("HardSigmoid", {"alpha": 0.4, "beta": 0.3}),
]

# Each is an operator, its inputs' shapes and its attributes. Sizes lie on both sides of a panel's.
CASES = [
    ("Conv", [(2, 5, 9, 11), (7, 5, 3, 3), (7,)], {"pads": [1, 0, 2, 1]}),
    ("Conv", [(1, 6, 13, 8), (9, 2, 3, 2)], {"group": 3, "strides": [2, 3], "dilations": [2, 1]}),
    ("Conv", [(2, 4, 10, 10), (4, 1, 3, 3), (4,)], {"group": 4, "auto_pad": "SAME_LOWER"}),
    ("Conv", [(1, 64, 8, 8), (3, 64, 1, 1)], {}),
    ("Conv", [(1, 2, 150), (3, 2, 41), (3,)], {"pads": [45, 3]}),
    ("Conv", [(1, 2, 4, 5, 6), (2, 2, 2, 3, 2)], {"pads": [1] * 6, "strides": [1, 2, 1]}),
    ("ConvTranspose", [(1, 3, 4, 5), (3, 2, 3, 3), (2,)], {"strides": [2, 2]}),
    ("MaxPool", [(2, 3, 9, 10)], {"kernel_shape": [3, 2], "strides": [2, 3], "pads": [1, 0, 1, 1], "ceil_mode": 1}),
    ("MaxPool", [(1, 2, 40)], {"kernel_shape": [3], "dilations": [4]}),
    ("AveragePool", [(1, 2, 5, 6, 7)], {"kernel_shape": [2, 3, 2], "pads": [1] * 6}),
    ("Gemm", [(1, 70), (67, 70), (67,)], {"transB": 1}),
    ("Gemm", [(33, 5), (33, 130), (5, 1)], {"transA": 1, "alpha": 0.5, "beta": -2.0}),
    ("Gemm", [(32, 3), (1, 32)], {"transA": 1, "transB": 1, "alpha": 3.0}),
    ("Gemm", [(3, 0), (0, 4), ()], {"beta": 2.0}),
    ("MatMul", [(2, 1, 3, 40), (4, 40, 65)], {}),
    ("MatMul", [(2, 3, 7), (7, 5)], {}),
    ("MatMul", [(9,), (2, 9, 4)], {}),
    ("MatMul", [(2, 4, 9), (9,)], {}),
    ("Softmax", [(3, 1100)], {}),
    ("Softmax", [(2, 5, 19)], {"axis": 1}),
    ("LogSoftmax", [(4, 1, 3)], {}),
]


@with_and_without_simd
@pytest.mark.parametrize("weights_are_inputs", [False, True])
def test_products_windows_and_activations(tmp_path, flags, weights_are_inputs):
    cases = Gathered()

    def operands(*shapes):
        return [cases.input(random(*shape)) if weights_are_inputs else random(*shape) for shape in shapes]

    for op, shapes, attributes in CASES:
        cases.output(op, *operands(*shapes), **attributes)
    for activation, attributes in ACTIVATIONS:
        cases.output(activation, cases.add("Conv", *operands((1, 2, 5, 5), (3, 2, 2, 2), (3,))), **attributes)
    for op, shapes, like in [
        ("Conv", [(1, 2, 5, 5), (3, 2, 2, 2)], (3, 4, 4)),
        ("MatMul", [(2, 3, 6), (6, 4)], (3, 4)),
    ]:
        sums = cases.add("Add", cases.add(op, *operands(*shapes)), cases.input(random(*like)))
        cases.output("Mul", sums, cases.add("Sigmoid", sums))
    check_compiled([cases.compiled(tmp_path)], ["-Os"] * weights_are_inputs + flags)


@with_and_without_simd
def test_movement_reductions_and_recurrence(tmp_path, flags):
    cases, x = Gathered(), random(2, 5, 6, 19)
    cases.output("Transpose", x, perm=[3, 0, 2, 1])
    cases.output("Slice", x, [4, 1], [0, 18], [1, 3], [-2, 3])
    cases.output("Gather", x, [[4, -1], [0, 2]], axis=1)
    cases.output("Split", x, [4, 15], axis=3, results=2)
    cases.output("Concat", x, random(2, 1, 6, 19), axis=1)
    cases.output("Tile", random(2, 3), [3, 2])
    cases.output("DepthToSpace", random(1, 8, 3, 2), blocksize=2)
    cases.output("Resize", x, "", np.float32([1, 1, 2, 1.5]))
    for mode in ("constant", "reflect", "edge"):
        cases.output("Pad", x, [0, 1, 2, 3, 1, 0, 3, 2], mode=mode)
    for op in ("ReduceSum", "ReduceMean", "ReduceMax"):
        cases.output(op, x, [1, 2])
        cases.output(op, x, [3], keepdims=0)
    cases.output("ArgMax", x, axis=2)
    cases.output("Where", cases.add("Greater", x, random(19)), cases.input(random(6, 1)), np.float32(3))
    cases.output("BatchNormalization", x, *(np.abs(random(5)) for _ in range(4)))
    for op, gates, states in [("RNN", 1, 1), ("GRU", 3, 1), ("LSTM", 4, 2)]:
        for direction, count in [("forward", 1), ("bidirectional", 2)]:
            weights = [random(count, gates * 9, 5) / 3, random(count, gates * 9, 9) / 3, random(count, gates * 18)]
            first = [cases.input(random(count, 2, 9)) for _ in range(states)]
            attributes = {"hidden_size": 9, "direction": direction, "results": 1 + states}
            linear = {"linear_before_reset": count - 1} if op == "GRU" else {}
            cases.output(op, random(4, 2, 5), *weights, "", *first, **attributes, **linear)
    compiled = cases.compiled(tmp_path)
    assert set(re.findall(r"\*(\w+)", compiled.report)) <= {"Pad"}, "the others have loops of their own"
    check_compiled([compiled], flags)


def test_branches_and_loops(tmp_path):
    cases = Gathered()
    x = cases.input(random(3, 4))
    then, other = (graph([node(op, x, op)], {}, op) for op in ("Exp", "Neg"))
    for truth in (True, False):
        cases.output("If", np.array(truth), then_branch=then, else_branch=other)
    swapping = [node("Identity", "on", "next"), node("Tanh", "a", "c"), node("Add", "a,b", "seen")]
    slicing = [node("Identity", "on", "next"), node("Gather", f"{x},trip", "seen"), node("Mul", "a,seen", "c")]
    for nodes in (swapping, slicing):
        body = graph(nodes, {"trip": np.array(0), "on": np.array(True), "a": None, "b": None}, "next,b,c,seen")
        cases.output("Loop", cases.name_of(3, cases.constants), "", x, cases.input(random(3, 4)), body=body, results=3)
    check_compiled([cases.compiled(tmp_path)])


def test_tree_ensembles(tmp_path):
    x, y = datasets.make_classification(200, 8, n_informative=5, n_classes=3, random_state=0)
    x, models = x.astype(np.float32), []
    for estimator, targets in [
        (ensemble.RandomForestClassifier(7, random_state=0), y),
        (ensemble.GradientBoostingClassifier(n_estimators=5, random_state=0), y),
        (ensemble.GradientBoostingClassifier(n_estimators=5, random_state=0), y > 0),
        (ensemble.RandomForestRegressor(7, random_state=0), x[:, 0] * y),
    ]:
        options = {"zipmap": False} if targets.dtype != np.float64 else None
        source = to_onnx(estimator.fit(x[:150], targets[:150].astype(int)), x[:1], options=options)
        models.append(compile_model(tmp_path, source, [x[150:]], ["--shape", "X=50,8"], name=f"trees{len(models)}"))
    check_compiled(models)


@with_and_without_simd
def test_odd_convolutions_in_float(tmp_path, flags):
    networks = [odd_convolutions(seed) for seed in range(4)]
    check_compiled([compile_model(tmp_path, *each, name=f"net{i}") for i, each in enumerate(networks)], flags)


@pytest.mark.parametrize("flags", [[], ["-DTYKE_NO_SIMD"], ["-DTYKE_NO_SIMD", "-DTYKE_DETAIL_NO_FPU"]], ids=" ".join)
def test_odd_convolutions_in_bytes(tmp_path, flags):
    models, steps = [], []
    for seed in range(4):
        source, inputs = odd_convolutions(seed)
        source, step = quantized(source, inputs, tmp_path, signed=seed % 2 == 0)
        models.append(compile_model(tmp_path, source, inputs, name=f"net{seed}"))
        assert "widened" not in models[-1].report
        steps.append(step)
    for compiled, [y], step in zip(models, run_compiled(models, flags), steps, strict=True):
        np.testing.assert_allclose(y, compiled.expected[0], rtol=0, atol=1.01 * step, err_msg=compiled.namespace)


def check_random_graphs(folder, seeds, flags):
    """An element must be a session's, or lie within the bounds that the graph's rounding allows."""
    samples, models = [], []
    for seed in seeds:
        sample = draw(seed)
        for declared, array in zip(sample.model.graph.input, sample.inputs, strict=True):
            declared.type.CopyFrom(onnx.helper.make_tensor_type_proto(declared.type.tensor_type.elem_type, array.shape))
        try:
            models.append(compile_model(folder, sample.model, sample.inputs, name=f"graph{seed}"))
        except AssertionError as refusal:
            assert re.search("cannot be compiled: .*(different shapes|depends on the data)", str(refusal)), refusal
        else:
            samples.append(sample)
    assert len(models) > 0.6 * len(seeds)
    for sample, compiled, results in zip(samples, models, run_compiled(models, flags), strict=True):
        plain = run(sample.model, sample.inputs, passes="none")
        for bounded, *arrays in zip(sample.outputs, results, compiled.expected, plain, strict=True):
            y, *right = (each.astype(np.float64) for each in arrays)
            is_same = np.any([(y == each) | (np.isnan(y) & np.isnan(each)) for each in right], axis=0)
            is_unbounded = np.isnan(bounded.low) | np.isnan(bounded.high)
            assert np.all(is_same | is_unbounded | ((bounded.low <= y) & (y <= bounded.high))), compiled.namespace


@pytest.mark.release
@with_and_without_simd
@pytest.mark.parametrize("first", range(0, 200, 20))
def test_random_graphs(tmp_path, first, flags):
    check_random_graphs(tmp_path, range(first, first + 20), flags)
