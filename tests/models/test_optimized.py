"""Real networks as `tyke optimize` saves them."""

import onnx
import pytest

from zoo import FLOAT_TOLERANCE, WORKLOADS
from zoo.running import onnxruntime_outputs, relative_error, tyke, tyke_outputs

pytestmark = pytest.mark.models


def optimized_nodes(name, folder):
    """Saves the network, checks that it is standard and gives the same results, and returns its nodes."""
    source, inputs, path = WORKLOADS[name].model(), WORKLOADS[name].inputs(), folder / "optimized.onnx"
    tyke("optimize", source, "-o", path)
    onnx.checker.check_model(path, full_check=True)
    expected = onnxruntime_outputs(source, inputs)
    assert relative_error(onnxruntime_outputs(path, inputs), expected) <= FLOAT_TOLERANCE
    assert relative_error(tyke_outputs(path, inputs), expected) <= FLOAT_TOLERANCE
    operators = [node.op_type.split("_")[0] for node in onnx.load(path).graph.node]
    path.unlink()
    return operators


@pytest.mark.parametrize(("name", "blocks"), [("minilm_16", 6), ("vit_base", 12), ("gpt2_step", 12)])
def test_each_attention_block_is_one_node(name, blocks, tmp_path):
    operators = optimized_nodes(name, tmp_path)
    assert operators.count("Attention") == blocks
    assert not {"Softmax", "Erf", "Tanh", "ReduceMean"} & set(operators)


@pytest.mark.parametrize("name", ["resnet50", "mobilenet_v2"])
def test_all_that_follows_a_convolution_is_inside_it(name, tmp_path):
    assert not {"BatchNormalization", "Relu", "Clip", "Add"} & set(optimized_nodes(name, tmp_path))
