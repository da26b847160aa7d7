"""`tyke.compat`, and the command that the package has, each in a new process."""

import subprocess
import sys

import onnx

from small_models import affine


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def test_importing_onnxruntime_gives_tyke_only_when_asked():
    done = python(
        "-c",
        """if True:
        import importlib.metadata, importlib.util, sys, tyke
        assert "onnxruntime" not in sys.modules and "tyke" not in importlib.util.find_spec("onnxruntime").origin
        tyke.compat.install()
        tyke.compat.install()
        import onnxruntime, onnxruntime.backend
        from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
        assert onnxruntime.InferenceSession is tyke.InferenceSession and InvalidArgument is tyke.BadArgument
        assert onnxruntime.capi.onnxruntime_pybind11_state.Fail is tyke.Error
        assert onnxruntime.backend.prepare == tyke.backend.prepare
        assert importlib.util.find_spec("onnxruntime")
        assert importlib.metadata.version("onnxruntime") == onnxruntime.__version__
        assert not any("onnxruntime_pybind11_state" in line for line in open("/proc/self/maps"))
        """,
    )
    assert done.returncode == 0, done.stderr


def test_it_is_too_late_once_the_real_one_is_in_use():
    assert "imported already" in python("-c", "import tyke, onnxruntime; tyke.compat.install()").stderr


def test_the_command(tmp_path):
    onnx.save(affine(), tmp_path / "a.onnx")
    assert python("-m", "tyke", "optimize", tmp_path / "a.onnx", "-o", tmp_path / "b.onnx").returncode == 0
    onnx.checker.check_model(tmp_path / "b.onnx")
    refused = python("-m", "tyke", "check", tmp_path / "missing.onnx")
    assert refused.returncode == 2 and "missing.onnx" in refused.stderr + refused.stdout
