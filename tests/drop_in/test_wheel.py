"""The wheel and the C library of `tools/dev package`, under other projects' packages in a new environment."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from compiling import succeed
from harness import REPOSITORY
from zoo.hub import download

pytestmark = pytest.mark.package

# These ask for ONNX Runtime, so what else they need is named here.
CLIENTS = "magika==1.0.3 piper-tts==1.8.0 silero-vad==6.3"
OTHERS = "click packaging pathvalidate rapidocr==3.10.0 sherpa-onnx==2.0.4"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
CLEAN = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "LDFLAGS")}


def link_package(name, source, site):
    for path in Path(source).glob(f"{name}*"):
        (site / path.name).symlink_to(path)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with an environment that has the wheel and its clients, and no ONNX Runtime."""
    folder = tmp_path_factory.mktemp("user")
    [wheel] = (REPOSITORY / "dist").glob("tyke-*.whl")
    torch = Path(os.environ["TYKE_DEPS"], "torch/bin/python")  # silero-vad needs PyTorch, which that one has
    succeed(torch, "-m", "venv", "--system-site-packages", folder / "env", env=CLEAN)
    succeed(folder / "env/bin/pip", "install", wheel, *OTHERS.split(), env=CLEAN)
    succeed(folder / "env/bin/pip", "install", "--no-deps", *CLIENTS.split(), env=CLEAN)
    succeed(
        folder / "env/bin/python", "-c", "import importlib.util as u; assert not u.find_spec('onnxruntime')", env=CLEAN
    )
    (folder / "peer").mkdir()
    link_package("onnxruntime", Path(onnxruntime.__file__).parents[1], folder / "peer")
    for name in (VOICE, VOICE + ".json"):
        shutil.copy(download("rhasspy/piper-voices", name), folder)
    do("piper", folder, PYTHONPATH=str(folder / "peer"))
    return folder


def do(job, folder, runtime="own", **environment):
    command = [folder / "env/bin/python", "-P", Path(__file__).with_name("real_jobs.py"), job, runtime, folder]
    return json.loads(succeed(*command, cwd=folder, env=CLEAN | environment).splitlines()[-1])


def test_the_wheel_is_small_and_has_the_command(home):
    [wheel] = (REPOSITORY / "dist").glob("tyke-*.whl")
    assert wheel.stat().st_size <= 4_000_000
    succeed(
        home / "env/bin/tyke", "optimize", REPOSITORY / "examples/demo/digits.onnx", "-o", home / "env/saved", env=CLEAN
    )


@pytest.mark.parametrize("job", ["silero_vad", "magika", "rapidocr", "piper"])
def test_a_package_gives_onnx_runtime_s_results(home, job):
    ours, theirs = do(job, home, "tyke"), do(job, home, PYTHONPATH=str(home / "peer"))
    assert ours.get("exact") == theirs.get("exact") != []
    assert theirs["numbers"]
    np.testing.assert_allclose(ours["numbers"], theirs["numbers"], atol=1e-3)


def test_a_binary_runs_on_the_c_library(home):
    theirs = do("sherpa_onnx", home)
    [archive] = (REPOSITORY / "dist").glob("tyke-*-linux-x86_64.tar.gz")
    shutil.unpack_archive(archive, home / "archive")
    [library] = (home / "archive").glob("*/lib/tyke/libonnxruntime.so.1")
    Path(theirs["library"]).unlink()
    Path(theirs["library"]).symlink_to(library)
    ours = do("sherpa_onnx", home)
    assert (ours["exact"], ours["library"]) == (theirs["exact"], str(library))
    assert ours["exact"][1] > 16000


def test_it_installs_from_a_git_url(tmp_path):
    succeed(sys.executable, "-m", "venv", tmp_path / "env", env=CLEAN)
    succeed(tmp_path / "env/bin/pip", "install", f"git+{REPOSITORY.as_uri()}", env=CLEAN)
    assert succeed(tmp_path / "env/bin/python", "-c", "import tyke; print(tyke.ops.Neg(2))", env=CLEAN) == "-2\n"
