"""Each pass rewrites what it should and nothing else, and what it saves is standard ONNX with the same results."""

import re

import numpy as np
import onnx
import pytest

from harness import assert_close, run_onnxruntime, tyke
from harness.files import optimize, run_file, save
from pass_cases import ACTIVATIONS, CASES, Net, batch_norm, conv, extent, normalized


def operators(graph):
    """Sorted, with those of subgraphs, and without the number that a saved fused operator gets."""
    inner = [op for each in graph.node for attribute in each.attribute for op in operators(attribute.g)]
    return sorted([re.sub(r"_\d+$", "", each.op_type) for each in graph.node] + inner)


def build(name):
    builder, left, settings = CASES[name]
    net = Net(**settings)
    return net.model(builder(net)), list(net.inputs.values()), sorted(left.split())


def assert_same(actual, expected):
    tolerance = 2e-2 if expected[0].dtype == np.float16 else 2e-5
    assert_close(actual, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", CASES)
def test_rewrite(name, tmp_path):
    proto, inputs, left = build(name)
    expected = run_file(save(proto, tmp_path), inputs, "--passes", "none")
    for declared, value in zip(proto.graph.output, expected, strict=True):  # the checker asks for ranks
        element = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
        declared.type.CopyFrom(onnx.helper.make_tensor_type_proto(element, [None] * value.ndim))
    saved = optimize(proto, tmp_path)
    assert operators(saved.graph) == left
    assert_same(run_file(tmp_path / "model.onnx", inputs), expected)

    onnx.checker.check_model(saved, full_check=True)
    assert_same(run_onnxruntime(saved, inputs), expected)
    assert_same(run_file(tmp_path / "optimized.onnx", inputs), expected)
    assert operators(optimize(saved, tmp_path / "again").graph) == left


SWITCHES = {
    "fold_constants": "constants_fold",
    "remove_no_ops": "no_ops_go",
    "merge_duplicates": "only_equal_nodes_merge",
    "fold_shapes": "a_reshape_to_its_own_extents",
    "fuse_gelu": "gelu-torch",
    "fuse_layer_norm": "layer_norm-11",
    "fuse_rms_norm": "rms_norm-divide",
    "fuse_attention": "attention_with_one_head",
    "fold_batch_norm": "batch_norm_folds-True",
    "fuse_conv": "a_residual_larger_than_the_convolution",
    "fold_transposes": "transposes_fold",
    "fuse_matmul": "matmul_epilogue-relu",
    "remove_dead_code": "dead_code_goes",
}


@pytest.mark.parametrize("name", SWITCHES)
def test_a_pass_is_switched_on_its_own(name, tmp_path):
    proto, _, left = build(SWITCHES[name])
    assert operators(optimize(proto, tmp_path, "--passes", name).graph) == left
    assert operators(optimize(proto, tmp_path, "--passes", f"no_{name}").graph) != left
    assert operators(optimize(proto, tmp_path, "--passes", "none").graph) == operators(proto.graph)


def test_an_initializer_that_is_an_input_is_not_folded(tmp_path):
    net = Net()
    x = net.input(2)
    net.constants[x] = np.ones(2, np.float32)
    path = save(net.model(net.Neg(x)), tmp_path)
    np.save(tmp_path / "x.npy", np.array([3, 4], np.float32))
    assert "= -1, -1" in tyke("run", path).stdout
    assert "= -3, -4" in tyke("run", path, "--input", f"{x}={tmp_path}/x.npy").stdout


def test_tied_weights_are_not_doubled(tmp_path):
    net = Net()
    table = net.constant(net.weights(200, 32))
    net.inputs["ids"], net.axes["ids"] = np.array([3, 7]), (2,)
    saved = optimize(net.model(net.MatMul(net.Gather(table, "ids"), net.Transpose(table))), tmp_path)
    assert len(saved.graph.initializer) == 1


def test_a_wrong_declared_shape_does_not_mislead(tmp_path):
    net = Net()
    y = net.Neg(net.input(("n", 3)))
    proto = net.model(net.Shape(y))
    proto.graph.value_info.append(onnx.helper.make_tensor_value_info(y, 1, [7]))
    assert run_file(save(proto, tmp_path), list(net.inputs.values()))[0].tolist() == [3]


def test_optimize_reports_and_draws(tmp_path):
    proto, _, _ = build("passes_reach_into_subgraphs")
    proto.graph.node[0].name = 'a"];\x1b[2J\\'
    done = tyke("optimize", save(proto, tmp_path), "-o", tmp_path / "out.onnx", "--dot", tmp_path / "out.dot")
    assert re.search(r"tyke.FusedMatMul +0 -> 1", done.stdout) and re.search(r"fuse_matmul +1", done.stdout)
    drawing = (tmp_path / "out.dot").read_text()
    assert "FusedMatMul (tyke)" in drawing and "subgraph cluster" in drawing
    assert r'a\"];\\x1b[2J\\"' in drawing


def random_step(net, x, earlier):
    """Every value has the shape [batch, 4, 4, 4], so that any axis can be mistaken for another."""
    random = net.random

    def pick(options):
        return options[random.integers(len(options))]

    def operand():
        shape = pick([(), (1,), (4,), (4, 1), (4, 1, 1), (1, 4, 1, 1), (4, 4)])
        return pick([pick(earlier), 1.0, net.weights(*shape, low=0.3), net.weights(*shape, low=0.3)])

    def attention():
        keys = net.Transpose(pick(earlier), perm=pick([[0, 1, 3, 2], [0, 2, 3, 1]]))
        scores = pick([net.Add, net.Mul])(net.MatMul(x, keys), operand())
        return net.MatMul(net.Softmax(scores, axis=pick([-1, -1, 2])), pick(earlier))

    def regroup():
        inner = net.Reshape(x, pick([[-1, 4, 4], [0, 16, 4], [0, -1], [-1, 4]]))
        inner = net.MatMul(inner, net.weights(4, 4)) if net.constants[net.nodes[-1].input[1]][-1] == 4 else inner
        return net.Reshape(inner, net.Concat(extent(net, pick(earlier), 0), [4, -1, 4], axis=0))

    steps = [
        lambda: conv(net, x, bias=pick([True, False])),
        lambda: batch_norm(net, x),
        lambda: pick([net.Add, net.Mul, net.Sub])(*pick([[x, operand()], [operand(), x]])),
        lambda: net.Div(x, net.weights(*pick([(), (4, 1, 1)]), low=0.5)),
        lambda: net.MatMul(x, pick([net.weights(4, 4), pick(earlier)])),
        lambda: net.Transpose(x, perm=[0, *(1 + random.permutation(3)).tolist()]),
        lambda: pick(list(ACTIVATIONS.values()))(net, x),
        lambda: normalized(net, x, pick([[-1], [2, 3], [1]]), centred=pick([True, False])),
        lambda: pick([net.Identity, net.Dropout])(x),
        attention,
        regroup,
    ]
    return pick(steps)()


@pytest.mark.parametrize("seed", range(100))
def test_random_models_give_the_same_with_passes_on_and_off(seed, tmp_path):
    net = Net(seed=seed)
    values = [net.input(("batch", 2), 4, 4, 4)]
    for _ in range(10):
        values.append(random_step(net, values[-1], values))
    path = save(net.model(list({values[-1]: 0, values[1 + seed % 10]: 0})), tmp_path)
    inputs = list(net.inputs.values())
    for actual, expected in zip(run_file(path, inputs), run_file(path, inputs, "--passes", "none"), strict=True):
        assert_close(actual, expected, rtol=0, atol=2e-4 * np.abs(expected).max())
