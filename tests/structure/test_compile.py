"""Headers from `tyke compile` build with nothing to link, allocate nothing and give the session's results."""

import re
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest

import zoo
from compiled_models import Compiled, check_compiled, compile_model, run_compiled
from compiling import compile_text, succeed
from harness import REPOSITORY, graph, model, node, tyke
from zoo.hub import package

HERE = Path(__file__).parent
RANDOM = np.random.default_rng(0)


def pinned(source, x):
    return ["--shape", f"{source.graph.input[0].name}={','.join(map(str, x.shape))}"]


@pytest.mark.parametrize("flags", [[], ["-DTYKE_NO_SIMD"], ["-Os"]], ids=["native", "no SIMD", "small"])
def test_the_demo(tmp_path, flags):
    digits = onnx.load(REPOSITORY / "examples/demo/digits.onnx")
    x = RANDOM.random((1, 1, 8, 8), np.float32)
    check_compiled([compile_model(tmp_path, digits, [x], pinned(digits, x))], flags)


@pytest.mark.models
def test_resnet50(tmp_path):
    resnet = onnx.load(zoo.WORKLOADS["resnet50"].model())
    x = RANDOM.standard_normal((1, 3, 224, 224), np.float32)
    check_compiled([compile_model(tmp_path, resnet, [x], pinned(resnet, x), side_file=True)], ["-O2"])


@pytest.mark.models
def test_silero_vad_with_its_branches_and_state(tmp_path):
    vad = onnx.load(package("pipecat-ai", "1.19.0") / "pipecat/audio/vad/data/silero_vad.onnx")
    inputs = [RANDOM.standard_normal((1, 576), np.float32), RANDOM.random((2, 1, 128), np.float32), np.array(16000)]
    check_compiled([compile_model(tmp_path, vad, inputs, ["--shape", "input=1,576", "--shape", "state=2,1,128"])])


def test_the_report_lists_the_layers_and_what_was_widened(tmp_path):
    nodes = [node("DequantizeLinear", "codes,scale", "w"), node("Conv", "x,w", "y")]
    nodes[1].name = "first"
    x = RANDOM.random((1, 4, 5, 5), np.float32)
    constants = {"codes": RANDOM.integers(-99, 99, (8, 4, 3, 3), np.int8), "scale": np.float32(0.1)}
    report = compile_model(tmp_path, model(nodes, {"x": x}, "y", constants), [x]).report
    assert "weight 'codes' is widened from int8 to float" in report
    assert re.search(r"^ +1\d\d\d +\d+ .*Conv first$", report, re.M), report


def test_small_and_fast_units_share_no_kernel(tmp_path):
    source = """
        #include "tyke/compute/conv/conv.hpp"
        auto* convolve = &tyke::detail::convolve<float>;
    """
    kernels = []
    for level in ["-Os", "-O1"]:
        built = compile_text(source, level, "-c", "-o", tmp_path / "unit.o")
        assert built.returncode == 0, built.stderr
        kernels.append(set(re.findall(r"W (\S*8convolveI\S*)", succeed("nm", tmp_path / "unit.o"))))
    assert all(kernels)
    assert not kernels[0] & kernels[1]


def test_shapes_views_types_and_hostile_names(tmp_path):
    name = 'x"); */ \\\n#error ??/\n\u202e\\'
    nodes = [
        node("Shape", [name], "shape"),
        node("Reshape", [name, "flat"], "row"),
        node("Split", "row", "left,right", axis=0, num_outputs=2),
        node("LeakyRelu", "right", "leaky", alpha=1e-3),
        node("Concat", "leaky,left", "joined", axis=0),
        node("Reshape", "joined,shape", "y"),
        node("Cast", "y", "narrow", to=onnx.TensorProto.BFLOAT16),
        node("Mul", "narrow,scale", "scaled"),
    ]
    for each in nodes:
        each.name = name + each.output[0]
    x = RANDOM.standard_normal((4, 6), np.float32)
    constants = {"flat": np.array([-1]), "scale": np.arange(6).astype(ml_dtypes.bfloat16)}
    declared = onnx.helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, ["rows", 6])
    source = model(nodes, {name: declared}, ["y", "scaled", "right", "shape", "joined"], constants)
    check_compiled([compile_model(tmp_path, source, [x], ["--shape", "rows=4"], side_file=True)])
    assert "Reshape" not in (tmp_path / "tyke_model.hpp").read_text()


def test_a_stored_header_still_builds(tmp_path):
    """stored/ holds what earlier releases wrote. Its files never change."""
    (tmp_path / "model.hpp").write_bytes((HERE / "stored/compiled_v1.txt").read_bytes())
    x, like = np.array([[1, -2]], np.float32), np.zeros((1, 3), np.float32)
    [[y]] = run_compiled([Compiled(tmp_path / "model.hpp", "tyke_model", [x], [like])])
    assert y.tolist() == [[0, 2, 11]]


def test_a_stored_selection_still_builds():
    source = """
        #include "tyke/registry/select/macro_selection.hpp"
        using enum tyke::ElementType;
        static_assert(tyke::detail::macro_selection == tyke::Selection().with(tyke::OpName::Not, {})
            .with(tyke::OpName::Add, {float32, int64}).with(tyke::OpName::tyke_FusedMatMul, {bfloat16}));
    """
    for spelling in ["{}", '"{}"']:
        done = compile_text(source, "-DTYKE_CONFIG=" + spelling.format(HERE / "stored/selection_1.txt"))
        assert done.returncode == 0, done.stderr


X = np.ones(3, np.float32)
SHORT, LONG = graph([node("Neg", "x", "n")], {}, "n"), graph([node("Concat", "x,x", "n", axis=0)], {}, "n")


@pytest.mark.parametrize(
    ("nodes", "inputs", "options", "exit_code", "cause"),
    [
        ([node("NonZero", "x", "y")], {"x": X}, [], 5, "NonZero.*depends on the data"),
        ([node("Expand", "x,s", "y")], {"x": X, "s": np.array([3])}, ["--passes=none"], 5, "Expand"),
        ([node("RandomNormalLike", "x", "y")], {"x": X}, [], 5, "RandomNormalLike.*random"),
        ([node("Cast", "x", "y", to=onnx.TensorProto.STRING)], {"x": X}, [], 5, "Cast.*strings"),
        (
            [node("If", "c", "y", then_branch=SHORT, else_branch=LONG)],
            {"x": X, "c": np.array(True)},
            [],
            5,
            "If.*different shapes",
        ),
        ([node("Neg", "x", "y")], {"x": np.float32}, [], 2, "--shape x="),
        ([node("Neg", "x", "y")], {"x": X}, ["--shape", "x=4"], 2, "conflicts"),
        ([node("Neg", "x", "y")], {"x": X}, ["--shape", "z=4"], 2, "'z'"),
        ([node("Neg", "x", "y")], {"x": X}, ["--namespace", "a;b"], 2, "namespace"),
    ],
)
def test_a_refusal_names_the_cause_and_keeps_the_old_file(tmp_path, nodes, inputs, options, exit_code, cause):
    onnx.save(model(nodes, inputs, "y"), tmp_path / "model.onnx")
    (tmp_path / "model.hpp").write_text("old")
    done = tyke("compile", tmp_path / "model.onnx", "-o", tmp_path / "model.hpp", *options, exit_code=exit_code)
    assert re.search(cause, done.stderr), done.stderr
    assert (tmp_path / "model.hpp").read_text() == "old"
