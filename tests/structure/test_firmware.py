"""Compiled models on Cortex-M processors, under qemu."""

import numpy as np
import onnx
import pytest

from compiling import succeed
from firmware import CPUS, MLPERF_TINY, measure
from harness import model, node
from odd_networks import odd_convolutions, output_step, quantized
from zoo import WORKLOADS
from zoo.running import exact_onnxruntime_outputs

pytestmark = pytest.mark.firmware


def on_board(folder, source, x, cpu="m4f", flags=("-O2",)):
    """The measures, and ONNX Runtime's output."""
    onnx.save(source, path := folder / "model.onnx")
    [expected] = exact_onnxruntime_outputs(path, {"x": x})
    return measure(path, x, expected, folder, [*flags, *CPUS[cpu]]), expected


def symbols(folder):
    return succeed("arm-none-eabi-nm", folder / "firmware.elf")


@pytest.mark.parametrize("name", MLPERF_TINY)
def test_mlperf_tiny_agrees_within_a_step(tmp_path, name):
    source = onnx.load(WORKLOADS[name].model())
    found, expected = on_board(tmp_path, source, WORKLOADS[name].inputs()["x"])
    np.testing.assert_allclose(found.output, expected, rtol=0, atol=1.01 * output_step(source))
    assert found.stack < 1000
    assert not any(word in symbols(tmp_path) for word in ["malloc", "__cxa", "_GLOBAL__sub_I", "__aeabi_d"])
    if name == "keyword_spotting_qdq":
        assert found.flash <= 55_000
        assert found.static_ram + found.stack <= 20_000
        assert found.instructions <= 9_000_000


@pytest.mark.parametrize(("seed", "cpu"), [(0, "m4f"), (1, "m4f"), (2, "m4"), (3, "m0")])
def test_odd_sizes_in_bytes(tmp_path, seed, cpu):
    source, [x] = odd_convolutions(seed)
    source, step = quantized(source, [x], tmp_path, signed=seed != 1)
    found, expected = on_board(tmp_path, source, x, cpu, ["-Os", "-DNDEBUG"] if seed == 1 else ["-O2"])
    np.testing.assert_allclose(found.output, expected, rtol=0, atol=1.01 * step)


def test_odd_sizes_in_float(tmp_path):
    source, [x] = odd_convolutions(0)
    found, expected = on_board(tmp_path, source, x)
    np.testing.assert_allclose(found.output, expected, rtol=0, atol=1e-5)


def test_operators_without_a_loop_of_their_own(tmp_path):
    x = np.random.default_rng(0).standard_normal((3, 7), np.float32)
    nodes = [node("CumSum", "x,axis", "a"), node("Elu", "a", "b"), node("LayerNormalization", "b,scale", "y")]
    source = model(nodes, {"x": x}, {"y": x}, {"axis": np.array(1), "scale": x[0]}, opset=17)
    source.ir_version = 8
    found, expected = on_board(tmp_path, source, x)
    np.testing.assert_allclose(found.output, expected, rtol=0, atol=1e-5)
    assert "malloc" not in symbols(tmp_path)
