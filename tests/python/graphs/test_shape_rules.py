"""The shape rules know what they should, all that they claim is true, and the passes that use it change no result."""

import itertools
import string

import numpy as np
import onnx
import pytest

from harness import TykeError, assert_close, model, node, operators_of, run
from harness.folders import data_sets
from harness.models import fed_inputs, named_inputs
from harness.shapes import assert_claims_hold, claims_about, every_value
from harness.suites import every_case
from shape_cases import CASES, HIGHEST, dim, join, torch_expand


class Builder:
    """`n.Add(x, 1)` adds a node and gives its first output's name. A number, list or array is a constant."""

    def __init__(self, shapes):
        axes = [[axis for axis in shape.strip().split(",") if axis] for shape in shapes.split(";")]
        self.shapes = {f"x{i}": [int(a) if a.isdigit() else a for a in shape] for i, shape in enumerate(axes)}
        self.open = sorted({axis for shape in self.shapes.values() for axis in shape if isinstance(axis, str)})
        self.nodes, self.constants = [], {}

    def __getattr__(self, op):
        def name_of(value):
            if isinstance(value, str):
                return value
            name = f"c{len(self.constants)}"
            self.constants[name] = np.asarray(value, np.float32 if isinstance(value, float) else None)
            return name

        def add(*inputs, outputs=1, **attributes):
            names = [f"v{len(self.nodes)}_{i}" for i in range(outputs)]
            self.nodes.append(node(op, list(map(name_of, inputs)), names, **attributes))
            return names[0]

        return add

    def model(self, outputs):
        inputs = {name: onnx.helper.make_tensor_type_proto(1, shape) for name, shape in self.shapes.items()}
        return model(self.nodes, inputs, outputs, self.constants, opset=17)

    def feeds(self, extents):
        """Inputs for each choice of the open extents."""
        for choice in itertools.product(extents, repeat=len(self.open)):
            sizes = dict(zip(self.open, choice, strict=True))
            shapes = {name: [sizes.get(axis, axis) for axis in shape] for name, shape in self.shapes.items()}
            yield {name: np.arange(np.prod(s), dtype=np.float32).reshape(s) for name, s in shapes.items()}


def count_true_runs(n, outputs, extents):
    """Checks the claims, and the passes, in each run that the model as it is written can finish."""
    proto = n.model(outputs)
    claims = claims_about(proto)
    count = 0
    for inputs in n.feeds(extents):
        try:
            values = every_value(proto, inputs)
        except TykeError:
            continue
        assert_claims_hold(claims, values)
        assert_close(run(proto, inputs), [values[name] for name in outputs], rtol=1e-5)
        count += 1
    return count


def described(n, claims, name):
    """A claim in the table's notation."""
    inputs = [pair for key, shape in n.shapes.items() for pair in zip(claims[key].shape, shape, strict=True)]
    names = {extent.symbols[0]: axis for extent, axis in inputs if extent.symbols}
    capitals = iter(string.ascii_uppercase)

    def symbol(text):
        plain = text.rstrip("!")
        if plain not in names:
            names[plain] = next(capitals)
        return names[plain] + text[len(plain) :]

    def item(extent):
        if extent is None:
            return "?"
        factor = [] if extent.factor == 1 and extent.symbols else [str(extent.factor)]
        return "*".join(factor + sorted(map(symbol, extent.symbols)))

    return (
        " = ".join(",".join(map(item, part)) for part in claims[name] if part is not None)
        if claims[name].shape is not None
        else "-"
    )


def built(name):
    shapes, build, _ = CASES[name]
    n = Builder(shapes)
    return n, build(n, *n.shapes)


def needing(value, name, make_model):
    return pytest.param(value, id=name, marks=pytest.mark.operators(function=lambda: operators_of(make_model())))


@pytest.mark.parametrize("name", [needing(name, name, lambda name=name: built(name)[0].model([])) for name in CASES])
def test_rule(name):
    n, result = built(name)
    assert described(n, claims_about(n.model([result])), result) == CASES[name][2]
    assert count_true_runs(n, [result, n.Shape(result)], range(4)) > 0


