"""`tyke run`, `test`, `check` and `bench`, as a user calls them."""

import json
import resource

import ml_dtypes
import numpy as np
import onnx
import pytest

from harness import Code, assert_exact, model, node, tyke
from harness.files import save
from harness.folders import write_values

X = np.array([[1, -2, 3]], np.float32)


def negation(x=X, name="x"):
    return model([node("Neg", [name], "y")], {name: x}, {"y": x})


@pytest.fixture
def case(tmp_path):
    folder = tmp_path / "a cäse"
    save(negation(), folder)
    write_values(folder / "test_data_set_0", "input", [X])
    write_values(folder / "test_data_set_0", "output", [-X])
    return folder


@pytest.mark.parametrize("command", ["run", "test", "check", "bench", "optimize"])
def test_help(command):
    assert command in tyke("--help").stdout
    assert "--passes" in tyke(command, "--help").stdout
    assert "required" in tyke(command, exit_code=Code.BAD_ARGUMENT).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["--threads", "-1"], "--threads"),
        (["--threads", "two"], "--threads"),
        (["--passes", "fuse_nothing"], "fuse_nothing"),
        (["--time-limit", "nan"], "--time-limit"),
        (["--time-limit", "0,1"], "'0,1'"),
        (["--time-limit", "1s"], "'1s'"),
        (["--trip-limit", "1,5"], "'1,5'"),
        (["--memory-limit", "1,5GB"], "'1,5GB'"),
        (["--memory-limit", "1.5"], "'1.5'"),
        (["--memory-limit=-1MB"], "'-1MB'"),
        (["--memory-limit", "GB"], "'GB'"),
        (["--memory-limit", "2GBs"], "'2GBs'"),
        (["--memory-limit", "16EB"], "'16EB'"),
        ([], "'x'"),
        (["--input", "x"], "NAME=FILE"),
        (["--input", "x=nowhere.npy"], "nowhere.npy"),
        (["--input", "z=test_data_set_0/input_0.pb"], "no input 'z'"),
        (["--input", "x=model.onnx"], "TensorProto"),
        (["--input-dir", "nowhere"], "nowhere"),
        (["--input-dir", "."], "input_0.pb"),
    ],
)
def test_a_mistake_is_named(case, flags, cause):
    assert cause in tyke("run", "model.onnx", *flags, exit_code=Code.BAD_ARGUMENT, cwd=case).stderr


@pytest.mark.parametrize(
    ("size", "enough"),
    [("1.5MB", True), ("1.5 MiB", True), ("1536k", True), ("1_572_864", True), ("1.1MB", False), ("0.001gb", False)],
)
def test_a_size_may_have_a_fraction_and_a_unit(size, enough, tmp_path):
    path = save(negation(np.zeros(5 << 16, np.float32)), tmp_path)  # 1.25 MB
    done = tyke("bench", path, "--runs", 1, "--memory-limit", size, exit_code=0 if enough else Code.RUN_FAILED)
    assert enough or "memory limit" in done.stderr


@pytest.mark.parametrize(
    ("passes", "folds", "fuses"),
    [
        ("fold_constants, fuse_matmul", True, True),
        (" fuse_matmul ,", False, True),
        (" no_fuse_conv , no_fuse_matmul", True, False),
    ],
)
def test_a_list_of_passes_may_have_spaces(passes, folds, fuses, tmp_path):
    nodes = [node("Neg", "w", "n"), node("MatMul", "x,n", "p"), node("Relu", "p", "y")]
    path = save(model(nodes, {"x": X}, "y", {"w": X.T}), tmp_path)
    report = tyke("optimize", path, "-o", tmp_path / "out.onnx", "--passes", passes).stdout
    assert ("fold_constants" in report, "fuse_matmul" in report) == (folds, fuses)


def test_no_command_and_no_model(tmp_path):
    tyke(exit_code=Code.BAD_ARGUMENT)
    tyke("frobnicate", exit_code=Code.BAD_ARGUMENT)
    assert "No such file" in tyke("run", tmp_path / "absent.onnx", exit_code=Code.BAD_ARGUMENT).stderr
    assert "folder" in tyke("run", tmp_path, exit_code=Code.BAD_ARGUMENT).stderr


@pytest.mark.parametrize("wrong", [X.astype(np.float64), X[0], X.T])
def test_an_input_of_the_wrong_type_or_shape(case, wrong):
    np.save(case / "x.npy", wrong)
    assert "'x'" in tyke("run", "model.onnx", "--input", "x=x.npy", exit_code=Code.BAD_ARGUMENT, cwd=case).stderr


def test_run_writes_and_summarises(case):
    done = tyke("run", case / "model.onnx", "--input-dir", case / "test_data_set_0", "--output-dir", case / "new/out")
    assert done.stdout == "y: float[1, 3] = -1, 2, -3\n"
    assert [path.name for path in (case / "new/out").iterdir()] == ["output_0.pb"]
    assert_exact(onnx.numpy_helper.to_array(onnx.load_tensor(case / "new/out/output_0.pb")), -X)


def test_run_writes_a_sequence(tmp_path):
    path = save(model([node("SequenceConstruct", "x,x", "y")], {}, "y", {"x": X}), tmp_path)
    assert "a sequence of 2" in tyke("run", path, "--output-dir", tmp_path).stdout
    assert len(onnx.SequenceProto.FromString((tmp_path / "output_0.pb").read_bytes()).tensor_values) == 2


