"""What the shape rules claim about a model, and a check of that against a run. See tests/shape_report.hpp."""

import math
from typing import NamedTuple

import numpy as np
import onnx

from .server import _server, run


class Extent(NamedTuple):
    """A number times symbols. A symbol that ends in "!" is claimed not to be 0."""

    factor: int
    symbols: tuple[str, ...]


class Claim(NamedTuple):
    """Each is None if nothing is known, or else a list in which an unknown item is None."""

    shape: list | None
    elements: list | None


def _extents(text):
    def extent(factor, *symbols):
        return None if factor == "?" else Extent(int(factor), symbols)

    return None if text == "-" else [extent(*item.split("*")) for item in text.split()]


def claims_about(model):
    """The claim about each input and each node's output, by name."""
    [reply] = _server.request("shapes", model.SerializeToString(), [], timeout=60)
    lines = (line.split("\t", 2) for line in reply.string_data[0].decode().splitlines())
    return {name: Claim(_extents(shape), _extents(elements)) for shape, elements, name in lines}


def every_value(model, inputs):
    """The inputs and each node's outputs in a run without passes, by name."""
    exposed = onnx.ModelProto()
    exposed.CopyFrom(model)
    outputs = exposed.graph.output
    known = {"", *(declared.name for declared in outputs)}
    outputs.extend(
        onnx.ValueInfoProto(name=name) for each in model.graph.node for name in each.output if name not in known
    )
    return inputs | dict(zip([declared.name for declared in outputs], run(exposed, inputs, passes="off"), strict=True))


def assert_claims_hold(claims, values):
    """Each symbol must have one value in all its places. Returns how many integers were claimed."""
    pairs = []
    for name, claim in claims.items():
        if name not in values or claim == (None, None):
            continue
        value = values[name]
        assert isinstance(value, np.ndarray), f"{name} is no tensor"
        for claimed, real in ((claim.shape, value.shape), (claim.elements, value.ravel())):
            if claimed is not None:
                assert len(claimed) == len(real), f"{name}: {claimed} is claimed of {real}"
                pairs += [(name, a, int(b)) for a, b in zip(claimed, real, strict=True) if a is not None]

    bound = {}
    for name, (factor, symbols), real in sorted(pairs, key=lambda pair: len(pair[1].symbols)):
        problem = f"{name}: {factor} times {symbols} is claimed of {real}, where {bound}"
        if len(symbols) == 1:
            bound.setdefault(symbols[0].rstrip("!"), real // factor)
        assert not symbols or real >= all(symbol.endswith("!") for symbol in symbols), problem
        terms = [bound.get(symbol.rstrip("!")) for symbol in symbols]
        assert all(term != 0 for term, symbol in zip(terms, symbols, strict=True) if symbol.endswith("!")), problem
        assert None in terms or factor * math.prod(terms) == real, problem
    return len(pairs)
