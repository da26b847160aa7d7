"""`tyke convert` from any float type, to integers, and within a bound."""

import itertools
import json
import os
import pty
import subprocess

import numpy as np
import onnx
import pytest
from onnx import TensorProto

from harness import Code, build_folder, run, run_onnxruntime, tyke
from zoo.builder import Builder

RANDOM = np.random.default_rng(0)
FLOATS = {"float": 1, "float16": 10, "double": 11, "bfloat16": 16}


def network():
    """With a tied weight, a residual sum, a product of two computed values and a branch."""
    rng, g = np.random.default_rng(1), Builder("network")
    x = g("Relu", g("Conv", g.input("x", ["n", 3, 8, 8]), rng.normal(0, 0.2, (32, 3, 3, 3)), rng.normal(0, 0.1, 32)))
    y = g("BatchNormalization", g("Conv", x, rng.normal(0, 0.2, (32, 32, 1, 1))), *rng.uniform(0.5, 1, (4, 32)))
    x = g("MaxPool", g("Clip", g("Add", x, y), 0.0, 6.0), kernel_shape=[2, 2], strides=[2, 2])
    x = g("ConvTranspose", x, rng.normal(0, 0.2, (32, 4, 2, 2)), rng.normal(0, 0.1, 8), group=2)
    x = g("Reshape", x, [0, 8, 16])
    tied = g.constant(rng.normal(0, 0.2, (16, 16)))
    x = g("MatMul", g("MatMul", x, tied), g("Transpose", g("MatMul", g("Tanh", x), tied), perm=[0, 2, 1]))
    g.output(g("Gemm", g("Flatten", x), rng.normal(0, 0.1, (10, 64)), rng.normal(0, 0.1, 10), transB=1), "y", ["n", 10])
    return g.model


@pytest.fixture
def folder(tmp_path):
    onnx.save(network(), tmp_path / "float.onnx")
    (tmp_path / "samples").mkdir()
    for number in range(8):
        np.save(tmp_path / f"samples/{number}.npy", RANDOM.standard_normal((4, 3, 8, 8), np.float32))
    return tmp_path


def convert(folder, to, *flags, source="float.onnx", result="new.onnx"):
    done = tyke("convert", source, "--to", to, "-o", result, *flags, cwd=folder)
    onnx.checker.check_model(folder / result, full_check=True)
    return onnx.load(folder / result), done.stdout


def error_of(folder, result="new.onnx"):
    done = tyke("compare", "float.onnx", result, "--samples", "samples", "--json", cwd=folder)
    return json.loads(done.stdout)["outputs"][0]["error"]


def weight_types(proto):
    return {each.data_type for each in proto.graph.initializer if len(each.dims) > 1}


def boundary_types(proto):
    return {each.type.tensor_type.elem_type for each in [*proto.graph.input, *proto.graph.output]}


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(FLOATS, 2)))
def test_any_float_type_converts_to_any_other(folder, first, second):
    convert(folder, first, result="first.onnx")
    converted, _ = convert(folder, second, source="first.onnx")
    assert weight_types(converted) == boundary_types(converted) == {FLOATS[second]}
    assert error_of(folder) < (0.05 if "bfloat16" in (first, second) else 0.005)
    converted, _ = convert(folder, second, "--keep-io-types", source="first.onnx")
    assert (weight_types(converted), boundary_types(converted)) == ({FLOATS[second]}, {FLOATS[first]})


def test_fp8_weights_convert_back(folder):
    convert(folder, "float8e4m3fn", result="first.onnx")
    converted, _ = convert(folder, "float", source="first.onnx")
    assert weight_types(converted) == {TensorProto.FLOAT}
    assert error_of(folder) == pytest.approx(error_of(folder, "first.onnx"), rel=1e-3)


@pytest.mark.parametrize(
    ("to", "flags", "types", "bound"),
    [
        ("int8", ["--weights-only"], {TensorProto.INT8}, 0.03),
        ("int8", [], {TensorProto.INT8}, 0.1),
        ("int8", ["--reduce-range"], {TensorProto.INT8}, 0.1),
        ("int4", ["--block-size", 16], {TensorProto.INT4, TensorProto.INT8, TensorProto.FLOAT}, 0.4),
    ],
)
def test_integer_targets_run_in_both_runtimes(folder, to, flags, types, bound):
    converted, report = convert(folder, to, "--samples", "samples", *flags)
    assert weight_types(converted) == types
    assert f"y: error {error_of(folder):.3g} of the largest" in report
    assert 1e-4 < error_of(folder) < bound
    is_static = to == "int8" and "--weights-only" not in flags
    assert ("QuantizeLinear" in {each.op_type for each in converted.graph.node}) == is_static
    x = np.load(folder / "samples/0.npy")
    [ours], [theirs] = run(converted, [x]), run_onnxruntime(converted, [x])
    np.testing.assert_allclose(ours, theirs, atol=0.03 * np.abs(theirs).max())


