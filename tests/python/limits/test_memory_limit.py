"""Small models that would fill the heap behind the memory limit's back: with text, sequences and copied weights."""

import numpy as np
import onnx
import pytest

from harness import Code, TykeError, assert_exact, graph, model, node, node_model, run
from harness.program import is_sanitized
from harness.server import capped_server

MANY, LIMIT = 100_000, 2**26
PAGE = np.array(["a" * 2**16], object)
WORD = np.array(["a" * 100], object)
ZEROS = np.zeros(MANY, np.int64)


@pytest.fixture(scope="module")
def server():
    """What the limit misses is then a failed allocation, whose message does not name the limit."""
    capped = capped_server(2**31)
    yield capped
    capped.stop()


def looping(body, carried, outputs, constants):
    """Runs the body MANY times. `carried` is made before the loop, as "first"."""
    count = len(carried)
    inner = graph(body, ["trip", "go", "old"][: 2 + count], ["go", *outputs])
    loop = node("Loop", ["trips", "", "first"][: 2 + count], "y", body=inner)
    return model([*carried, loop], {}, "y", constants | {"trips": np.int64(MANY)}), []


def fanning_out(source, op, constants, count=2000, more=(), opset=None, functions=(), **attributes):
    """`count` results of one value "x", all kept."""
    results = [f"y{i}" for i in range(count)]
    nodes = [node(op, ["x", *more], [name], **attributes) for name in results]
    return model([*source, *nodes], {}, results, constants, opset, functions), []


def packing_in_many_forms(count=200, channels=512):
    """Convolutions that share their weights, but each subtract other zero points as they pack them."""
    x = np.ones((1, channels, 1, 1), np.uint8)
    nodes = [node("ConvInteger", ["x", "w", "", f"z{i}"], [f"y{i}"]) for i in range(count)]
    constants = {"w": np.ones((channels, channels, 1, 1), np.uint8)} | {f"z{i}": np.uint8(i) for i in range(count)}
    return model(nodes, {"x": x}, [f"y{i}" for i in range(count)], constants), [x]


NO_STRINGS = [node("SequenceEmpty", [], "first", dtype=onnx.TensorProto.STRING)]
EMPTY_ITEMS = [node("SplitToSequence", "rows", "x")]

GREEDY = {
    "Expand": lambda: node_model("Expand", [PAGE, np.int64([MANY])]),
    "Tile": lambda: node_model("Tile", [PAGE, np.int64([MANY])]),
    "Pad": lambda: node_model("Pad", [PAGE, np.int64([0, MANY])], mode="edge"),
    "Gather": lambda: node_model("Gather", [PAGE, ZEROS]),
    "GatherElements": lambda: node_model("GatherElements", [PAGE, ZEROS]),
    "GatherND": lambda: node_model("GatherND", [PAGE, ZEROS[:, None]]),
    "OneHot": lambda: node_model("OneHot", [np.int64(0), np.int64(MANY), PAGE.repeat(2)]),
    "Where": lambda: node_model("Where", [ZEROS == 0, PAGE, PAGE]),
    "Resize": lambda: node_model("Resize", [PAGE, None, np.float32([MANY])]),
    "Upsample": lambda: node_model("Upsample", [PAGE, np.float32([MANY])], opset=9),
    "GridSample": lambda: node_model("GridSample", [PAGE[None, None], np.zeros((1, MANY, 1))], mode="nearest"),
    "ArrayFeatureExtractor": lambda: node_model("ArrayFeatureExtractor", [PAGE, ZEROS], domain="ai.onnx.ml"),
    "Concat": lambda: (model([node("Concat", ["x"] * MANY, "y", axis=0)], {"x": PAGE}, "y"), [PAGE]),
    "Cast": lambda: node_model("Cast", [np.full(10 * MANY, 1e-300)], to=onnx.TensorProto.STRING),
    "ConcatFromSequence": lambda: (
        model(
            [node("SequenceConstruct", ["x"] * MANY, "s"), node("ConcatFromSequence", "s", "y", axis=0)],
            {"x": PAGE},
            "y",
        ),
        [PAGE],
    ),
    "a loop's stack": lambda: looping([node("Identity", "page", "item")], [], ["item"], {"page": PAGE}),
    "a loop's sequence": lambda: looping(
        [node("StringConcat", "page,page", "item"), node("SequenceInsert", "old,item", "new")],
        NO_STRINGS,
        ["new"],
        {"page": PAGE},
    ),
    "items that outlive their sequence": lambda: looping(
        [
            node("SplitToSequence", "page", "parts"),
            node("SequenceAt", "parts,zero", "item"),
            node("SequenceInsert", "old,item", "new"),
        ],
        NO_STRINGS,
        ["new"],
        {"page": PAGE, "zero": np.int64(0)},
    ),
    "many texts": lambda: fanning_out([], "StringConcat", {"x": PAGE.repeat(16)}, more=["x"]),
    "many sequences": lambda: fanning_out(EMPTY_ITEMS, "SequenceErase", {"rows": np.ones((20_000, 0), np.float32)}),
    "packed filters": packing_in_many_forms,
    "LabelEncoder": lambda: node_model(
        "LabelEncoder", [ZEROS], domain="ai.onnx.ml", keys_int64s=[0], values_strings=[*PAGE]
    ),
}


