"""Programs written against a release still compile and run. tests/structure/test_hosts.py builds its host projects."""

import re
import sys

import pytest

from compiling import COMPILER, FLAGS, LOADER, succeed
from frozen_files import frozen, label
from harness import REPOSITORY


@pytest.fixture
def demo_model(tmp_path):
    """The flag that finds the demo's model as C++ text, which its build makes."""
    [demo, *_] = frozen("examples/demo")
    (tmp_path / "digits.inc").write_text(succeed(sys.executable, demo / "embed.py", demo / "digits.onnx"))
    return f"-I{tmp_path}"


def without_an_equal_twin(sources):
    """The tests of examples/ and of the docs already cover code that has not changed since, so that can wait."""
    current = [*REPOSITORY.glob("examples/**/*.cpp"), *REPOSITORY.glob("docs/*.md"), REPOSITORY / "README.md"]
    known = {line.strip() for path in current for line in path.read_text().splitlines()}
    for path in sources:
        is_covered = known >= {line.strip() for line in path.read_text().splitlines()}
        yield pytest.param(path, marks=[pytest.mark.release] * is_covered)


@pytest.mark.parametrize(
    "source",
    [*frozen("names.cpp"), *without_an_equal_twin([*frozen("samples/*.cpp"), *frozen("examples/**/*.cpp")])],
    ids=label,
)
def test_it_compiles(source, demo_model):
    succeed(*COMPILER, *FLAGS, "-DTYKE_PRECOMPILED", demo_model, "-fsyntax-only", source)


@pytest.mark.release
@pytest.mark.parametrize("examples", frozen("examples"), ids=label)
@pytest.mark.parametrize(
    ("sources", "libraries"),
    [
        (["custom_operator.cpp"], []),
        (["own_executor.cpp"], []),
        (["blas_provider.cpp"], ["-lopenblas"]),
        (["demo/demo.cpp", "demo/kernels.cpp"], []),
    ],
    ids=["custom_operator", "own_executor", "blas_provider", "demo"],
)
def test_an_example_runs(examples, sources, libraries, demo_model, tmp_path):
    """Each checks its own results."""
    paths = [examples / source for source in sources]
    succeed(*COMPILER, *FLAGS, demo_model, *paths, *LOADER, *libraries, "-o", tmp_path / "example")
    succeed(tmp_path / "example")


def options_and_choices(path):
    options = re.findall(r"^option\('(\w+)', type: '(\w+)'(?:, choices: \[(.*?)\])?", path.read_text(), re.MULTILINE)
    return {(name, kind, choice) for name, kind, choices in options for choice in choices.split(", ")}


@pytest.mark.parametrize("released", frozen("meson.options"), ids=label)
def test_the_build_options_remain(released):
    assert set() < options_and_choices(released) <= options_and_choices(REPOSITORY / "meson.options")
