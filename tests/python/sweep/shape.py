"""Operators that make a tensor, describe one, or give it another shape."""

import math

import numpy as np
from onnx import helper, numpy_helper

from sweep import NOTHING, Case, Typed, round_to, sweep, wide


@sweep("Constant", exact=True)
def constant(make, version, T):
    for shape in make.shapes:
        value = make.any(T, shape)
        yield Case([], value, value=value)
    if version >= 11 and T.name in ("float", "int64", "float16", "bool"):
        values, dense = make(T, 2), np.zeros((2, 3), T)
        dense[[0, 1], [1, 2]] = values
        for places in ([1, 5], [[0, 1], [1, 2]]):
            parts = numpy_helper.from_array(values), numpy_helper.from_array(np.array(places, np.int64))
            yield Case([], dense, sparse_value=helper.make_sparse_tensor(*parts, dense.shape))
    if version >= 12 and (form := {"float": "float", "int64": "int", "string": "string"}.get(T.name)):
        one, several = make(T), make(T, 5)
        yield Case([], one, **{f"value_{form}": one.item()})
        yield Case([], several, **{f"value_{form}s": several.tolist()})


@sweep("ConstantOfShape", exact=True)
def constant_of_shape(make, T2):
    for shape in make.shapes:
        value = make.any(T2, 1)
        yield Case([list(shape)], value.repeat(math.prod(shape)).reshape(shape), value=value)
    if T2.name == "float":
        yield Case([[3, 50000]], np.zeros((3, 50000)))


@sweep("Identity", exact=True)
def identity(make, T, V):
    kind = T or V
    for shape in [(), (0,), (3, 7)]:
        x = make.any(kind, shape)
        yield Case([x], [x])
    if kind.kind == "seq":
        yield Case([Typed([], kind)], [[]])
    if kind.kind == "optional":
        yield Case([NOTHING], [NOTHING])


@sweep("Shape")
def shape_of(make, version, T):
    for shape in [(), (2, 0, 3), (3, 7)]:
        yield Case([make(T, shape)], np.array(shape, np.int64))
    if version >= 15:
        shape = (2, 3, 4, 5)
        for start, end in [(1, None), (None, -1), (-3, 3), (3, 1), (-(2**63), 2**63 - 1)]:
            yield Case([make(T, shape)], np.array(shape[start:end], np.int64), start=start, end=end)


@sweep("Size")
def size_of(make, T):
    for shape in [(), (2, 0, 3), (3, 7)]:
        yield Case([make(T, shape)], np.array(math.prod(shape)))


@sweep("Reshape", exact=True)
def reshape(make, version, T):
    def case(x, shape, result, **more):
        if version < 5:
            return Case([x], x.reshape(result), shape=shape)
        return Case([x, shape], x.reshape(result), **more)

    for shape in [(), (2, 0, 3), (3, 7)]:
        yield case(make.any(T, shape), [-1], -1)
    yield case(make.any(T, (2, 3, 4)), [0, -1, 2], (2, 6, 2), constants=[1])
    if version >= 5:
        yield case(make.any(T, (1, 1)), [], ())
    if version >= 14:
        yield case(make.any(T, (0, 3)), [3, 0], (3, 0), allowzero=1)


@sweep("Flatten", exact=True)
def flatten(make, version, T):
    for shape, axis in [
        ((), 0),
        ((2, 0, 3), 2),
        ((2, 3, 5), None),
        ((2, 3), 2),
        ((2, 3, 5), -1 if version >= 11 else 0),
    ]:
        x, cut = make.any(T, shape), 1 if axis is None else axis
        yield Case([x], x.reshape(math.prod(shape[:cut]), math.prod(shape[cut:])), axis=axis)


@sweep("Squeeze", "Unsqueeze", exact=True)
def squeeze_and_unsqueeze(make, op, version, T):
    def case(x, y, axes):
        return Case([x, axes], y) if version >= 13 else Case([x], y, axes=axes)

    for shape, axes in [((), [0]), ((3, 0), [3, 1]), ((1, 3, 5), [-1 if version >= 11 else 4, 2])]:
        x = make.any(T, shape)
        expanded = np.expand_dims(x, tuple(axes))
        yield case(expanded, x, axes) if op == "Squeeze" else case(x, expanded, axes)
    if op == "Squeeze":
        x = make.any(T, (1, 3, 1, 2))
        yield case(x, x.reshape(3, 2), None)


@sweep("Range", ulps=1)
def number_range(version, T):
    triples = [(1, 12, 3), (10, -4, -2), (3, 3, 1), (5, 1, 1), (0, 1, 8)]
    if T.is_integer:
        low, high = int(T.info.min), int(T.info.max)
        triples += [(low, high, high), (high, low, low), (high - 3, high, 1)]
    else:
        triples += [(-0.5, 2, 0.375), (0, 192, 0.125)]
    for triple in triples:
        inputs = [round_to(number, T) for number in triple]
        start, limit, delta = (wide(number).item() for number in inputs)
        if T.is_integer:
            expected = np.array(list(range(start, limit, delta)), object)
        else:
            expected = start + delta * np.arange(math.ceil((limit - start) / delta))
        yield Case(inputs, expected, stash_type=11 if version >= 27 and start == 1 else None)


@sweep("EyeLike", exact=True)
def eye_like(make, T1, T2):
    for shape, k in [((3, 3), None), ((2, 5), 2), ((5, 3), -1), ((0, 2), 0), ((2, 2), 2**63 - 1), ((2, 2), -(2**63))]:
        ones = np.arange(shape[1]) - np.arange(shape[0])[:, None] == (k or 0)
        yield Case([make(T1, shape)], ones.astype(np.int64), k=k, dtype=None if T1 == T2 else T2.code)