@pytest.mark.parametrize("name", GREEDY)
def test_the_limit_sees(name, server):
    with pytest.raises(TykeError, match=f"memory limit of {LIMIT} bytes") as refusal:
        run(*GREEDY[name](), server=server, memory=LIMIT, passes="none", threads=2)
    assert refusal.value.code == Code.RUN_FAILED


def test_text_that_is_moved_once_is_not_counted_as_if_all_were_the_longest():
    words = np.array([["a" * 2**16] + ["b"] * 9999] * 2, object)
    assert_exact(run(*node_model("Transpose", [words]), memory=LIMIT)[0], words.T)


TABLE = np.array(["a" * 2**16] + ["b"] * 9999, object)
SHORT = np.ones(10_000, np.int64)  # picks of a short string
ML = {"domain": "ai.onnx.ml"}

FRUGAL = {
    "Gather": lambda: node_model("Gather", [TABLE, SHORT]),
    "GatherElements": lambda: node_model("GatherElements", [TABLE, SHORT]),
    "GatherND": lambda: node_model("GatherND", [TABLE, SHORT[:, None]]),
    "ArrayFeatureExtractor": lambda: node_model("ArrayFeatureExtractor", [TABLE, SHORT], **ML),
    "Where": lambda: node_model("Where", [SHORT == 0, PAGE, TABLE[1:2]]),
    "Pad": lambda: node_model("Pad", [TABLE[:2], np.int64([-1, 9999])], mode="edge"),
    "Slice": lambda: node_model(
        "Slice", [np.array(["b", "a" * 1000] * 2000, object), *np.int64([[0], [4000], [0], [2]])]
    ),
    "LabelEncoder": lambda: node_model("LabelEncoder", [SHORT], keys_int64s=[0, 1], values_strings=[*TABLE[:2]], **ML),
    "LinearClassifier": lambda: node_model(
        "LinearClassifier",
        [SHORT[:, None].astype(np.float32)],
        outputs=2,
        coefficients=[0.0, 1.0],
        intercepts=[0.0, 0.0],
        classlabels_strings=[*TABLE[:2]],
        **ML,
    ),
}


@pytest.mark.parametrize("name", FRUGAL)
def test_text_that_is_not_picked_does_not_count(name):
    picked = run(*FRUGAL[name](), memory=2**20)[0]
    assert picked.size >= 2000
    assert set(picked.flat) == {"b"}


def test_text_that_is_repeated_counts_as_often():
    assert_exact(run(*node_model("Tile", [TABLE, np.int64([3])]), memory=2**21)[0], np.tile(TABLE, 3))


def test_text_that_is_dropped_stops_counting():
    body = [node("StringConcat", "page,page", "item"), node("Size", "item", "size")]
    assert_exact(run(*looping(body, [], ["size"], {"page": PAGE}), memory=LIMIT)[0], ZEROS + 1)


def test_text_that_is_carried_counts_once():
    inner = graph([node("Identity", "text", "item")], "i,on,text", "on,text,item")
    body = [node("Loop", ["one", "", "old"], "new,stacked", body=inner)]
    carrying = looping(body, [node("Identity", "word", "first")], ["new"], {"word": WORD, "one": np.int64(1)})
    assert_exact(run(*carrying, memory=2**20)[0], WORD)


@pytest.mark.parametrize("element", [ZEROS[:1], PAGE], ids=["numbers", "text"])
def test_a_failed_allocation_is_a_failed_run(element, server):
    if element is PAGE and is_sanitized():
        pytest.skip("a sanitizer's operator new aborts where the standard one throws")
    count = np.int64([MANY if element is PAGE else 2**30])
    with pytest.raises(TykeError, match="out of memory") as refusal:
        run(*node_model("Tile", [element, count]), server=server, memory=2**40, threads=2)
    assert refusal.value.code == Code.RUN_FAILED


def test_inlining_counts_the_tensors_that_it_repeats(server):
    body = [node("Constant", [], "c", value=np.ones(2**18, np.float32)), node("Neg", "c", "y")]
    function = onnx.helper.make_function("local", "F", ["x"], ["y"], body, [onnx.helper.make_opsetid("", 21)])
    greedy = fanning_out([], "F", {"x": ZEROS[0]}, count=5000, opset=21, functions=[function], domain="local")
    with pytest.raises(TykeError, match="inlining limit"):
        run(*greedy, server=server)


def test_lowering_does_not_copy_a_constant_for_every_reader(server):
    channels, count = 2**16, 10_000
    nodes = [node("Conv", "x,w", "v0")] + [node("Max", [f"v{i}", "c"], [f"v{i + 1}"]) for i in range(count)]
    x, floor = np.ones((1, 1, 1, 1), np.float32), np.arange(channels, dtype=np.float32).reshape(-1, 1, 1)
    constants = {"w": np.ones((channels, 1, 1, 1), np.float32), "c": floor}
    [y] = run(model(nodes, {"x": x}, [f"v{count}"], constants), [x], server=server)
    assert_exact(y, np.maximum(floor, 1)[None])
