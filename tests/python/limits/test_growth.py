"""Memory and work grow no faster than the job. Each model runs under a limit that the wasteful way would pass."""

import re

import ml_dtypes
import numpy as np
import onnx
import pytest

from harness import Code, TykeError, assert_exact, graph, model, node, node_model, run, tyke

LARGE = 2**18  # floats
BYTES = 4 * LARGE
each_pipeline = pytest.mark.parametrize("passes", ["none", "all"])


def ints(*values):
    return np.int64(values)


def halving(source, result):
    """Slices that each keep half of the one before, down to 64 elements."""
    names = [source, *(f"{result}_{i}" for i in range(11)), result]
    return [node("Slice", [a, "zero", f"half{i}"], [b]) for i, (a, b) in enumerate(zip(names, names[1:], strict=False))]


def through_a_sequence(source, result):
    """Two cuts, to a quarter and a sixteenth, between which the part is an item and is overwritten."""
    return [
        node("Slice", [source, "zero", "half1"], f"{result}_a"),
        node("SequenceConstruct", f"{result}_a", f"{result}_b"),
        node("SequenceAt", f"{result}_b,first", f"{result}_c"),
        node("Relu", f"{result}_c", f"{result}_d"),
        node("Slice", [f"{result}_d", "zero", "half3"], result),
    ]


CUTS = {
    "Slice": lambda source, result: [node("Slice", [source, "zero", "half11"], result)],
    "empty Slice": lambda source, result: [node("Slice", [source, "zero", "zero"], result)],
    "Split": lambda source, result: [node("Split", [source, "parts"], [result, f"{result}_rest"])],
    "repeated Slice": halving,
    "Slice of an item": through_a_sequence,
}


