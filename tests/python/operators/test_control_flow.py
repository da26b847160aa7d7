"""Subgraphs that compute: nesting, values of outer graphs, limits, and fresh random numbers."""

import numpy as np
import pytest

from harness import Code, TykeError, assert_exact, graph, model, node, run, run_node

X, YES = np.array([1, -2, 3], np.float32), np.array(True)
each_pipeline = pytest.mark.parametrize("passes", ["off", "all"])


def loop_body(nodes, carried, outputs, constants=None):
    return graph(nodes, {"i": "int64", "go": "bool"} | carried, outputs, constants)


def failure(proto, inputs, **options):
    with pytest.raises(TykeError) as refusal:
        run(proto, inputs, **options)
    assert refusal.value.code == Code.RUN_FAILED
    return refusal.value.message


@each_pipeline
def test_a_branch_in_a_loop_sees_both_outer_graphs(passes):
    branches = {
        "then_branch": graph([node("Add", "sum,x", "more")], {}, "more"),
        "else_branch": graph([node("Add", "sum,sum", "twice")], {}, "twice"),
    }
    nodes = [node("Less", "i,two", "early"), node("If", "early", "next", **branches), node("Less", "i,three", "again")]
    body = loop_body(nodes, {"sum": "float"}, "again,next,sum")
    constants = {"two": np.int64(2), "three": np.int64(3), "yes": YES}
    proto = model([node("Loop", ",yes,x", "y,history", body=body)], {"x": X}, "y,history,x", constants)
    assert_exact(run(proto, [X], passes=passes), [12 * X, np.stack([X, 2 * X, 3 * X, 6 * X]), X])


@each_pipeline
def test_a_carried_value_may_grow_and_a_sequence_keeps_each_trip(passes):
    nodes = [
        node("Concat", "row,x", "longer", axis=0),
        node("Neg", "row", "item"),
        node("SequenceInsert", "rows,item", "more"),
    ]
    body = loop_body(nodes, {"row": "float", "rows": "seq(float)"}, "go,longer,more")
    nodes = [node("SequenceEmpty", "", "none"), node("Loop", "n,,x,none", "y,items", body=body)]
    proto = model(nodes, {"n": "int64", "x": X}, "y,items")
    assert_exact(run(proto, [np.int64(3), X], passes=passes), [np.tile(X, 4), [-np.tile(X, n) for n in (1, 2, 3)]])
    assert_exact(run(proto, [np.int64(-1), X], passes=passes), [X, []])


@each_pipeline
def test_an_item_of_a_sequence_is_not_overwritten(passes):
    nodes = [
        node("Neg", "x", "a"),
        node("SequenceConstruct", "a", "s"),
        node("SequenceAt", "s,zero", "b"),
        node("Neg", "b", "y"),
    ]
    assert_exact(run(model(nodes, {"x": X}, "y,s", {"zero": np.int64(0)}), [X], passes=passes), [X, [-X]])


@each_pipeline
def test_the_branch_not_taken_may_be_impossible(passes):
    impossible = graph([node("Reshape", "three,two", "z")], {}, "z", {"three": X, "two": np.array([2])})
    proto = model(
        [node("If", "c", "y", then_branch=graph([], {}, "x"), else_branch=impossible)], {"c": YES, "x": X}, "y"
    )
    assert_exact(run(proto, [YES, X], passes=passes), [X])


def test_a_scan_zips_inputs_without_state():
    body = graph([node("Add", "a,b", "c")], "a,b", "c")
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    [y] = run_node(
        "Scan", [x, x.T.copy()], body=body, num_scan_inputs=2, scan_input_axes=[1, 0], scan_input_directions=[0, 1]
    )
    assert_exact(y, (x + x[:, ::-1]).T)


def test_a_scan_output_keeps_its_shape():
    body = loop_body([node("Concat", "row,row", "longer", axis=0)], {"row": "float"}, "go,longer,row")
    proto = model([node("Loop", "n,,x", "y,rows", body=body)], {"n": "int64", "x": X}, "y,rows")
    assert "changed between trips" in failure(proto, [np.int64(2), X])


@each_pipeline
def test_endless_loops_meet_a_limit(passes):
    def endless(nodes, start, outputs):
        body = loop_body(nodes, {"a": None}, f"go,{outputs}")
        return model([node("Loop", ",,x", outputs.upper(), body=body)], {}, outputs.upper(), {"x": start})

    assert "trips" in failure(endless([], X, "a"), [], trips=1000, passes=passes)
    assert "memory" in failure(
        endless([node("Neg", "a", "b")], np.tile(X, 1000), "a,b"), [], memory=2**24, passes=passes
    )
    doubling = endless([node("StringConcat", "a,a", "b")], np.array("x", object), "b")
    assert "memory" in failure(doubling, [], memory=2**24, passes=passes)


@each_pipeline
def test_unseeded_numbers_differ_between_trips_and_runs(passes):
    body = loop_body([node("RandomUniform", "", "r", shape=[2], dtype=11)], {}, "go,r")
    proto = model([node("Loop", "n,", "y", body=body)], {}, "y", {"n": np.int64(50)})
    assert len(np.unique(run(proto, passes=passes) + run(proto, passes=passes))) == 200


def test_seeded_numbers_are_numpys():
    for threads in (1, 2):
        [y] = run_node("RandomUniform", [], shape=[700], dtype=11, seed=12.0, options={"threads": threads})
        assert_exact(y, np.random.RandomState(12).random(700))


@each_pipeline
def test_training_dropout_is_kept(passes):
    x = np.ones(100, np.float32)
    nodes = [node("Dropout", "x,,yes", "dropped", seed=1), node("Neg", "dropped", "y")]
    for proto in (
        model(nodes, {"x": x}, "y", {"yes": YES}),
        model([node("Dropout", "x", "dropped"), nodes[1]], {"x": x}, "y", opset=6),
    ):
        assert set(run(proto, [x], passes=passes)[0].tolist()) == {0, -2}
