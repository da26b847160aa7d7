"""A failed run blames whoever can fix it, and shows the nodes and shapes that the model's file has."""

import numpy as np
import pytest

from harness import Code, TykeError, graph, model, node, run
from pass_cases import Net


def failure(net, output, **options):
    """Each node is named after its operator and position: "conv0"."""
    for position, each in enumerate(net.nodes):
        each.name = f"{each.op_type.lower()}{position}"
    with pytest.raises(TykeError) as caught:
        run(net.model(output), net.inputs, **options)
    return caught.value


def image(net, side, channels=8):
    return net.input(1, channels, (f"height{len(net.inputs)}", side), (f"width{len(net.inputs)}", side))


def conv(net, x, kernel=1, **attributes):
    return net.Conv(x, net.weights(8, 8, kernel, kernel), **attributes)


def test_an_open_extent_that_does_not_fit_is_the_callers_mistake():
    net = Net()
    x, unrelated = net.input(2, ("depth", 5)), net.input(("count", 3))
    error = failure(net, [net.MatMul(net.Neg(x), net.weights(4, 3)), net.Neg(unrelated)])
    assert error.code == Code.BAD_ARGUMENT
    assert error.message.startswith("the model cannot take input 'x0' as float[2, 5]: node 'matmul1' (MatMul")


def test_shapes_that_the_caller_cannot_change_are_the_models_fault():
    net = Net()
    fixed, unrelated = net.input(2, 5), net.input(("count", 3))
    assert failure(net, [net.MatMul(fixed, net.weights(4, 3)), net.Neg(unrelated)]).code == Code.INVALID_MODEL


def test_a_wrong_rank_is_the_callers_mistake_only_if_none_is_declared():
    net = Net()
    assert failure(net, net.Softmax(net.input(("batch", 2), 3), axis=2)).code == Code.INVALID_MODEL
    with pytest.raises(TykeError, match="cannot take input 'x' as float") as caught:
        run(model([node("Softmax", "x", "y", axis=2)], {"x": np.float32}, "y"), [np.ones((2, 3), np.float32)])
    assert caught.value.code == Code.BAD_ARGUMENT


def test_an_input_that_a_subgraph_captures_is_blamed():
    branch = graph([node("Add", "x,w", "sum")], {}, "sum", {"w": np.ones(4, np.float32)})
    choice = node("If", "c", "y", then_branch=branch, else_branch=branch)
    proto = model([choice], {"c": np.array(True), "x": np.float32}, "y")
    with pytest.raises(TykeError, match=r"^bad_argument: the model cannot take input 'x' as float\[3\]: .*\(Add"):
        run(proto, [np.array(True), np.ones(3, np.float32)])


@pytest.mark.parametrize("passes", ["none", "all"])
@pytest.mark.parametrize("join", ["Add", "Mul", "Concat", "Concat and Conv"])
def test_branches_of_a_convolutional_network_that_do_not_meet(join, passes):
    net = Net()
    x = image(net, 7)
    branches = conv(net, x, strides=[2, 2]), net.MaxPool(conv(net, x), kernel_shape=[2, 2], strides=[2, 2])
    y = net.Concat(*branches, axis=1) if "Concat" in join else getattr(net, join)(*branches)
    error = failure(net, net.Conv(y, net.weights(8, 16, 1, 1)) if "Conv" in join else y, passes=passes)
    assert error.code == Code.BAD_ARGUMENT and "input 'x0' as float[1, 8, 7, 7]" in error.message
    assert "[1, 8, 4, 4]" in error.message and "[1, 8, 3, 3]" in error.message
    assert f"'{join.split()[0].lower()}3'" in error.message or "'conv4'" in error.message
    assert ", 8]" not in error.message and "tyke" not in error.message


@pytest.mark.parametrize("named", [True, False])
def test_a_fused_and_lowered_convolution_is_named_as_in_the_file(named):
    net = Net()
    y = net.Relu(conv(net, net.Neg(image(net, 2)), kernel=5))
    if named:
        message = failure(net, y).message
    else:
        with pytest.raises(TykeError) as caught:
            run(net.model(y), net.inputs)
        message = caught.value.message
    assert ("node 'conv1' (Conv, opset 17)" if named else "node 1 (Conv, opset 17)") in message
    assert " on float[1, 8, 2, 2]: " in message


def test_a_fused_product_is_named_as_in_the_file():
    net = Net()
    y = net.Relu(net.Add(net.MatMul(net.input(2, ("depth", 5)), net.weights(4, 3)), net.weights(3)))
    assert "node 'matmul0' (MatMul, opset 17) to node 'relu2' (Relu, opset 17) on float[2, 5]: " in str(failure(net, y))
