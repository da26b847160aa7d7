"""What the spec forbids is refused with its cause, functions are inlined, and large graphs load in linear time."""

import resource

import numpy as np
import onnx
import pytest
from onnx import helper

from harness import Code, TykeError, assert_exact, graph, model, node, run, tyke
from harness.files import optimize, refusal, run_file, save
from harness.folders import write_values

X = np.array([1, -2], np.float32)
INPUTS = {"x": X, "i": X.astype(np.int64), "b": np.array(True)}
NEGATED = graph([node("Neg", "x", "n")], {}, "n")


def twice(each):
    each.attribute.extend(list(each.attribute))
    return each


INVALID = {
    "cycle": ([node("Neg", "y", "t"), node("Neg", "t", "y")], "cycle"),
    "own input": ([node("Add", "x,y", "y")], "cycle"),
    "cycle through a subgraph": ([node("If", "b", "y", then_branch=graph([], {}, "y"), else_branch=NEGATED)], "cycle"),
    "two producers": ([node("Neg", "x", "y"), node("Relu", "x", "y")], "duplicate name: 'y'"),
    "an input is overwritten": ([node("Neg", "i", "x"), node("Neg", "x", "y")], "duplicate name: 'x'"),
    "undefined input": ([node("Neg", "ghost", "y")], "'ghost'"),
    "undefined output": ([], "'y'"),
    "undefined in a subgraph": (
        [node("If", "b", "y", then_branch=graph([], {}, "ghost"), else_branch=NEGATED)],
        "'ghost'",
    ),
    "too few inputs": ([node("Add", "x", "y")], "needs at least 2"),
    "too many inputs": ([node("Neg", "x,x", "y")], "takes at most 1"),
    "too many outputs": ([node("Neg", "x", "y,z")], "takes at most 1"),
    "omitted input": ([node("Add", ",x", "y")], "not optional"),
    "omitted variadic input": ([node("Concat", "x,", "y", axis=0)], "not optional"),
    "missing attribute": ([node("Concat", "x", "y")], "'axis' is missing"),
    "unknown attribute": ([node("Softmax", "x", "y", axes=0)], "the spec allows axis"),
    "mistyped attribute": ([node("Softmax", "x", "y", axis=0.0)], "must be int, not float"),
    "repeated attribute": ([twice(node("Softmax", "x", "y", axis=0))], "twice"),
    "no such type": ([node("Cast", "x", "y", to=999)], "no element type"),
    "forbidden type": ([node("Add", "b,b", "y")], "(Add, opset 21): 'b' (A) is bool, but the spec allows float, uint8"),
    "mixed types": ([node("Add", "x,i", "y")], "is int64, but another argument of type T is float"),
    "a sequence for a tensor": ([node("SequenceConstruct", "x", "s"), node("Neg", "s", "y")], "seq(float)"),
    "another type than declared": ([node("Neg", "i", "y")], "conflicts with int64"),
    "not yet in the opset": ([node("Swish", "x", "y")], "since opset 24"),
    "two constant values": ([node("Constant", "", "y", value_float=1.0, value_int=1)], "exactly one"),
    "branches differ": ([node("If", "b", "y", then_branch=graph([], {}, "i"), else_branch=NEGATED)], "must be"),
    "branch output count": ([node("If", "b", "y", then_branch=graph([], {}, "x,i"), else_branch=NEGATED)], "2 outputs"),
    "body input count": ([node("Loop", ",b,x", "y", body=graph([], "t,c", "c,x"))], "2 inputs, but must have 3"),
    "carried type changes": ([node("Loop", ",b,x", "y", body=graph([], "t,c,v", "c,t"))], "must be float"),
    "scan input count": ([node("Scan", "x", "y", body=graph([], "v", "v"), num_scan_inputs=2)], "num_scan_inputs"),
}


@pytest.mark.parametrize("name", INVALID)
def test_invalid(name, tmp_path):
    nodes, cause = INVALID[name]
    assert cause in refusal(model(nodes, INPUTS, {"y": "float"}, opset=21), tmp_path, Code.INVALID_MODEL)


