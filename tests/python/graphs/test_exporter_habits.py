"""Files outside the spec that have one sensible meaning run, with a warning. `--strict` refuses them."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import exported_cases as exported
from harness import Code, TykeError, assert_close, assert_exact, graph, model, node, operators_of, run, run_node, tyke
from harness.cases import Cases, Test, declare, f32, i64, ramp
from harness.files import refusal, save
from harness.marks import needs

HABITS = Cases()
WARNINGS = {}
YES = np.array(True)


def habit(warning):
    def add(make):
        WARNINGS[make] = warning
        return HABITS.add(make)

    return add


habit("'auto_pad' is empty")(exported.maxpool_empty_auto_pad)
habit("'w' is stored twice")(exported.initializer_stored_twice)
habit("no opset of the domain 'ai.onnx.ml'")(exported.ml_domain_not_imported)
habit("value_info calls it float[1, 2]")(exported.stale_value_info_for_input)
habit("declares 'i' with shape [1]")(exported.loop_counter_declared_as_list)


@habit("'auto_pad' is empty")
def conv_empty_auto_pad():
    x, w = ramp(1, 4, 5, 5), ramp(8, 4, 3, 3)
    conv = node("Conv", "x,w", "y", pads=[1] * 4, auto_pad="")
    return Test(13, [conv], dict(x=x), dict(y=f32(exported.conv3x3(x, w))), dict(w=w), {"atol": 1e-3})


@habit("'words' is stored twice")
def strings_stored_twice_in_a_branch():
    words = np.array(["a", "bc"], object)
    branch = graph([node("Identity", "words", "out")], {}, dict(out=words), dict(words=words))
    branch.initializer.append(branch.initializer[0])
    return Test(13, [node("If", "c", "y", then_branch=branch, else_branch=branch)], dict(c=YES), dict(y=words))


@habit("no opset of the domain 'ai.onnx.ml'")
def old_ml_operator_not_imported():
    """Only version 1 of LabelEncoder has `classes_strings`."""
    encoder = node("LabelEncoder", "x", "y", domain="ai.onnx.ml", classes_strings=["a", "b"], default_int64=-1)
    return Test(13, [encoder], dict(x=np.array(["b", "z"], object)), dict(y=i64([1, -1])))


def relu_with_value_info(element, shape):
    x = ramp(3, 2)
    test = declare(Test(13, [node("Relu", "x", "y")], dict(x=x), dict(y=np.maximum(x, 0))), x=["n", 2], y=None)
    test.model.graph.value_info.append(helper.make_tensor_value_info("x", element, shape))
    return test


@habit("value_info calls it float[1, 2]")
def value_info_fixes_an_open_batch():
    return relu_with_value_info(TensorProto.FLOAT, [1, 2])


@habit("value_info calls it float16")
def value_info_has_an_old_type():
    return relu_with_value_info(TensorProto.FLOAT16, None)


@habit("declares 'go' with shape [1]")
def loop_condition_declared_as_list():
    """The condition is a list on every trip, whether the node passes a scalar, the body gives one, or there is none."""
    nodes = [node("Less", "i,two", "again"), node("Identity", "go", "seen")]
    body = graph(nodes, dict(i=i64(0), go=YES[None]), dict(again=YES, seen=YES[None]), dict(two=i64(2)))
    loops = [node("Loop", "n,yes", "y", body=body), node("Loop", "n,", "z", body=body)]
    return Test(13, loops, dict(n=i64(4), yes=YES), dict(y=np.ones((3, 1), bool), z=np.ones((4, 1), bool)))


@habit("lists initializers as inputs")
def branch_lists_its_constants():
    x = f32([1, 2])
    branch = graph([node("Add", "x,k", "out")], dict(k=x), dict(out=x), dict(k=10 * x))
    return Test(13, [node("If", "c", "y", then_branch=branch, else_branch=branch)], dict(c=YES, x=x), dict(y=11 * x))


@habit("lists initializers as inputs")
def scan_body_lists_its_constants_first():
    x, k = ramp(3, 2), f32([10, 20])
    body = graph([node("Add", "row,k", "out")], dict(k=k, row=k), dict(out=k), dict(k=k))
    return Test(13, [node("Scan", "x", "y", body=body, num_scan_inputs=1)], dict(x=x), dict(y=x + k))


@habit("[0, 7]")
def concat_declared_empty_part():
    x, none = ramp(2, 4), np.zeros((0, 7), np.float32)
    return Test(13, [node("Concat", "none,x", "y", axis=0)], dict(none=none, x=x), dict(y=x))


@habit("[0]")
def concat_empty_list_constant():
    """`torch.cat` of `torch.tensor([])` and tensors of any rank."""
    x = ramp(2, 3)
    nodes = [node("Constant", "", "none", value=f32([])), node("Concat", "none,x,x", "y", axis=1)]
    return Test(13, nodes, dict(x=x), dict(y=np.hstack([x, x])))


@pytest.mark.parametrize("make", HABITS.parameters())
def test_habit(make, tmp_path):
    test = make()
    for passes in ("on", "off"):
        assert_close(run(test.model, test.inputs, passes=passes), test.outputs, **test.tolerance)
    said = tyke("check", save(test.model, tmp_path)).stdout
    assert any("note:" in line and WARNINGS[make] in line for line in said.splitlines()), said
    assert WARNINGS[make] in refusal(test.model, tmp_path, Code.INVALID_MODEL, "--strict")

    tyke("optimize", tmp_path / "model.onnx", "-o", tmp_path / "saved.onnx")
    assert_close(run(onnx.load(tmp_path / "saved.onnx"), test.inputs), test.outputs, **test.tolerance)


@needs(*operators_of(exported.ir3_loop_body_lists_its_constants().model))
def test_ir3_may_list_constants(tmp_path):
    path = save(exported.ir3_loop_body_lists_its_constants().model, tmp_path)
    assert "lists initializers as inputs" in tyke("check", path).stdout
    tyke("check", "--strict", path)


@needs("Loop", "Identity", "Add")
def test_a_passed_value_overrides_a_subgraphs_initializer():
    x = f32([1, 2])
    nodes = [node("Identity", "go", "again"), node("Add", "state,step", "next")]
    body = graph(nodes, "i,go,state,step", "again,next", dict(state=100 * x, step=x))
    assert_exact(run(model([node("Loop", "n,,x", "y", body=body)], dict(n=i64(2), x=x), "y"), [i64(2), x]), [3 * x])


@needs("Relu")
def test_value_info_that_repeats_an_input_is_no_fault(tmp_path):
    tyke("check", "--strict", save(relu_with_value_info(TensorProto.FLOAT, ["batch", 2]).model, tmp_path))


@needs("Relu", "Neg", "Shape")
def test_stale_shapes_of_other_values_have_no_effect():
    x = ramp(3, 2)
    nodes = [node("Neg", "x", "t"), node("Relu", "t", "y"), node("Shape", "t", "s")]
    proto = model(nodes, {"x": "float"}, {"y": "float", "s": "int64"})
    proto.graph.value_info.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 2]) for name in "ty")
    assert_exact(run(proto, [x]), [np.maximum(-x, 0), i64([3, 2])])


@pytest.mark.parametrize("other", [f32([0, 2]), f32([-0.0, 1]), f32([[0, 1]]), f32([0, 1]).view(np.int32)], ids=str)
def test_different_initializers_of_one_name(other, tmp_path):
    proto = model([], {}, "w", {"w": f32([0, 1])})
    proto.graph.initializer.append(numpy_helper.from_array(other, "w"))
    assert "two different initializers 'w'" in refusal(proto, tmp_path, Code.INVALID_MODEL)


def join(op, shapes, axis):
    """Returns the parts, and what the operator makes of them."""
    parts = [ramp(*shape) + i for i, shape in enumerate(shapes)]
    return parts, run_node(op, parts if op == "Concat" else [parts], axis=axis)[0]


JOINING = [pytest.param(op, marks=needs(op)) for op in ("Concat", "ConcatFromSequence")]


@pytest.mark.parametrize("op", JOINING)
@pytest.mark.parametrize(
    ("shapes", "axis"),
    [
        ([(2, 4), (0, 0)], 0),
        ([(2, 4), (0, 9), (1, 4)], 0),
        ([(5, 0), (2, 3), (0, 0), (2, 1)], -1),
        ([(0,), (2, 3, 2), (2, 1, 2), (0,)], 1),
        ([(2, 0, 7), (2, 3, 2), (1, 0, 5), (2, 1, 2)], 1),
    ],
)
def test_empty_parts_are_left_out(op, shapes, axis):
    parts, y = join(op, shapes, axis)
    assert_exact(y, np.concatenate([part for part in parts if part.size], axis))


@pytest.mark.parametrize("op", JOINING)
def test_joining_only_empty_parts(op):
    assert join(op, [(0,), (0, 4), (0, 5)], 0)[1].shape == (0, 4)
    assert join(op, [(2, 0), (0, 4), (3, 0)], 0)[1].shape == (5, 0)


@pytest.mark.parametrize("op", JOINING)
@pytest.mark.parametrize("shapes", [[(3, 0), (2, 4)], [(2, 4), (3, 0)], [(0, 0, 0), (2, 4)]])
def test_an_empty_part_with_no_one_meaning_is_refused(op, shapes):
    with pytest.raises(TykeError, match="cannot join"):
        join(op, shapes, 0)


@needs("Concat", "Shape")
@pytest.mark.parametrize("order", ["none,some", "some,none"])
@pytest.mark.parametrize("declared", [[None, None], [None, 7], [0, 7]], ids=str)
def test_passes_take_no_extent_from_an_empty_part(order, declared):
    inputs = dict(none=np.zeros((0, 7), np.float32), some=ramp(2, 4))
    nodes = [node("Concat", order, "y", axis=0), node("Shape", "y", "width", start=1)]
    test = declare(Test(15, nodes, inputs, dict(width=i64([4]))), none=declared, some=[None, None])
    assert_exact(run(test.model, test.inputs), test.outputs)


@needs("Concat", "Conv", "Transpose")
@pytest.mark.parametrize("shape", [(0,), (1, 0, 2, 2)])
@pytest.mark.parametrize("constant", [True, False])
def test_an_empty_part_between_convolutions(shape, constant):
    inputs, constants = dict(x=ramp(1, 16, 6, 6)), dict(w=ramp(16, 16, 1, 1))
    (constants if constant else inputs)["none"] = np.zeros(shape, np.float32)
    nodes = [node("Conv", "x,w", "a"), node("Concat", "none,a", "b", axis=1), node("Conv", "b,w", "y")]
    w = constants["w"][:, :, 0, 0]
    test = Test(13, nodes, inputs, dict(y=np.einsum("mc,nchw->nmhw", w @ w, inputs["x"])), constants)
    assert_close(run(test.model, test.inputs), test.outputs)
