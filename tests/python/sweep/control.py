"""If, Loop, Scan and SequenceMap. The bodies only pass values on, so that they work for every type."""

import numpy as np

from sweep import NOTHING, Case, Typed, graph, sweep


def values_of(make, V):
    """Pairs of values of type V, with the empty sequence and the empty optional among them."""
    pairs = [(make.any(V, shape), make.any(V, shape)) for shape in [(3, 5), (), (0,)][: 3 if make.thorough else 1]]
    if make.thorough and "seq" in repr(V):
        pairs.append(([], make.any(V, (2,))))
    if make.thorough and V.kind == "optional":
        pairs.append((NOTHING, make.any(V, (2,))))
    return [(Typed(a, V), Typed(b, V)) for a, b in pairs]


@sweep("If", exact=True)
def if_(make, V):
    branches = {"then_branch": graph([], {}, {"a": V, "b": V}), "else_branch": graph([], {}, {"b": V, "a": V})}
    for a, b in values_of(make, V):
        yield Case([True], [a, b], outer={"a": a, "b": b}, **branches)
    yield Case([[False]], [b, a], outer={"a": a, "b": b}, **branches)


@sweep("Loop", exact=True)
def loop(make, V):
    """Each trip swaps two carried values. For tensors, it also gives the first and the trip's number."""
    settings = [
        (3, True, True, 3),
        (5, None, False, 5),
        (None, True, False, 1),
        (0, True, True, 0),
        (4, False, True, 0),
    ]
    for a, b in values_of(make, V):
        for most, cond, again, trips in settings if V.name == "float" else settings[:1]:
            outputs, expected = {"again": "bool", "b": V, "a": V}, [b, a] if trips % 2 else [a, b]
            inputs = {"i": np.int64(0), "go": np.True_, "a": V, "b": V}
            body = graph([], inputs, outputs, {"again": np.array(again)})
            if V.kind == "tensor":
                body.output.extend(graph([], {}, {"a": a, "i": np.int64(0)}).output)
                expected += [np.stack([a.value, b.value] * 3)[:trips], Typed(np.arange(trips), "int64")]
            yield Case([most, cond, a, b], expected, body=body)


def delayed(first, items):
    """What a body that returns its state, and keeps its item as the next state, gives: the last state and the rest."""
    everything = np.concatenate([first[None], items])
    return everything[-1, ...], everything[:-1]


@sweep("Scan", exact=True)
def scan(make, version, V):
    def body(shape):
        example = make(V, shape)
        return graph([], {"state": example, "item": example}, {"item": example, "state": example})

    if version == 8:
        for batch, lengths, backward in [(2, None, 0), (3, [4, 0, 2], 0), (3, [1, 4, 3], 1), (0, None, 0)]:
            first, items = make.any(V, (batch, 3)), make.any(V, (batch, 4, 3))
            last, stacked = first.copy(), np.full(items.shape, "" if V.name == "string" else 0, V.dtype)
            for row, length in enumerate(lengths or [4] * batch):
                last[row], stacked[row, :length] = delayed(first[row], items[row, :length][:: -1 if backward else 1])
            attributes = {"body": body((3,)), "num_scan_inputs": 1, "directions": [backward]}
            yield Case([lengths, first, items], [last, stacked], **attributes)
        return

    settings = [((), 5, 0, 0, 0, 0), ((3, 5), 3, 1, 2, 1, 0), ((3, 1), 2, 2, 1, 0, 1), ((2, 3), 0, 1, 2, 0, 0)]
    settings += [((3,), 3, -1, -2, 1, 1), ((0, 2), 2, 0, -1, 0, 0)] if version >= 11 else []
    for shape, length, axis_in, axis_out, backward_in, backward_out in settings:
        first, items = make.any(V, shape), make.any(V, (length, *shape))
        last, stacked = delayed(first, items[:: -1 if backward_in else 1])
        yield Case(
            [first, np.moveaxis(items, 0, axis_in)],
            [last, np.moveaxis(stacked[:: -1 if backward_out else 1], 0, axis_out)],
            body=body(shape),
            num_scan_inputs=1,
            scan_input_axes=[axis_in],
            scan_output_axes=[axis_out],
            scan_input_directions=[backward_in],
            scan_output_directions=[backward_out],
        )


@sweep("SequenceMap", exact=True, same=("S", "V"))
def sequence_map(make, S, V):
    body = graph([], {"item": S.inner, "other": S.inner}, {"other": S.inner, "item": S.inner})
    for shapes in [[], [(), (0,), (2, 3)]]:
        items = [make.any(S.inner, shape) for shape in shapes]
        other = [make.any(S.inner, (2,)) for _ in shapes] if V.kind == "seq" else make.any(V, (4,))
        repeated = other if V.kind == "seq" else [other] * len(items)
        yield Case([items, Typed(other, V)], [repeated, items], body=body)
