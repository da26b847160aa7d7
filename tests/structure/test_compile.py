"""Headers from `tyke compile` build with nothing to link, allocate nothing and give the session's results."""

import re
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest

import zoo
from compiling import EMULATOR, WARNINGS, compile_text, succeed
from harness import REPOSITORY, graph, model, node, run, tyke

HERE = Path(__file__).parent
RANDOM = np.random.default_rng(0)


def run_header(folder, inputs, like, flags=(), weights=b""):
    """Builds folder/model.hpp, and gives outputs of the types and shapes of `like`."""
    given = [each.tobytes() for each in inputs] + ([weights] if weights else [])
    body = "".join(f"static Buffer<{len(data)}> in{i}; in{i}.read();" for i, data in enumerate(given))
    body += "".join(f"static Buffer<{each.nbytes}> out{i};" for i, each in enumerate(like))
    arguments = [*(f"in{i}" for i in range(len(inputs))), *(f"out{i}" for i in range(len(like))), "arena"]
    body += (
        f"const tyke::Status status = tyke_model::run({', '.join(arguments + [f'in{len(inputs)}'] * bool(weights))});"
    )
    body += "if (!status.ok()) return ::write(2, status.message().data(), status.message().size()) < 0 ? 2 : 1;"
    body += "".join(f"out{i}.write();" for i in range(len(like)))
    source = (HERE / "compiled_host.cpp.in").read_text().replace("@BODY@", body)
    built = compile_text(
        source, *WARNINGS, "-fno-exceptions", "-fno-rtti", f"-I{folder}", *flags, "-o", folder / "host"
    )
    assert built.returncode == 0, built.stderr
    undefined = succeed("nm", "--undefined-only", folder / "host")
    assert not any(word in undefined for word in ["malloc", "pthread", "__cxa_throw"])
    done = subprocess.run([*EMULATOR, folder / "host"], input=b"".join(given), capture_output=True)
    assert done.returncode == 0, done.stderr
    offsets = np.cumsum([0, *(each.nbytes for each in like)])
    return [
        np.frombuffer(done.stdout, e.dtype, e.size, at).reshape(e.shape) for e, at in zip(like, offsets, strict=False)
    ]


def check_compiled(folder, source, inputs, options=(), flags=(), side_file=False):
    onnx.save(source, folder / "model.onnx")
    side = ["--weights", folder / "weights.bin"] if side_file else []
    tyke("compile", folder / "model.onnx", "-o", folder / "model.hpp", *options, *side)
    expected = run(source, inputs)
    results = run_header(folder, inputs, expected, flags, side[1].read_bytes() if side else b"")
    for result, wanted in zip(results, expected, strict=True):
        wanted = wanted.astype(np.float64)
        np.testing.assert_allclose(result.astype(np.float64), wanted, rtol=0, atol=1e-4 * np.abs(wanted).max())


def pinned(source, x):
    return ["--shape", f"{source.graph.input[0].name}={','.join(map(str, x.shape))}"]


@pytest.mark.parametrize("flags", [[], ["-DTYKE_NO_SIMD"], ["-Os"]], ids=["native", "no SIMD", "small"])
def test_the_demo(tmp_path, flags):
    digits = onnx.load(REPOSITORY / "examples/demo/digits.onnx")
    x = RANDOM.random((1, 1, 8, 8), np.float32)
    check_compiled(tmp_path, digits, [x], pinned(digits, x), flags)


@pytest.mark.models
def test_resnet50(tmp_path):
    resnet = onnx.load(zoo.WORKLOADS["resnet50"].model())
    x = RANDOM.standard_normal((1, 3, 224, 224), np.float32)
    check_compiled(tmp_path, resnet, [x], pinned(resnet, x), ["-O2"], side_file=True)


def random(*shape):
    return RANDOM.standard_normal(shape, np.float32)


ACTIVATIONS = [
    *((name, {}) for name in ["Relu", "Sigmoid", "Tanh", "HardSwish", "Gelu"]),
    ("Gelu", {"approximate": "tanh"}),
    ("LeakyRelu", {"alpha": 0.3}),
    ("HardSigmoid", {"alpha": 0.4, "beta": 0.3}),
]

