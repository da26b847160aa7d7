"""One run of one operator, and its check."""

import numpy as np
from onnx.defs import OpSchema

from harness import NOTHING, Type, Typed, assert_ulps, graph, node_model, round_to, type_of
from harness.compare import tensor_pairs
from harness.types import plain


class Case:
    """Inputs, the expected outputs, and attributes as keywords (None leaves one out).

    inputs:    a list. None is an omitted input. Python numbers and lists take the type that the spec gives them
    expected:  one array, or a list with an entry for each output, in a wide type. None is an omitted output
    magnitude: for sums that cancel, the sum of the terms' absolute values; a list has one for each output
    ulps:      in place of the generator's allowance; 0 is exact
    constants: the positions of the inputs to pass as initializers
    outer:     more graph inputs by name, which only the node's subgraphs use
    check:     a function of the outputs that replaces the comparison of values, where the spec leaves them open

    A sequence is a list, a map a dict, and an optional its content or NOTHING. `Typed` overrides a value's type.
    """

    def __init__(
        self, inputs, expected, /, magnitude=0.0, ulps=None, constants=(), outer=None, check=None, **attributes
    ):
        self.inputs = list(inputs)
        self.expected = list(expected) if isinstance(expected, list | tuple) else [expected]
        self.magnitudes = magnitude if isinstance(magnitude, list) else [magnitude] * len(self.expected)
        self.outer = outer or {}
        self.ulps, self.constants, self.check, self.attributes = ulps, constants, check, attributes


class Trial:
    """A case bound to a version and a choice of types."""

    def __init__(self, case, schema, choice):
        self._case = case
        self.cells = set()
        self._inputs = self._bind(case.inputs, schema.inputs, choice, _as_input)
        self._outputs = self._bind(case.expected, schema.outputs, choice, Typed)
        self.model, self.feed = node_model(
            schema.name,
            self._inputs,
            opset=schema.since_version,
            domain=schema.domain,
            outputs=[output and output.type for output in self._outputs],
            constants=case.constants,
            **case.attributes,
        )
        self.model.graph.input.extend(graph([], case.outer, {}).input)
        self.feed += case.outer.values()

    def verify(self, results, ulps):
        case = self._case
        wanted = [pair for pair in zip(self._outputs, case.magnitudes, strict=True) if pair[0] is not None]
        assert len(results) == len(wanted), f"got {len(results)} outputs, expected {len(wanted)}"
        for position, (result, (expected, magnitude)) in enumerate(zip(results, wanted, strict=True)):
            try:
                for got, _ in tensor_pairs(result, expected):
                    assert type_of(got).name == expected.type.name, f"got {type_of(got)}, expected {expected.type}"
                if case.check is None:
                    assert_ulps(result, expected, ulps if case.ulps is None else case.ulps, magnitude)
            except AssertionError as error:
                raise AssertionError(f"output {position}: {error}") from None
        if case.check is not None:
            verdict = case.check(*results)
            assert verdict is None or verdict, "the case's own check failed"

    def __str__(self):
        inputs = ", ".join(map(_describe, self._inputs))
        attributes = "".join(f" {k}={str(v)[:60]!r}" for k, v in self._case.attributes.items() if v is not None)
        return f"({inputs}){attributes}"

    def _bind(self, values, formals, choice, convert):
        """Gives each value its type, and notes the cells that this reaches."""
        bound = []
        for position, value in enumerate(values):
            if value is not None:
                formal = formals[min(position, len(formals) - 1)]
                declared = choice.get(formal.type_str) or Type.of(formal.type_str)
                mixed = formal.option == OpSchema.FormalParameterOption.Variadic and not formal.is_homogeneous
                if not isinstance(value, Typed):
                    value = convert(value, type_of(value) if mixed and not _could_be(value, declared) else declared)
                self.cells.add((formal.type_str, value.type))
            bound.append(value)
        return bound


def _as_input(value, declared):
    if declared.kind != "tensor":
        return Typed(value, declared)
    if not isinstance(value, np.ndarray | np.generic):
        value = round_to(value, declared)
    return Typed(value, type_of(value))


def _could_be(value, declared):
    """Whether a value among variadics of mixed types has the chosen type, or is a wide reference for it."""
    if declared.kind == "optional":
        return value is NOTHING or _could_be(value, declared.inner)
    if declared.kind == "seq":
        return isinstance(value, list) and all(_could_be(item, declared.inner) for item in value)
    if isinstance(value, list):
        return False
    dtype = np.asarray(value).dtype
    return (
        dtype == declared.dtype
        or (declared.is_float and dtype == np.float64)
        or (declared.is_integer and dtype == np.dtype(object))
    )


def _describe(typed):
    if typed is None:
        return "-"
    value = plain(typed)
    if typed.type.kind != "tensor":
        return repr(typed.type)
    return f"{typed.type}{list(np.shape(value))}" + (f"={np.ravel(value).tolist()}" if 0 < np.size(value) <= 6 else "")
