"""Builds a graph and evaluates it node by node, so that a pattern can fit itself to the shapes so far."""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from onnx import helper

from harness import Type, node, round_to

from . import reference
from .bounds import Bounded

MOST_ELEMENTS = 150_000
ALL_AXES = range(16)
COMMUTATIVE = ("Add", "Mul", "Sum", "Max", "Min")
AXES_ARE_AN_INPUT_SINCE = {"ReduceMean": 18, "ReduceSum": 13, "Squeeze": 13, "Unsqueeze": 13}


@dataclass(frozen=True, eq=False)
class Value:
    name: str
    bounded: Bounded

    @property
    def type(self):
        return self.bounded.type

    @property
    def shape(self):
        return self.bounded.shape

    @property
    def rank(self):
        return self.bounded.rank


@dataclass
class Scope:
    """The nodes of a graph, subgraph or function."""

    nodes: list = field(default_factory=list)
    values: list = field(default_factory=list)


class Builder:
    """`g.Add(x, 1.0)` adds a node and gives its `Value`. A number, list or array among the inputs is a constant.

    Some graphs are plain, so that whole patterns fuse. In the others, `rarely` makes near misses.
    """

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(self.random.getrandbits(64))
        self.type = Type.of(self.pick(*["float"] * 6, *["float16"] * 3, *["bfloat16"] * 2, "double"))
        self.opset = self.pick(11, 13, 14, 17, 18, 20, 21, 21, 23, 23)
        self.miss_rate = self.pick(0, 0, 0.03, 0.1)
        self.open_axes = self.pick((), (), (0,), (0, 1), (0, 2), (0, 2, 3), (1, 3), ALL_AXES, ALL_AXES)
        self.axis_name = self.pick("axis{axis}", "axis{axis}", "n{extent}", "")
        self.extreme_rate = self.pick(0, 0, 0.2, 0.6)
        self.empty_rate = self.pick(*[0] * 7, 0.25)
        self.scope = self.main = Scope()
        self.inputs, self.declared_shapes, self.constants, self.outputs, self.functions = {}, {}, {}, [], []
        self._names = 0

    # Choices

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def rarely(self):
        return self.chance(self.miss_rate)

    def near(self, number):
        """The number that a pattern needs or, rarely, one that is not quite it."""
        return number * self.pick(1.001, 0.99, 1.1, -1) if self.rarely() else number

    def extent(self):
        return 0 if self.chance(self.empty_rate) else self.pick(1, 1, 2, 2, 3, 4, 5, 8)

    def width(self):
        """An extent on either side of a vector's length."""
        return self.extent() if self.chance() else self.pick(7, 16, 17, 32, 40)

    def broadcastable(self, shape):
        """A shape that broadcasts with this one. At times it is the larger of the two."""
        shape = shape[self.random.randint(0, len(shape)) :] if self.chance() else shape
        other = [self.pick(1, 3) if extent == 1 else self.pick(extent, extent, 1) for extent in shape]
        return [self.pick(1, 2), *other] if self.rarely() else other

    # Numbers

    def ordinary(self, *shape, element=None, scale=1.0):
        """Floats of about this size, or integers from the type's whole range."""
        element = Type.of(element or self.type)
        if element.is_integer:
            return self.numbers.integers(element.info.min, element.info.max + 1, shape).astype(element.dtype)
        if not element.is_float:
            return np.asarray(self.numbers.random(shape) < 0.7)
        return round_to(np.asarray(self.numbers.standard_normal(shape) * scale), element)

    def positive(self, *shape, element=None, scale=1.0):
        return round_to(np.asarray(self.numbers.uniform(0.25, 2, shape) * scale), element or self.type)

    def scale(self):
        """1, or in a graph with extreme values a size at which float16 overflows or underflows in a step or two."""
        return self.pick(2.0**-13, 2.0**-7, 50.0, 3000.0) if self.chance(self.extreme_rate) else 1.0

    def data(self, *shape):
        values = np.asarray(self.numbers.standard_normal(shape) * self.scale())
        if values.size and self.chance(self.extreme_rate):
            somewhere = self.random.randrange(values.size)
            match self.pick("sparse", "blank", "offset", "spike", "not finite"):
                case "sparse":
                    values = np.abs(values) * (self.numbers.random(shape[-2:]) < 0.05)
                case "blank":
                    values.flat[somewhere:] = 0
                case "offset":
                    values = values + 300
                case "spike":
                    values.flat[somewhere] = self.pick(1, -1) * min(self.pick(1e6, 1e30), float(self.type.info.max))
                case "not finite":
                    values.flat[somewhere] = self.pick(np.inf, -np.inf, np.nan)
        return round_to(np.asarray(values), self.type)

    # Values

    def name(self, prefix):
        self._names += 1
        return f"{prefix}{self._names}"

    def feed(self, array):
        """A graph input. Open extents at one position may share a name although they differ, as in exported files."""
        name = self.name("x")
        self.inputs[name] = array = np.asarray(array)
        self.declared_shapes[name] = [
            (self.axis_name.format(axis=axis, extent=extent) or None)
            if (axis in self.open_axes) != self.rarely()
            else extent
            for axis, extent in enumerate(array.shape)
        ]
        if self.rarely():
            self.declared_shapes[name] = None
        return Value(name, Bounded.exactly(array))

    def input(self, *shape):
        return self.feed(self.data(*shape))

    def constant(self, value):
        """An initializer or, rarely, a Constant node or an input. A float has the graph's type, an integer int64."""
        if isinstance(value, float):
            value = round_to(np.full([1] * self.pick(1, 1, 5) if self.rarely() else [], value), self.type)
        array = np.asarray(value, np.int64 if isinstance(value, int | list | tuple) else None)
        if self.rarely() and self.chance():
            return self.feed(array)
        if self.rarely():
            return self.add_node("Constant", [], Bounded.exactly(array), value=array)
        name = self.name("c")
        self.constants[name] = array
        return Value(name, Bounded.exactly(array))

    def number(self, value):
        """A constant of rank 0."""
        return self.constant(round_to(np.array(value, float), self.type))

    def operand(self, *shape):
        """A constant or an input."""
        return self.input(*shape) if self.chance() else self.constant(self.ordinary(*shape, scale=self.scale()))

    def output(self, value):
        if value not in self.outputs:
            self.outputs.append(value)

    # Nodes

    def add_node(self, op, inputs, result, /, **attributes):
        if result.value.size > MOST_ELEMENTS:
            raise ValueError("the graph is too large")
        value = Value(self.name("v"), result)
        self.scope.nodes.append(node(op, [x.name if x else "" for x in inputs], [value.name], **attributes))
        self.scope.values.append(value)
        return value

    def __getattr__(self, op):
        evaluate = getattr(reference, op)

        def add(*inputs, **attributes):
            attributes = {name: value for name, value in attributes.items() if value is not None}
            if "axes" in attributes and self.opset >= AXES_ARE_AN_INPUT_SINCE[op]:
                inputs = (*inputs, attributes.pop("axes"))
            inputs = [x if x is None or isinstance(x, Value) else self.constant(x) for x in inputs]
            while inputs[-1] is None:
                inputs.pop()
            if op in COMMUTATIVE and self.chance(0.3):
                inputs.reverse()
            result = evaluate(*(x and x.bounded for x in inputs), **attributes)
            return self.add_node(op, inputs, result, **attributes)

        return add

    @contextmanager
    def inner_scope(self):
        outer, self.scope = self.scope, Scope()
        yield self.scope
        self.scope = outer

    def subgraph(self, scope, inputs, outputs):
        return helper.make_graph(scope.nodes, self.name("body"), declare(inputs), declare(outputs))


def declare(values, shapes=None):
    return [helper.make_tensor_value_info(x.name, x.type.code, (shapes or {}).get(x.name)) for x in values]