# Each is an operator, its inputs' shapes and its attributes. Sizes lie on both sides of a panel's.
SMALL_CODE_CASES = [
    ("Conv", [(2, 5, 9, 11), (7, 5, 3, 3), (7,)], {"pads": [1, 0, 2, 1]}),
    ("Conv", [(1, 6, 13, 8), (9, 2, 3, 2)], {"group": 3, "strides": [2, 3], "dilations": [2, 1]}),
    ("Conv", [(2, 4, 10, 10), (4, 1, 3, 3), (4,)], {"group": 4, "auto_pad": "SAME_LOWER"}),
    ("Conv", [(1, 64, 8, 8), (3, 64, 1, 1)], {}),
    ("Conv", [(1, 2, 150), (3, 2, 41), (3,)], {"pads": [45, 3]}),
    ("Conv", [(1, 2, 4, 5, 6), (2, 2, 2, 3, 2)], {"pads": [1] * 6, "strides": [1, 2, 1]}),
    ("ConvTranspose", [(1, 3, 4, 5), (3, 2, 3, 3), (2,)], {"strides": [2, 2]}),
    ("MaxPool", [(2, 3, 9, 10)], {"kernel_shape": [3, 2], "strides": [2, 3], "pads": [1, 0, 1, 1], "ceil_mode": 1}),
    ("MaxPool", [(1, 2, 40)], {"kernel_shape": [3], "dilations": [4]}),
    ("AveragePool", [(1, 2, 5, 6, 7)], {"kernel_shape": [2, 3, 2], "pads": [1] * 6}),
    ("Gemm", [(1, 70), (67, 70), (67,)], {"transB": 1}),
    ("Gemm", [(33, 5), (33, 130), (5, 1)], {"transA": 1, "alpha": 0.5, "beta": -2.0}),
    ("Gemm", [(32, 3), (1, 32)], {"transA": 1, "transB": 1, "alpha": 3.0}),
    ("Gemm", [(3, 0), (0, 4), ()], {"beta": 2.0}),
    ("MatMul", [(2, 1, 3, 40), (4, 40, 65)], {}),
    ("MatMul", [(2, 3, 7), (7, 5)], {}),
    ("MatMul", [(9,), (2, 9, 4)], {}),
    ("MatMul", [(2, 4, 9), (9,)], {}),
    ("Softmax", [(3, 1100)], {}),
    ("Softmax", [(2, 5, 19)], {"axis": 1}),
    ("LogSoftmax", [(4, 1, 3)], {}),
]


@pytest.mark.parametrize("flags", [[], ["-DTYKE_NO_SIMD"]], ids=["native", "no SIMD"])
def test_small_code_gives_the_same_results(tmp_path, flags):
    nodes, inputs, outputs = [], {}, []

    def operands(shapes):
        given = {f"x{len(inputs) + i}": random(*shape) for i, shape in enumerate(shapes)}
        inputs.update(given)
        return list(given)

    def add(op, arguments, **attributes):
        nodes.append(node(op, arguments, name := f"y{len(nodes)}", **attributes))
        return name

    for op, shapes, attributes in SMALL_CODE_CASES:
        outputs.append(add(op, operands(shapes), **attributes))
    for activation, attributes in ACTIVATIONS:
        sums = add("Conv", operands([(1, 2, 5, 5), (3, 2, 2, 2), (3,)]))
        outputs.append(add(activation, [sums], **attributes))
    for op, shapes in [("Conv", [(1, 2, 5, 5), (3, 2, 2, 2)]), ("MatMul", [(2, 3, 6), (6, 4)])]:
        sums = add("Add", [add(op, operands(shapes)), *operands([(3, 4, 4) if op == "Conv" else (2, 3, 4)])])
        outputs.append(add("Mul", [sums, add("Sigmoid", [sums])]))
    check_compiled(tmp_path, model(nodes, inputs, outputs), list(inputs.values()), flags=["-Os", *flags])
    header = (tmp_path / "model.hpp").read_text()
    assert all(word in header for word in ["tyke_FusedConv", "tyke_FusedMatMul", '"GeluTanh"', '"Swish"'])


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
    check_compiled(tmp_path, source, [x], ["--shape", "rows=4"], side_file=True)
    assert "Reshape" not in (tmp_path / "model.hpp").read_text()


def test_a_stored_header_still_builds(tmp_path):
    """stored/ holds what earlier releases wrote. Its files never change."""
    (tmp_path / "model.hpp").write_bytes((HERE / "stored/compiled_v1.txt").read_bytes())
    [y] = run_header(tmp_path, [np.array([[1, -2]], np.float32)], [np.zeros((1, 3), np.float32)])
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
BRANCH = graph([node("Neg", "x", "n")], {}, "n")


@pytest.mark.parametrize(
    ("nodes", "inputs", "options", "exit_code", "cause"),
    [
        ([node("NonZero", "x", "y")], {"x": X}, [], 5, "NonZero.*depends on the data"),
        ([node("Expand", "x,s", "y")], {"x": X, "s": np.array([3])}, ["--passes=none"], 5, "Expand"),
        ([node("RandomNormalLike", "x", "y")], {"x": X}, [], 5, "RandomNormalLike.*random"),
        ([node("Cast", "x", "y", to=onnx.TensorProto.STRING)], {"x": X}, [], 5, "Cast.*strings"),
        (
            [node("If", "c", "y", then_branch=BRANCH, else_branch=BRANCH)],
            {"x": X, "c": np.array(True)},
            [],
            5,
            "If.*control flow",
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