@each_pipeline
@pytest.mark.parametrize("cut", CUTS)
def test_a_small_part_lets_its_source_go(cut, passes):
    count, x = 20, np.arange(LARGE, dtype=np.float32)
    constants = {f"half{i}": ints(LARGE >> (i + 1)) for i in range(12)} | {f"c{i}": np.float32(i) for i in range(count)}
    constants |= {"zero": ints(0), "first": np.int64(0), "parts": ints(64, LARGE - 64)}
    nodes = [each for i in range(count) for each in [node("Add", f"x,c{i}", f"s{i}"), *CUTS[cut](f"s{i}", f"y{i}")]]
    proto = model(nodes, {"x": x}, [f"y{i}" for i in range(count)], constants)
    for i, y in enumerate(run(proto, [x], memory=3 * BYTES, passes=passes)):
        assert y.size == {"empty Slice": 0, "Slice of an item": LARGE // 16}.get(cut, 64)
        assert_exact(y, x[: y.size] + i)


def test_a_large_part_stays_a_view():
    x = np.arange(LARGE, dtype=np.float32)
    proto = model([node("Neg", "x", "n"), node("Split", "n", "a,b,c,d", num_outputs=4)], {"x": x}, "a,b,c,d")
    assert_exact(np.concatenate(run(proto, [x], memory=BYTES + 4096)), -x)


def test_a_small_part_of_a_text_lets_the_rest_go():
    count, words = 20, np.array(["b", *["a" * 2**15] * 7], object)
    constants = {"zero": ints(0), "one": ints(1)} | {f"c{i}": np.array(str(i), object) for i in range(count)}
    steps = [(node("StringConcat", f"x,c{i}", f"s{i}"), node("Slice", f"s{i},zero,one", f"y{i}")) for i in range(count)]
    proto = model([each for pair in steps for each in pair], {"x": words}, [f"y{i}" for i in range(count)], constants)
    assert [y.item() for y in run(proto, [words], memory=2**20)] == [f"b{i}" for i in range(count)]


# Each gives a node that writes "ones" into row "trip" of "old", and the shapes of its index and its update.
SCATTERS = {
    "ScatterND": (node("ScatterND", "old,at,ones", "new"), (1, 2), (1, 1)),
    "ScatterND add": (node("ScatterND", "old,at,ones", "new", reduction="add"), (1, 2), (1, 1)),
    "ScatterElements": (node("ScatterElements", "old,at,ones", "new", axis=1), (1, 1, 1), (1, 1, 1)),
    "ScatterElements max": (
        node("ScatterElements", "old,at,ones", "new", axis=1, reduction="max"),
        (1, 1, 1),
        (1, 1, 1),
    ),
    "Scatter": (node("Scatter", "old,at,ones", "new", axis=1), (1, 1, 1), (1, 1, 1)),
    "TensorScatter": (node("TensorScatter", "old,ones,at", "new", axis=1), (1,), (1, 1, 1)),
}
TRIPS = 5


def scatter_loop(name, dtype=np.float32, wrap=lambda nodes: nodes):
    """A model that sets the first TRIPS of LARGE zeros to one, and what it should give."""
    scatter, index_shape, update_shape = SCATTERS[name]
    constants = {"shape": ints(1, LARGE, 1), "trips": np.int64(TRIPS), "ones": np.ones(update_shape, dtype)}
    constants |= {"step": np.int64([0, 1][-index_shape[-1] :]).reshape(index_shape), "once": np.int64(1)}
    body = graph(wrap([node("Mul", "trip,step", "at"), scatter]), "trip,go,old", "go,new")
    nodes = [node("Expand", "zero,shape", "zeros"), node("Loop", "trips,,zeros", "y", body=body)]
    inputs = {"zero": np.zeros((), dtype)}
    expected = (np.arange(LARGE) < TRIPS).astype(dtype).reshape(1, -1, 1)
    return model(nodes, inputs, "y", constants, opset=10 if name == "Scatter" else None), inputs, expected


@each_pipeline
@pytest.mark.parametrize("name", SCATTERS)
def test_a_loop_scatters_in_place(name, passes):
    proto, inputs, expected = scatter_loop(name)
    assert_exact(run(proto, inputs, memory=BYTES * 3 // 2, passes=passes)[0], expected)


def renamed(nodes, **names):
    copies = [onnx.NodeProto.FromString(each.SerializeToString()) for each in nodes]
    for side in (side for each in copies for side in (each.input, each.output)):
        side[:] = [names.get(name, name) for name in side]
    return copies


def in_a_branch(nodes):
    scattering, keeping = graph(renamed(nodes, new="a"), "", "a"), graph([node("Identity", "old", "b")], "", "b")
    return [node("If", "go", "new", then_branch=scattering, else_branch=keeping)]


def in_an_inner_loop(nodes):
    return [node("Loop", "once,,old", "new", body=graph(renamed(nodes, old="a", new="b"), "i,on,a", "on,b"))]


def in_a_scan(nodes):
    body = graph(renamed(nodes, old="a", new="b"), "a,row", "b")
    return [node("Scan", "old,step", "new", body=body, num_scan_inputs=1)]


@each_pipeline
@pytest.mark.parametrize("wrap", [in_a_branch, in_an_inner_loop, in_a_scan])
def test_a_nested_graph_scatters_in_place(wrap, passes):
    proto, inputs, expected = scatter_loop("ScatterND", wrap=wrap)
    assert_exact(run(proto, inputs, memory=BYTES * 3 // 2, passes=passes)[0], expected)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_a_few_narrow_updates_are_summed_in_float(dtype):
    data, indices, updates = (
        np.full(1000, 4096, dtype),
        np.full((8, 1), 7),
        np.full(8, 8 if dtype != np.float16 else 1, dtype),
    )
    expected = data.copy()
    expected[7] = 4096 + updates.astype(np.float32).sum()  # one update at a time would round to nothing
    assert_exact(run(*node_model("ScatterND", [data, indices, updates], reduction="add"))[0], expected)


@each_pipeline
def test_what_is_read_again_is_not_overwritten(passes):
    """The first value is also captured, carried twice and an output, and each trip's is also stacked."""
    x = np.float32([1, 2, 3])
    steps = [
        node("Reshape", "trip,one_by_one", "at"),
        node("Gather", "first,at", "picked"),
        node("Reshape", "picked,one", "update"),
        node("ScatterND", "a,at,update", "new_a", reduction="add"),
        node("ScatterND", "b,at,update", "new_b", reduction="mul"),
    ]
    body = graph(steps, "trip,go,a,b", "go,new_a,new_b,a")
    constants = {"trips": np.int64(3), "one": ints(1), "one_by_one": ints(1, 1)}
    nodes = [node("Neg", "x", "first"), node("Loop", "trips,,first,first", "sums,products,history", body=body)]
    for outputs in ["sums,products,history", "sums,products,history,first"]:
        results = run(model(nodes, {"x": x}, outputs, constants), [x], passes=passes)
        expected = [-2 * x, x * x, -np.float32([[1, 2, 3], [2, 2, 3], [2, 4, 3]]), -x]
        assert_exact(results, expected[: len(results)])


@each_pipeline
def test_a_loop_leaves_its_constants_and_captures_alone(passes):
    x = np.float32([1, 2])
    doubling = graph([node("Add", "negated,negated", "doubled")], "", "doubled")
    steps = [node("If", "go", "twice", then_branch=doubling, else_branch=doubling), node("Add", "a,twice", "b")]
    inner = node("Loop", "trips,,start", "sum", body=graph(steps, "i,go,a", "go,b"))
    nodes = [node("Neg", "x", "negated"), node("Loop", "trips,", "y", body=graph([inner], "j,on", "on,sum"))]
    [y] = run(model(nodes, {"x": x}, "y", {"trips": np.int64(3), "start": x}), [x], passes=passes)
    assert_exact(y, np.stack([-5 * x] * 3))


@each_pipeline
def test_a_loop_grows_a_sequence_in_place(passes):
    """A copy in each trip would move five billion items."""
    count = 100_000
    body = graph([node("SequenceInsert", "old,x", "new")], "trip,go,old", "go,new")
    nodes = [
        node("SequenceConstruct", "x", "first"),
        node("Loop", "trips,,first", "all", body=body),
        node("SequenceLength", "all", "after"),
        node("SequenceLength", "first", "before"),
    ]
    x = np.float32(1)
    results = run(model(nodes, {"x": x}, "before,after", {"trips": np.int64(count)}), [x], passes=passes)
    assert results == [1, count + 1]


# The nodes that make a body's condition "again" from "go", and whether that is sure to hold in every trip.
CONDITIONS = {
    "passed on": ([node("Identity", "go", "again")], True),
    "constant": ([node("Constant", [], "again", value=np.array(True))], True),
    "from outside": ([node("Less", "first,two", "again")], True),
    "from the counter": ([node("Less", "trip,two", "again")], False),
    "from a carried value": ([node("Less", "old,two", "again")], False),
    "from a branch": (
        [
            node(
                "If",
                "go",
                "again",
                then_branch=graph([node("Less", "trip,two", "a")], "", "a"),
                else_branch=graph([node("Identity", "go", "b")], "", "b"),
            )
        ],
        False,
    ),
}


def counting(condition, trips, cond="yes"):
    body = graph([*condition, node("Add", "old,one", "new")], "trip,go,old", "again,new")
    constants = {"trips": np.int64(trips), "yes": np.array(True), "one": np.int64(1), "two": np.int64(2)}
    inputs = {"first": np.int64(0)}
    return model([node("Loop", ["trips", cond, "first"], "y", body=body)], inputs, "y", constants), inputs


@each_pipeline
@pytest.mark.parametrize("name", CONDITIONS)
def test_too_many_trips_are_refused_at_once_unless_the_loop_may_end_sooner(name, passes):
    condition, steady = CONDITIONS[name]
    if not steady:
        assert run(*counting(condition, 2**40), passes=passes) == [3]
    with pytest.raises(TykeError, match="after 1, would pass the limit of 10000000 loop trips") as refusal:
        run(*counting(condition, 2**40, "yes" if steady else ""), passes=passes)
    assert refusal.value.code == Code.RUN_FAILED


def test_a_loop_may_use_every_trip_and_no_more():
    assert run(*counting(CONDITIONS["passed on"][0], 100), trips=100) == [100]
    with pytest.raises(TykeError, match="100 more trips, after 1, would pass the limit of 100"):
        run(*counting(CONDITIONS["passed on"][0], 101), trips=100)


def test_a_steady_condition_that_fails_ends_the_loop():
    assert run(*counting([node("Not", "go", "again")], 2**40)) == [1]


def test_a_random_condition_is_not_steady():
    draw = node("RandomUniform", [], "draw", shape=[1])
    condition = [draw, node("Constant", [], "most", value=np.float32([0.99])), node("Less", "draw,most", "again")]
    assert run(*counting(condition, 2**40))[0] >= 1


def test_too_long_a_scan_is_refused_at_once():
    x = np.zeros((2**30, 0), np.float32)
    scan = node("Scan", "x", "y", body=graph([node("Neg", "row", "item")], "row", "item"), num_scan_inputs=1)
    with pytest.raises(TykeError, match="after 0, would pass the limit"):
        run(model([scan], {"x": x}, "y"), [x])


@pytest.mark.parametrize(
    "equation",
    [
        "id,jd,je->ie",
        "je,id,jd->ie",
        "id,je,jd->ie",
        "bid,bjd,bje->bie",
        "id,jd,je,ke,kf->if",
        "id,jd,je,ke,kf,lf,lg,mg,m->i",
        "i,j,id,jd->",
    ],
)
def test_einsum_makes_no_large_intermediate_that_another_order_avoids(equation):
    """The labels from i on are long. A product of two of them would take 32 MB."""
    random = np.random.default_rng(0)
    shapes = [[2000 if label >= "i" else 2 for label in term] for term in equation.split("->")[0].split(",")]
    operands = [random.uniform(0, 1, shape) for shape in shapes]
    [y] = run(*node_model("Einsum", operands, equation=equation), memory=2**21)
    np.testing.assert_allclose(y, np.einsum(equation, *operands, optimize="greedy"), rtol=1e-10)


def test_a_compiled_model_fills_the_gaps_among_many_live_values(tmp_path):
    """Of 2 * count values, every other one ends early. New ones fill those gaps, but for one that is too large."""
    count, x = 500, np.zeros(16, np.float32)  # one unit of alignment
    first, second = [f"a{i}" for i in range(2 * count)], [f"b{i}" for i in range(count)]
    nodes = [node("Neg", [source], [name]) for source, name in zip(["x", *first], first, strict=False)]
    nodes += [node("Concat", first[::2], "large", axis=0)]
    nodes += [node("Neg", [source], [name]) for source, name in zip([first[-1], *second], second, strict=False)]
    nodes += [node("Concat", ["large", *first[1::2], *second], "y", axis=0)]
    onnx.save(model(nodes, {"x": x}, "y"), tmp_path / "model.onnx")
    tyke("compile", tmp_path / "model.onnx", "-o", tmp_path / "model.hpp", "--passes", "none")
    assert re.search(r"tensor_bytes = (\d+);", (tmp_path / "model.hpp").read_text())[1] == str(3 * count * x.nbytes)