def test_a_static_model_runs_on_integer_kernels(folder):
    convert(folder, "int8", "--samples", "samples")
    profile = json.loads(tyke("bench", "new.onnx", "--runs", 1, "--profile", "--json", cwd=folder).stdout)
    assert not {"Conv", "tyke.ChannelsLastConv", "tyke.FusedConv"} & {each["op"] for each in profile["operators"]}


@pytest.mark.parametrize("to", ["bfloat16", "float8e4m3fn", "int8"])
@pytest.mark.parametrize("saved", [None, "Conv_0\nGemm", '\ufeff"Conv_0";Gemm;\r\n;;\r\n'], ids=range(3))
def test_keep_leaves_nodes_and_operators_in_float(folder, to, saved):
    (folder / "keep.txt").write_bytes((saved or "").encode())
    converted, _ = convert(folder, to, "--keep", "@keep.txt" if saved else "Conv_0, Gemm", "--samples", "samples")
    wide = {tuple(each.dims) for each in converted.graph.initializer if each.data_type == 1 and len(each.dims) > 1}
    assert wide == {(32, 3, 3, 3), (10, 64)}


def sensitive_network():
    """Two of its nodes add and take away a number beside which bfloat16 loses the signal."""
    rng, g = np.random.default_rng(2), Builder("sensitive")
    x = g("Flatten", g.input("x", ["n", 3, 8, 8]))
    for layer in range(6):
        x = g("Tanh", g("MatMul", x, rng.normal(0, 0.05, (192, 192))))
        x = g("Sub", g("Add", g("Cos", x), 300.0), 300.0) if layer == 3 else x
    g.output(x, "y", ["n", 192])
    return g.model


def test_max_error_finds_what_to_keep(folder):
    onnx.save(sensitive_network(), folder / "float.onnx")
    plain = ["--samples", "samples", "--passes", "none"]
    converted, report = convert(folder, "bfloat16", *plain, "--max-error", 0.05)
    assert weight_types(converted) == {TensorProto.BFLOAT16}
    assert "Add_" in report and "Sub_" in report
    tyke("compare", "float.onnx", "new.onnx", *plain, "--max-error", 0.05, cwd=folder)


@pytest.mark.parametrize(
    ("flags", "exit_code", "cause"),
    [
        (["--samples", "samples", "--max-error", "1e-6"], 1, "--keep-io-types"),
        (["--samples", "samples", "--max-error", "1e-6", "--keep-io-types"], 1, "every node"),
        (["--max-error", "0.1"], Code.BAD_ARGUMENT, "--samples"),
        (["--samples", "samples", "--max-error", "2%"], Code.BAD_ARGUMENT, "'2%'"),
        (["--keep", "@empty.txt"], Code.BAD_ARGUMENT, "is empty"),
        (["--keep", "Conv,Covn"], Code.BAD_ARGUMENT, "'Covn'"),
        (["--samples", "nowhere"], Code.BAD_ARGUMENT, "nowhere"),
    ],
)
def test_a_failure_writes_nothing(folder, flags, exit_code, cause):
    (folder / "new.onnx").write_text("old")
    (folder / "empty.txt").write_text("\n")
    done = tyke("convert", "float.onnx", "--to", "bfloat16", "-o", "new.onnx", *flags, exit_code=exit_code, cwd=folder)
    assert cause in done.stderr
    assert (folder / "new.onnx").read_text() == "old"


def test_progress_shows_only_on_a_terminal(folder):
    arguments = ["convert", "float.onnx", "--to", "int8", "--samples", "samples", "-o", "new.onnx"]
    assert tyke(*arguments, cwd=folder).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([build_folder() / "tyke", *arguments], cwd=folder, stderr=terminal, check=True)
    os.set_blocking(screen, False)
    assert b"reading [" in os.read(screen, 4096)
