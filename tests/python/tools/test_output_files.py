"""What the commands leave on the disk: all of their files or none, and never at the cost of another."""

import os
import resource
import signal
import subprocess
import time

import numpy as np
import onnx
import pytest

from harness import Code, assert_exact, model, node, tyke
from harness.files import run_file, save
from harness.program import build_folder

W = np.arange(1000, dtype=np.float32)
ADD = model([node("Add", "x,w", "y")], {"x": W}, {"y": W}, {"w": W})
WRITERS = [["optimize"], ["convert", "--to", "float16"], ["select"], ["compile"]]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    """Holds model.onnx, whose weights are in weights.data."""
    proto = onnx.ModelProto.FromString(ADD.SerializeToString())
    onnx.save(proto, tmp_path / "model.onnx", save_as_external_data=True, location="weights.data")
    return tmp_path


@pytest.mark.parametrize("command", WRITERS, ids=lambda command: command[0])
@pytest.mark.parametrize("exists", [True, False])
def test_a_link_stays_and_its_target_is_written(command, exists, folder):
    (folder / "store").mkdir()
    if exists:
        (folder / "store/target").write_text("old")
    (folder / "store/inner").symlink_to("target")
    (folder / "link").symlink_to("store/inner")
    tyke(*command, "model.onnx", "-o", "link", cwd=folder)
    tyke(*command, "model.onnx", "-o", "plain", cwd=folder)
    assert (folder / "link").is_symlink() and (folder / "store/inner").is_symlink()
    assert (folder / "store/target").read_bytes() == (folder / "plain").read_bytes()


def test_a_model_saved_through_a_link_loads_by_both_names(folder):
    (folder / "store").mkdir()
    (folder / "link.onnx").symlink_to("store/target.onnx")
    command = ["optimize", "model.onnx", "-o", "link.onnx", "--external-data"]
    tyke(*command, cwd=folder)
    for name in ("link.onnx", "store/target.onnx"):
        assert_exact(run_file(folder / name, [W])[0], W + W)
    (folder / "target.onnx.data").write_text("it would hide the real data")
    assert "target.onnx.data" in tyke(*command, cwd=folder, exit_code=Code.BAD_ARGUMENT).stderr


def test_a_loop_of_links_is_refused(folder):
    (folder / "loop").symlink_to("loop")
    assert "loop" in tyke("optimize", "model.onnx", "-o", "loop", cwd=folder, exit_code=Code.RUN_FAILED).stderr


def test_standard_output_can_be_the_file(folder):
    assert "use(Add" in tyke("select", "model.onnx", "-o", "/dev/stdout", cwd=folder).stdout


@pytest.mark.parametrize(
    "command",
    [
        "optimize -o out --dot out",
        "optimize -o out --dot ./out",
        "optimize -o out --dot link",
        "optimize -o out --dot out.data --external-data",
        "optimize -o out --dot model.onnx",
        "optimize -o model.onnx --dot model.onnx",
        "optimize -o weights.data",
        "optimize -o weights --external-data",
        "convert --to float16 -o weights --external-data",
        "compile -o out --weights ./out",
        "compile -o out --weights weights.data",
        "compile -o model.onnx",
        "select -o model.onnx",
        "select -o weights.data",
    ],
)
def test_an_output_may_not_replace_another_or_what_is_read(command, folder):
    (folder / "link").symlink_to("out")
    before = contents(folder)
    tyke(*command.split(), "model.onnx", cwd=folder, exit_code=Code.BAD_ARGUMENT)
    assert contents(folder) == before


def test_a_model_can_be_rewritten_in_place(folder):
    for _ in range(2):
        tyke("optimize", "model.onnx", "-o", "model.onnx", "--external-data", cwd=folder)
    assert_exact(run_file(folder / "model.onnx", [W])[0], W + W)


def test_a_run_that_cannot_write_its_last_output_writes_none(tmp_path):
    nodes = [node("Neg", "small", "first"), node("Neg", "w", "second")]
    path = save(model(nodes, {}, "first,second", {"small": W[:2], "w": W}), tmp_path / "in")
    (tmp_path / "output_0.pb").write_text("old")

    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = tyke("run", path, "--output-dir", tmp_path, exit_code=Code.RUN_FAILED, preexec_fn=cap_files)
    assert done.stdout == "" and contents(tmp_path) == {"output_0.pb": b"old"}


def test_a_run_writes_more_outputs_than_it_may_open_files(tmp_path):
    names = [f"y{i}" for i in range(100)]
    path = save(model([node("Neg", "w", [name]) for name in names], {}, names, {"w": W[:2]}), tmp_path / "in")
    tyke("run", path, "--output-dir", tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (30, 30)))
    assert len(contents(tmp_path)) == 100


@pytest.mark.parametrize("command", ["optimize -o out --dot absent/dot", "compile --weights out -o absent/header"])
def test_no_file_appears_if_another_fails(command, folder):
    before = contents(folder)
    tyke(*command.split(), "model.onnx", cwd=folder, exit_code=Code.RUN_FAILED)
    assert contents(folder) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_temporary_file(number, folder):
    os.mkfifo(folder / "pipe")  # nobody reads it, so the command waits there with the model half saved
    before = contents(folder)
    command = [build_folder() / "tyke", "optimize", "model.onnx", "-o", "out", "--dot", "pipe"]
    with subprocess.Popen(command, cwd=folder, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        try:
            while not any(path.stat().st_size for path in folder.glob(".tyke-*")):
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(number)
            assert process.wait(60) == -number
        finally:
            process.kill()
    assert contents(folder) == before
