"""With only the kernels that `tyke select` lists, a session makes the same program as with all of them.

The server hides the other kernels from its session, so that no build has to be compiled.
"""

import re

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from compare import SUITES
from harness import TykeError, assert_exact, model, node, run, tyke
from harness.files import save
from pass_cases import CASES, Net, batch_norm, conv
from random_graphs import draw
from zoo import WORKLOADS

STEP = np.array(0.02, np.float32)


def codes(net, *shape):
    return net.random.integers(-127, 128, shape).astype(np.int8)


def requantized(net, x):
    zero = np.array(128, np.uint8)
    return net.DequantizeLinear(net.QuantizeLinear(x, STEP, zero), STEP, zero)


def dynamically_quantized(net):
    net.nodes.append(node("DynamicQuantizeLinear", [net.input(4, 32)], "q,scale,zero"))
    sums = net.MatMulInteger("q", codes(net, 32, 16), "zero")
    return net.Mul(net.Cast(sums, to=TensorProto.FLOAT), net.Mul("scale", STEP))


def quantized_product(net):
    return net.MatMul(requantized(net, net.input(4, 32)), net.DequantizeLinear(codes(net, 32, 16), STEP))


def quantized_weights(net):
    return net.MatMul(net.input(4, 32), net.DequantizeLinear(codes(net, 32, 16), STEP))


def tied_narrow_embedding(net):
    table = net.Cast(net.weights(50, 16).astype(np.float16), to=TensorProto.FLOAT)
    net.inputs["tokens"], net.axes["tokens"] = np.array([3, 4]), (2,)
    return net.MatMul(net.Gather(table, "tokens"), net.Transpose(table))


def residual_block(net):
    x = net.input(1, 8, 6, 6)
    y = net.Relu(net.Add(batch_norm(net, net.Conv(x, net.weights(8, 8, 1, 1)), 8), x))
    return net.MaxPool(y, kernel_shape=[2, 2])


def quantized_convolution(net):
    weights = net.DequantizeLinear(codes(net, 8, 8, 3, 3), STEP)
    return requantized(net, net.Relu(net.Conv(requantized(net, net.input(1, 8, 6, 6)), weights)))


def small_convolution(net):
    return batch_norm(net, conv(net))


MODELS = {name: (build, settings) for name, (build, _, settings) in CASES.items() if "random" not in name}
for each in (dynamically_quantized, quantized_product, quantized_weights, tied_narrow_embedding, quantized_convolution):
    MODELS[each.__name__] = (each, {})
for each in (residual_block, small_convolution):
    MODELS |= {f"{each.__name__}-{dtype}": (each, {"dtype": np.dtype(dtype)}) for dtype in ("float32", "float16")}


def selected_kernels(proto, folder):
    tyke("select", save(proto, folder), "-o", folder / "kernels.hpp")
    uses = re.findall(r"^  use\((.*)\)", (folder / "kernels.hpp").read_text(), re.M)
    return ",".join(use.replace(", ", ":") for use in uses)


def check_selected(proto, inputs, folder):
    *results, program = run(proto, inputs, program=True, kernels=selected_kernels(proto, folder))
    *full_results, full_program = run(proto, inputs, program=True)
    assert program.item() == full_program.item()
    assert_exact(results, full_results)


@pytest.mark.parametrize("name", MODELS)
def test_the_program_and_its_results_are_the_same(name, tmp_path):
    build, settings = MODELS[name]
    net = Net(**settings)
    check_selected(net.model(build(net)), net.inputs, tmp_path)


@pytest.mark.parametrize("seed", range(200))
def test_so_for_random_graphs(seed, tmp_path):
    sample = draw(seed)
    check_selected(sample.model, sample.inputs, tmp_path)


@pytest.mark.models
@pytest.mark.parametrize("name", [name for name in SUITES["quantized"].split() if "smollm2" not in name])
def test_so_for_quantised_networks(name, tmp_path):
    check_selected(onnx.load(WORKLOADS[name].model()), WORKLOADS[name].inputs(), tmp_path)


def test_a_product_of_dequantised_operands_keeps_its_integer_kernel(tmp_path):
    net = Net()
    proto = net.model(quantized_product(net))
    *_, program = run(proto, net.inputs, program=True, kernels=selected_kernels(proto, tmp_path))
    assert "tyke_ScaledMatMulInteger" in program.item()


def test_the_server_hides_what_is_not_selected():
    x = np.ones(2, np.float32)
    for kernels in ("Add:float", "Neg:int32"):
        with pytest.raises(TykeError, match="not_built"):
            run(model([node("Neg", "x", "y")], {"x": x}, "y"), [x], kernels=kernels)
