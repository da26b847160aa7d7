"""How `tools/dev` sets up, with a stand-in for micromamba that only records its calls."""

import os
import shutil
import subprocess

import pytest

from harness import REPOSITORY

STAND_IN = """#!/bin/sh
echo "$@" >>"$TYKE_DEPS/calls"
mkdir -p "$TYKE_DEPS/build/bin"
printf '#!/bin/sh\\n' >"$TYKE_DEPS/build/bin/python"
chmod +x "$TYKE_DEPS/build/bin/python"
"""


@pytest.fixture
def dev(tmp_path):
    """Runs the script where there is no package manager, and micromamba's releases are a local folder."""
    (tmp_path / "bin").mkdir()
    for program in ("bash", "chmod", "cmp", "cp", "curl", "dirname", "mkdir", "mv", "rm", "true", "uname"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    for platform in ("linux-64", "linux-aarch64", "osx-64", "osx-arm64"):
        (tmp_path / f"micromamba-{platform}").write_text(STAND_IN)
    settings = {
        "PATH": tmp_path / "bin",
        "TYKE_DEPS": tmp_path / "my deps",
        "TYKE_MICROMAMBA_RELEASE": tmp_path.as_uri(),
    }

    def run(**changes):
        command = [REPOSITORY / "tools/dev", "exec", "true"]
        return subprocess.run(command, env=os.environ | settings | changes, capture_output=True, text=True)

    return run


def test_it_fetches_micromamba_and_installs_once_for_each_list(dev, tmp_path):
    calls = tmp_path / "my deps" / "calls"
    assert [dev().returncode, dev().returncode] == [0, 0]
    assert calls.read_text().count("tools/deps/build.txt") == 1
    (tmp_path / "my deps" / "build.installed").write_text("an older list")
    assert dev().returncode == 0
    assert calls.read_text().count("tools/deps/build.txt") == 2


def test_it_leaves_an_environment_of_others_alone(dev, tmp_path):
    (tmp_path / "my deps" / "build").mkdir(parents=True)
    assert dev().returncode == 0
    assert [path.name for path in (tmp_path / "my deps").rglob("*")] == ["build"]


def test_a_failed_download_says_what_to_do(dev, tmp_path):
    done = dev(TYKE_MICROMAMBA_RELEASE=(tmp_path / "nowhere").as_uri())
    assert done.returncode != 0
    assert "install it, mamba or conda" in done.stderr
