"""Each of ONNX Runtime's own operators against ONNX Runtime, over seeded calls."""

import os
import re

import numpy as np
import pytest

from contrib import MAKERS, seeded_call
from generators.schemas import all_schemas
from harness import REPOSITORY, Type, assert_close, round_to, run, run_onnxruntime, type_of, wide
from harness.marks import needs

SEEDS = range(int(os.environ.get("TYKE_CALLS", 40)))
each_operator = pytest.mark.parametrize("op", [pytest.param(op, marks=needs(op)) for op in sorted(MAKERS)])


def assert_agree(call, actual, expected):
    for got, want in zip(actual, expected, strict=True):
        if call.steps and type_of(want).is_integer:
            assert (got.dtype, got.shape) == (want.dtype, want.shape)
            distance = np.abs(got.astype(int) - want)
            assert distance.max() <= call.steps
            assert np.count_nonzero(distance) <= 1 + got.size // 20, "only values at a rounding boundary may differ"
        else:
            assert_close(got, want, 1e-4, call.atol)


def described(call, seed):
    inputs = [None if x is None else f"{type_of(x)}{list(x.shape)}" for x in call.inputs]
    return f"seed {seed}: {call.op}({inputs}) {call.attributes}"


@each_operator
def test_agrees_with_onnx_runtime(op):
    for seed in SEEDS:
        call = seeded_call(op, seed)
        try:
            expected = run_onnxruntime(*call.model(call.peer_inputs))
            for constant_arguments, passes in [(False, "off"), (True, "off"), (False, "on"), (True, "on")]:
                actual = run(*call.model(constant_arguments=constant_arguments), passes=passes, threads=1 + seed % 2)
                assert_agree(call, actual, expected)
        except Exception as error:
            error.add_note(described(call, seed))
            raise


@each_operator
@pytest.mark.parametrize("name", ["float16", "bfloat16", "float8e4m3fn"])
def test_narrow_floats_agree_with_float(op, name):
    step = 2 * float(Type.of(name).info.eps)  # a value may be rounded when it enters a cache, and the result again
    for seed in SEEDS[:8]:
        call = seeded_call(op, seed)
        narrowed = [round_to(x, name) if i in call.narrow else x for i, x in enumerate(call.inputs)]
        widened = [x.astype(np.float32) if i in call.narrow else x for i, x in enumerate(narrowed)]
        for got, want in zip(run(*call.model(narrowed)), run(*call.model(widened)), strict=True):
            if type_of(got).name == name:
                want = wide(np.where(np.isfinite(want), want, round_to(want, name).astype(np.float32)))
                largest = np.abs(want[np.isfinite(want)]).max(initial=float(Type.of(name).info.smallest_normal))
                np.testing.assert_allclose(wide(got), want, step, step * largest, err_msg=described(call, seed))
            else:
                assert_close(got, want, step, step)


def test_every_operator_is_compared_or_listed_as_left_out():
    from onnxruntime.capi.onnxruntime_pybind11_state import get_all_opkernel_def

    on_the_cpu = {
        kernel.op_name
        for kernel in get_all_opkernel_def()
        if (kernel.domain, kernel.provider) == ("com.microsoft", "CPUExecutionProvider")
    }
    assert MAKERS.keys() == {schema.name for schema in all_schemas() if schema.domain == "com.microsoft"}
    section = (REPOSITORY / "docs/operators.md").read_text().partition("## Left out")[2].partition("\n## ")[0]
    listed = {name for row in re.findall(r"^\| (`.*?) \|", section, re.M) for name in re.findall(r"`(\w+)`", row)}
    assert on_the_cpu - MAKERS.keys() == listed