def test_names_stay_text(tmp_path):
    name = '../a=b\x1b[2J"\n\u009b'
    proto = model([node("Neg", [name], [name + "2"])], {name: X}, [name + "2"])
    proto.graph.node[0].name = name
    path = save(proto, tmp_path)
    np.save(tmp_path / "x.npy", X)
    done = tyke("run", path, "--input", f"{name}={tmp_path}/x.npy", "--output-dir", tmp_path / "out")
    assert done.stdout.startswith(r'../a=b\x1b[2J"\x0a\xc2\x9b2: ')
    assert "\x1b" not in tyke("run", path, exit_code=Code.BAD_ARGUMENT).stderr
    assert json.loads(tyke("bench", path, "--runs", 1, "--profile", "--json").stdout)["nodes"][0]["op"] == "Neg"


FORGED = "a\nforged"


@pytest.mark.parametrize(
    "proto",
    [
        negation(name=FORGED),
        model([node("Neg", [FORGED], "y")], {}, "y"),
        model([node(FORGED, "x", "y", domain=FORGED)], {}, {"y": X}, {"x": X}),
        model([node("Neg", "x", "y", **{FORGED: 1})], {}, "y", {"x": X}),
        model([onnx.helper.make_node("Add", ["x", "w"], ["y"], FORGED)], {}, "y", {"x": X, "w": X[0, :2]}),
        model([node("Conv", "x,x", "y", auto_pad=FORGED)], {}, "y", {"x": X[None]}),
    ],
    ids=["input", "value", "operator", "attribute", "node", "text of an attribute"],
)
def test_a_name_cannot_start_a_line_of_a_message(proto, tmp_path):
    [line] = tyke("run", save(proto, tmp_path), exit_code=None).stderr.splitlines()
    assert r"a\x0aforged" in line


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = save(model([node("Neg", "x", "y")], {}, "y", {"x": np.ones(9000, np.float32)}), tmp_path / "in")
    for name in ("output_0.pb", "saved.onnx"):
        (tmp_path / name).write_text("old")

    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    tyke("run", path, "--output-dir", tmp_path, exit_code=Code.RUN_FAILED, preexec_fn=cap_files)
    tyke("optimize", path, "-o", tmp_path / "saved.onnx", exit_code=Code.RUN_FAILED, preexec_fn=cap_files)
    assert {each.name: each.read_text() for each in tmp_path.iterdir() if each.is_file()} == {
        "output_0.pb": "old",
        "saved.onnx": "old",
    }


def test_test_compares_with_the_tolerance(case):
    assert "1 of 1 passed" in tyke("test", case.parent).stdout
    write_values(case / "test_data_set_0", "output", [-X * np.float32(1.01)])
    assert "3 of 3 elements differ" in tyke("test", case, exit_code=1).stdout
    (case / "data.json").write_text('{"rtol": 0.02}')
    tyke("test", case)
    (case / "data.json").write_text('{"rtol": "loose"}')
    assert "data.json" in tyke("test", case, exit_code=Code.BAD_ARGUMENT).stderr


@pytest.mark.parametrize("wrong", [-X[0], -X.astype(np.float64), X * np.nan, X * -np.inf])
def test_test_notices(case, wrong):
    write_values(case / "test_data_set_0", "output", [wrong])
    tyke("test", case, exit_code=1)


def test_test_tells_large_integers_apart(tmp_path):
    x = np.array([2**60])
    save(negation(x), tmp_path)
    write_values(tmp_path / "test_data_set_0", "input", [x])
    write_values(tmp_path / "test_data_set_0", "output", [1 - x])
    tyke("test", tmp_path, exit_code=1)


def test_test_never_passes_on_nothing(tmp_path):
    tyke("test", tmp_path, exit_code=Code.BAD_ARGUMENT)
    save(negation(), tmp_path)
    tyke("test", tmp_path, exit_code=Code.BAD_ARGUMENT)


def test_check_points_out_what_is_beyond_the_spec(tmp_path):
    x = X.astype(ml_dtypes.bfloat16)
    path = save(model([node("HardSigmoid", "x", "y")], {"x": x}, {"y": x}, opset=6), tmp_path)
    assert tyke("check", path).stdout.count("note:") == 1
    assert (
        "the spec allows float, float16, double" in tyke("check", path, "--strict", exit_code=Code.INVALID_MODEL).stderr
    )
    assert "ONNX's checker" in tyke("check", path, "--onnx", exit_code=Code.INVALID_MODEL).stderr


def test_check_goes_through_all_models(case):
    foreign = model([node("One", "x", "a", domain="acme"), node("Two", "a", "y", domain="acme")], {"x": X}, {"y": X})
    done = tyke("check", save(foreign, case, "foreign.onnx"), case / "model.onnx", "--onnx", exit_code=Code.UNSUPPORTED)
    assert "One" in done.stderr and "Two" in done.stderr
    assert "model.onnx: ok" in done.stdout


def test_bench(case):
    figures = json.loads(
        tyke("bench", case / "model.onnx", "--input-dir", case / "test_data_set_0", "--runs", 7, "--json").stdout
    )
    assert 0 < figures["min_ms"] <= figures["median_ms"] and figures["load_ms"] > 0
    assert figures["runs"] == 7 and figures["peak_rss_bytes"] > 1e6 and figures["isa"]
    assert "Neg" in tyke("bench", case / "model.onnx", "--runs", 2, "--profile").stdout
    tyke("bench", case / "model.onnx", "--runs", 0, exit_code=Code.BAD_ARGUMENT)