def test_opsets(tmp_path):
    proto = model([node("Neg", "x", "y")], {"x": X}, "y", opset=99)
    assert "opset 99 is newer" in refusal(proto, tmp_path, Code.UNSUPPORTED)
    proto.opset_import[0].domain = "acme"
    assert "imports no opset" in refusal(proto, tmp_path, Code.INVALID_MODEL)
    proto.opset_import.add(domain="ai.onnx", version=13)
    tyke("check", save(proto, tmp_path))


def test_nodes_may_come_in_any_order(tmp_path):
    proto = model([node("Relu", "t", "y"), node("Neg", "x", "t")], {"x": X}, "y")
    assert run_file(save(proto, tmp_path), [X])[0].tolist() == [0, 2]


def field(number, content):
    """Protobuf's encoding of a nested message. Python's library does not build messages as deep as these."""
    length, size = b"", len(content)
    while size > 127:
        length, size = length + bytes([size % 128 + 128]), size // 128
    return bytes([number * 8 + 2]) + length + bytes([size]) + content


def nested_ifs(depth):
    """A serialised model. Messages that are joined merge, so each field that nests is appended to the others."""
    inner = graph([node("Neg", "x", "n")], {}, {"n": X}).SerializeToString()
    for level in range(depth):
        branch = onnx.AttributeProto(name="then_branch", type=onnx.AttributeProto.GRAPH).SerializeToString()
        choice = node("If", "b", f"y{level}", else_branch=NEGATED).SerializeToString()
        inner = field(1, choice + field(5, branch + field(6, inner)))
        inner += graph([], {}, {f"y{level}": X}).SerializeToString()
    return model([], {"x": X, "b": np.array(True)}, {}).SerializeToString() + field(7, inner)


@pytest.mark.parametrize("passes", ["all", "none"])
@pytest.mark.parametrize(("limit", "flags"), [(32, []), (10, ["--depth-limit", 10]), (256, ["--depth-limit", 256])])
def test_subgraphs_nest_as_deep_as_the_limit(limit, flags, passes, tmp_path):
    write_values(tmp_path / "test_data_set_0", "input", [X, np.array(True)])
    write_values(tmp_path / "test_data_set_0", "output", [-X])
    tyke("optimize", save(nested_ifs(limit), tmp_path), "-o", tmp_path / "saved.onnx", *flags)
    tyke("test", tmp_path, "--passes", passes, *flags)
    tyke("check", tmp_path / "saved.onnx", *flags)
    said = refusal(nested_ifs(limit + 1), tmp_path, Code.RUN_FAILED, "--passes", passes, *flags)
    assert f"deeper than {limit}, the nesting depth limit" in said


def test_nesting_that_would_overflow_the_stack(tmp_path):
    inner = b""
    for _ in range(20_000):
        inner = field(1, field(5, field(6, inner)))  # a graph's node's attribute's graph
    assert "nesting depth limit" in refusal(field(7, inner), tmp_path, Code.RUN_FAILED)


def function(name, nodes, inputs="a", outputs="r", opset=21, **defaults):
    imports = [helper.make_opsetid("", opset), helper.make_opsetid("local", 1)]
    protos = [helper.make_attribute(key, value) for key, value in defaults.items()]
    return helper.make_function("local", name, inputs.split(","), outputs.split(","), nodes, imports, [], protos)


def call(name, inputs="x", outputs="y", **attributes):
    return node(name, inputs, outputs, domain="local", **attributes)


def referring(each, name, reference):
    each.attribute.add(name=name, type=onnx.AttributeProto.FLOAT, ref_attr_name=reference)
    return each


def test_attribute_references_and_defaults(tmp_path):
    leaky = function("Leaky", [referring(node("LeakyRelu", "a", "r"), "alpha", "slope")], slope=0.5)
    outer = function("Outer", [referring(call("Leaky", "a", "r"), "slope", "given")])
    proto = model(
        [call("Outer", "x", "p", given=0.25), call("Outer", "x", "q")], {"x": X}, "p,q", None, 21, [leaky, outer]
    )
    assert [y[1] for y in run_file(save(proto, tmp_path), [X])] == [-0.5, -1]
    saved = optimize(proto, tmp_path, "--passes", "inline_functions")
    assert [each.op_type for each in saved.graph.node] == ["LeakyRelu"] * 2 and not saved.functions


