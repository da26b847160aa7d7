"""Sequences and optionals, against Python's lists."""

import numpy as np

from sweep import NOTHING, Case, sweep


def ragged(make, S):
    return [make.any(S.inner, shape) for shape in [(2, 3), (), (0,), (17,)]]


@sweep("SequenceConstruct", exact=True, same=("T", "S"))
def sequence_construct(make, S):
    items = ragged(make, S)
    yield Case(items, [items])
    yield Case(items[:1], [items[:1]])


@sweep("SequenceEmpty")
def sequence_empty(S):
    yield Case([], [[]], dtype=None if S.name == "float" else S.code)


@sweep("SequenceLength")
def sequence_length(make, S):
    yield Case([ragged(make, S)], np.array(4))
    yield Case([[]], np.array(0))


@sweep("SequenceAt", exact=True, same=("T", "S"))
def sequence_at(make, S):
    items = ragged(make, S)
    for position in (0, 1, 3, -1, -2, -4):
        yield Case([items, position], items[position])


@sweep("SequenceInsert", exact=True, same=("T", "S"))
def sequence_insert(make, S, T):
    items, new = ragged(make, S), make.any(T, (5,))
    for position in (0, 2, 4, -1, -4):
        yield Case([items, new, position], [[*items[:position], new, *items[position:]]])
    yield Case([items, new], [[*items, new]])
    yield Case([[], new], [[new]])


@sweep("SequenceErase", exact=True)
def sequence_erase(make, S):
    items = ragged(make, S)
    for position in (0, 3, -2, -4):
        yield Case([items, position], [[item for i, item in enumerate(items) if i != position % 4]])
    yield Case([items], [items[:-1]])
    yield Case([items[:1]], [[]])


@sweep("SplitToSequence", exact=True, same=("T", "S"))
def split_to_sequence(make, T):
    x = make.any(T, (2, 7, 3))
    yield Case([x], [np.split(x, 2)])
    yield Case([x], [list(np.moveaxis(x, 2, 0))], axis=-1, keepdims=0)
    yield Case([x, 3], [np.split(x, [3, 6], 1)], axis=1)
    yield Case([x, 1], [np.split(x, 7, 1)], axis=1, keepdims=0)
    yield Case([x, 2**31 - 1], [[x]], axis=2)
    yield Case([x, [2, 0, 5]], [np.split(x, [2, 2], 1)], axis=-2)
    yield Case([x[:0]], [[]])
    yield Case([x[0, 0]], [[x[0, 0, i, ...] for i in range(3)]], keepdims=0)


@sweep("ConcatFromSequence", exact=True, same=("T", "S"))
def concat_from_sequence(make, T):
    for axis, shapes in [(0, [(2, 3), (0, 3), (1, 3)]), (-2, [(2, 1, 3), (2, 4, 3)]), (1, [(0, 2), (0, 3)])]:
        items = [make.any(T, shape) for shape in shapes]
        yield Case([items], np.concatenate(items, axis), axis=axis)
    for axis, shape in [(0, ()), (1, (2, 3)), (-1, (2, 3)), (-3, (2, 3))]:
        items = [make.any(T, shape) for _ in range(3)]
        yield Case([items], np.stack(items, axis), axis=axis, new_axis=1)


def content(optional):
    return optional.inner if optional.kind == "optional" else optional


@sweep("Optional", exact=True, where=lambda types: content(types["O"]) == types["V"])
def optional(make, V):
    value = make.any(V, (2, 3))
    yield Case([value], [value])
    yield Case([], [NOTHING], type=V.to_proto())


@sweep("OptionalHasElement")
def optional_has_element(make, version, types):
    given = types["O"]
    yield Case([make.any(given, (0,))], np.array(True))
    if "seq" in repr(given):
        yield Case([[]], np.array(True))
    if given.kind == "optional":
        yield Case([NOTHING], np.array(False))
    if version >= 18 and given.name == "float":
        yield Case([], np.array(False))
        yield Case([None], np.array(False))


@sweep("OptionalGetElement", exact=True, where=lambda types: content(types["O"]) == types["V"])
def optional_get_element(make, V):
    value = make.any(V, (2, 3))
    yield Case([value], [value])
