"""On random graphs the passes add precision and nothing else. `--seeds` chooses the graphs."""

import contextlib
import json
import re

import numpy as np
import onnx
import pytest

from harness import REPOSITORY, ServerDied, TykeError, run, tyke
from harness.folders import write_values
from random_graphs import Breach, draw, judge


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", metafunc.config.getoption("--seeds"))


def save(sample, folder):
    """As a case for `tyke test`, which expects what the run without passes gives."""
    write_values(folder / "test_data_set_0", "input", sample.inputs)
    onnx.save(sample.model, folder / "model.onnx")
    (folder / "model.txt").write_text(onnx.printer.to_text(sample.model))
    with contextlib.suppress(TykeError, ServerDied):
        write_values(folder / "test_data_set_0", "output", run(sample.model, sample.inputs, passes="none"))
    return folder


def passes_to_blame(sample):
    """Those without which the graph passes. A lowering counts as part of the pass that switches it."""
    header = (REPOSITORY / "include/tyke/graph/pass.hpp").read_text()
    blamed = []
    for name in re.findall(r"^ +(\w+),", re.search(r"enum class Pass\b.*?}", header, re.S)[0], re.M):
        with contextlib.suppress(Breach):
            judge(sample, f"no_{name}")
            blamed.append(name)
    return blamed


def test_passes_add_precision_and_nothing_else(seed, tmp_path_factory):
    sample = draw(seed)
    try:
        judge(sample)
    except Breach as breach:
        folder = save(sample, tmp_path_factory.mktemp(f"seed_{seed}_"))
        raise Breach(f"{breach}\nit passes without any one of {passes_to_blame(sample)}\nsaved in {folder}") from None


def test_a_seed_gives_one_graph():
    assert draw(7).model == draw(7).model != draw(8).model


def test_the_graphs_reach_every_fused_and_lowered_operator(tmp_path):
    missing = {
        row["op"] for row in json.loads(tyke("table", "--newest", "--format=json").stdout) if row["domain"] == "tyke"
    }
    assert missing
    for seed in range(500):
        folder = save(draw(seed), tmp_path / str(seed))
        arguments = ["--input-dir", folder / "test_data_set_0", "--runs=1", "--threads=1", "--profile", "--json"]
        done = tyke("bench", folder / "model.onnx", *arguments, exit_code=None)
        if done.returncode == 0:
            missing -= {each["op"].removeprefix("tyke.") for each in json.loads(done.stdout)["operators"]}
        if not missing:
            return
    pytest.fail(f"no graph runs {missing}: add a pattern")


def test_most_elements_have_tight_bounds():
    """Bounds that claimed little would let any result pass."""
    results = [result for seed in range(100) for result in draw(seed).outputs if result.type.is_float]
    with np.errstate(invalid="ignore"):
        shares = [np.mean(y.high - y.low <= 0.1 * np.abs(y.value) + 1e-30) for y in results if y.value.size]
    assert np.mean(shares) > 0.8