def test_a_function_has_its_own_names(tmp_path):
    inner = graph([node("Add", "x,a", "y")], {}, "y")
    nodes = [node("Clip", "a,low", "x"), node("If", "c", "r", then_branch=inner, else_branch=inner)]
    functions = [function("F", nodes, "a,c,low", "r,a")]
    proto = model([node("Neg", "x", "a"), call("F", "a,b", "y,same")], INPUTS, "y,same", None, 21, functions)
    assert_exact(run_file(save(proto, tmp_path), list(INPUTS.values())), [-2 * X, -X])


def test_overloads(tmp_path):
    functions = [function("F", [node(op, "a", "r")]) for op in ("Neg", "Relu")]
    proto = model([call("F", "x", "p"), call("F", "x", "q")], {"x": X}, "p,q", None, 21, functions)
    assert "more than once" in refusal(proto, tmp_path, Code.INVALID_MODEL)
    proto.functions[1].overload = proto.graph.node[1].overload = "other"
    assert [y.tolist() for y in run_file(save(proto, tmp_path), [X])] == [[-1, 2], [1, 0]]


def test_recursion_is_refused(tmp_path):
    again = graph([call("F", "a", "s")], {}, "s")
    functions = [
        function("F", [call("G", "a", "r")]),
        function("G", [node("If", "a", "r", then_branch=again, else_branch=again)]),
    ]
    assert "recursive" in refusal(model([call("F")], {"x": X}, "y", None, 21, functions), tmp_path, Code.INVALID_MODEL)


def test_calls_nest_as_deep_as_the_limit(tmp_path):
    def nested_calls(depth):
        functions = [function(f"F{i}", [call(f"F{i + 1}", "a", "r")]) for i in range(1, depth)]
        functions.append(function(f"F{depth}", [node("Neg", "a", "r")]))
        return model([call("F1")], {"x": X}, "y", None, 21, functions)

    assert_exact(run_file(save(nested_calls(32), tmp_path), [X]), [-X])
    assert "nesting depth limit" in refusal(nested_calls(33), tmp_path, Code.RUN_FAILED)


def test_expansion_is_bounded(tmp_path):
    functions = [function(f"F{i}", [call(f"F{i + 1}", "a", "t"), call(f"F{i + 1}", "t", "r")]) for i in range(30)]
    functions.append(function("F30", [node("Neg", "a", "r")]))
    assert "inlining limit" in refusal(
        model([call("F0")], {"x": X}, "y", None, 21, functions), tmp_path, Code.RUN_FAILED
    )


def long_chain(count):
    """Listed backwards, with one constant that every fourth node reads, and work for the passes."""
    steps = [("MatMul", ["w"]), ("Add", ["x0"]), ("Relu", []), ("Identity", [])]
    nodes = [node(steps[i % 4][0], [f"x{i}", *steps[i % 4][1]], [f"x{i + 1}"]) for i in reversed(range(count))]
    return model(nodes, {"x0": X}, f"x{count}", {"w": np.eye(2, dtype=np.float32)})


def test_load_time_grows_in_step_with_the_model(tmp_path):
    def seconds(count):
        path = save(long_chain(count), tmp_path)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        tyke("check", path)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    assert seconds(100_000) < 25 * seconds(10_000)


def test_a_function_keeps_its_own_opset(tmp_path):
    x = np.zeros((1, 2, 2), np.float32)
    proto = model([call("F")], {"x": x}, "y", None, 21, [function("F", [node("Softmax", "a", "r")], opset=11)])
    path = save(proto, tmp_path)
    assert_exact(run_file(path, [x])[0], x + 0.25)
    assert "opset 21" in tyke("optimize", path, "-o", tmp_path / "out.onnx", exit_code=Code.INVALID_MODEL).stderr


def test_a_newer_opset_is_unsupported_unless_it_is_allowed():
    x, newer = np.float32([-1, 2]), onnx.defs.onnx_opset_version() + 1
    proto = model([node("Relu", "x", "y")], {"x": x}, "y", opset=newer)
    with pytest.raises(TykeError, match=f"{newer}.*allow.newer.opset") as refusal:
        run(proto, [x])
    assert refusal.value.code == Code.UNSUPPORTED
    assert run(proto, [x], allow_newer_opset=True)[0].tolist() == [0, 2]