def random_step(n, random, tensors):
    def pick(options):
        return options[random.integers(len(options))]

    def extent():
        def plain():
            return dim(n, pick(tensors), pick([0, 0, -1, 1]))

        operation = pick([None] * 5 + [n.Mul, n.Mul, n.Div, n.Add, n.Sub])
        return operation(plain(), pick([plain, lambda: pick([1, 2, -1])])()) if operation else plain()

    def items(*numbers):
        return [extent() if random.random() < 0.6 else pick(numbers) for _ in range(pick([2, 2, 3]))]

    def bound():
        return pick([extent, lambda: [pick([0, 1, -1, 2, HIGHEST])]])()

    x = pick(tensors)
    return pick(
        [
            lambda: n.Reshape(x, join(n, *items(0, -1, 2)), allowzero=pick([0, 0, 1])),
            lambda: n.Reshape(x, join(n, *random.permutation(np.array([extent(), -1], object)))),
            lambda: n.Reshape(n.Flatten(x, axis=pick([1, -1])), n.Shape(x)),
            lambda: torch_expand(n, x, *items(1, -1)),
            lambda: n.Add(x, pick(tensors)),
            lambda: n.Concat(x, pick(tensors), axis=pick([0, -1])),
            lambda: n.Slice(x, bound(), bound(), [pick([0, -1])], [pick([1, 1, 2])]),
            lambda: n.Transpose(x),
            lambda: n.ConstantOfShape(join(n, *items(1, 2))),
        ]
    )()


@pytest.mark.operators(
    function=lambda: (
        "Add Concat ConstantOfShape Div Equal Expand Flatten Gather Mul Reshape Shape Slice Sub Transpose Where".split()
    )
)
@pytest.mark.parametrize("seed", range(5))
def test_random_arithmetic_on_shapes(seed):
    random = np.random.default_rng(seed)
    runs = 0
    for _ in range(20):
        n = Builder(["b,s,2; s,2", "b,s; b,1", "2,s,b; b,2"][random.integers(3)])
        tensors = list(n.shapes)
        for _ in range(3):
            tensors.append(random_step(n, random, tensors))
        runs += count_true_runs(n, [tensors[-1], n.Shape(tensors[-1]), n.Shape(tensors[-2])], range(4))
    assert runs > 20


def with_open_extents(proto):
    opened = onnx.ModelProto()
    opened.CopyFrom(proto)
    for declared in fed_inputs(opened):
        for axis in declared.type.tensor_type.shape.dim:
            axis.dim_param = "n"  # one name for all, which must not be believed
    return opened


def with_constant_arguments(proto, inputs):
    """Each small input but the first becomes an initializer."""
    fixed = onnx.ModelProto()
    fixed.CopyFrom(proto)
    for declared in fed_inputs(fixed)[1:]:
        value = inputs[declared.name]
        if declared.type.HasField("tensor_type") and value.ndim <= 1 and value.size <= 8:
            fixed.graph.initializer.append(onnx.numpy_helper.from_array(value, declared.name))
            fixed.graph.input.remove(declared)
    return fixed


def load(folder):
    return onnx.load(folder / "model.onnx")


FOLDERS = [folder for folder in every_case() if not folder.name.startswith("test_gradient_")]  # tyke has no Gradient


@pytest.mark.parametrize("folder", [needing(f, f"{f.parent.name}/{f.name}", lambda f=f: load(f)) for f in FOLDERS])
def test_claims_about_a_conformance_case(folder):
    proto = load(folder)
    inputs = named_inputs(proto, data_sets(folder, proto)[0][0])
    values = every_value(proto, inputs)
    for variant in (proto, with_constant_arguments(proto, inputs)):
        assert_claims_hold(claims_about(variant), values)
        assert_claims_hold(claims_about(with_open_extents(variant)), values)


@pytest.mark.operators(function=lambda: ["Concat"])
@pytest.mark.parametrize("wrong", [{"v0_0": np.zeros((5, 6))}, {"v0_0": np.zeros(4)}, {"x0": np.zeros((2, 2))}])
def test_the_check_notices_a_false_claim(wrong):
    n = Builder("b,3")
    claims = claims_about(n.model([n.Concat("x0", "x0", axis=1)]))
    values = {"x0": np.zeros((2, 3)), "v0_0": np.zeros((2, 6))}
    assert assert_claims_hold(claims, values) == 4
    with pytest.raises(AssertionError, match="is claimed of"):
        assert_claims_hold(claims, values | wrong)
