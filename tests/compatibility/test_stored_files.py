"""The models, selection headers and compiled headers that a release wrote still give its results."""

import subprocess
from functools import partial

import numpy as np
import onnx
import pytest

from compiling import COMPILER, FLAGS, LOADER, WARNINGS, succeed
from frozen_files import check_case, frozen, label
from harness import REPOSITORY, run, tyke
from harness.server import Server

SERVE = REPOSITORY / "tests/serve.cpp"
FUNCTIONS = {"Attention", "FusedConv", "FusedMatMul", "Gelu", "LayerNormalization", "RMSNormalization"}


@pytest.mark.parametrize("passes", ["all", "none"])
@pytest.mark.parametrize("case", frozen("saved/*"), ids=label)
def test_a_saved_model_runs(case, passes):
    tyke("test", case, "--passes", passes)


def test_the_saved_models_hold_every_function_of_the_first_release():
    models = [onnx.load(path) for path in frozen("saved/*/model.onnx")]
    assert {function.name.split("_")[0] for model in models for function in model.functions} >= FUNCTIONS


def check_selected(case, command):
    """A model that the release optimised and saved needs no other kernels than its source does."""
    server, saved = Server(command), case.parents[1] / "saved" / case.name
    try:
        for folder in [case, saved] if saved.exists() else [case]:
            check_case(folder, lambda model, inputs, _: run(model, inputs, server=server))
    except Exception as error:
        error.add_note(f"with {label(case)}/kernels.hpp")
        raise
    finally:
        server.stop()


def server_of_each_selection(cases):
    """One program for all, since most of the compile time is the session's. $SELECTION chooses its kernels.

    In their union, one model's kernels would stand in for those that another's header lacks.
    """
    source = '#include "tyke/registry/select.hpp"\n'
    source += f'#include "{SERVE}"\n'
    source += "#define WITH(op, ...) .with(OpName::op, element_set_of(List<__VA_ARGS__>()))\n"
    source += "const tyke::KernelRegistry& tyke::builtin_kernels() {\n"
    for case in cases:
        source += f"""
            #undef TYKE_CONFIG_KERNELS
            #include "{case / "kernels.hpp"}"
            if (std::getenv("SELECTION") == std::string_view("{case.name}")) {{
              static const KernelRegistry kernels = Select<Selection() TYKE_CONFIG_KERNELS(WITH)>();
              return kernels;
            }}
        """
    return source + "std::abort();\n}\n"


# One test, so that only one worker builds the program.
@pytest.mark.parametrize("models", frozen("models"), ids=label)
def test_each_selection_runs_its_model(models, tmp_path):
    cases = sorted(path for path in models.iterdir() if path.is_dir())
    (tmp_path / "serve.cpp").write_text(server_of_each_selection(cases))
    settings = ["-DTYKE_PRECOMPILED", f'-DTYKE_CONFIG="{models / "kernels.hpp"}"']  # parses only these operators
    succeed(*COMPILER, *FLAGS, *settings, tmp_path / "serve.cpp", *LOADER, "-o", tmp_path / "serve")
    for case in cases:
        check_selected(case, ["env", f"SELECTION={case.name}", tmp_path / "serve"])


@pytest.mark.release
@pytest.mark.parametrize("header", frozen("models/*/kernels.hpp"), ids=label)
def test_a_selection_runs_its_model_in_a_build_of_its_own(header, tmp_path):
    succeed(*COMPILER, *FLAGS, f'-DTYKE_CONFIG="{header}"', SERVE, *LOADER, "-o", tmp_path / "serve")
    check_selected(header.parent, [tmp_path / "serve"])


def run_compiled(host, header, _, inputs, expected):
    weights = header.with_suffix(".bin")
    given = b"".join(x.tobytes() for x in inputs) + (weights.read_bytes() if weights.exists() else b"")
    done = subprocess.run([host, header.stem], input=given, capture_output=True)
    assert done.returncode == 0, f"{header.name}: {done.stderr.decode()}"
    return [np.frombuffer(done.stdout, expected[0].dtype).reshape(expected[0].shape)]


@pytest.mark.parametrize(
    "flag", ["-O0", *(pytest.param(flag, marks=pytest.mark.release) for flag in ("-Os", "-O2", "-DTYKE_NO_SIMD"))]
)
@pytest.mark.parametrize("compiled", frozen("compiled"), ids=label)
def test_compiled_models_run_in_their_arenas(compiled, flag, tmp_path):
    host = tmp_path / "host"
    succeed(*COMPILER, *FLAGS, *WARNINGS, flag, "-fno-exceptions", "-fno-rtti", compiled / "host.cpp", "-o", host)
    for header in sorted(compiled.glob("*.hpp")):
        check_case(compiled.parent / "models" / header.stem, partial(run_compiled, host, header))
