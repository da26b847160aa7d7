"""Faults that users met in other runtimes."""

import pytest

from harness import assert_close, operators_of, run, tyke
from reported_cases import CASES


def case(make):
    needs = pytest.mark.operators(function=lambda: operators_of(make().model))
    return pytest.param(make, id=make.__name__, marks=needs)


@pytest.mark.parametrize("make", list(map(case, CASES)))
def test_reported(make, tmp_path):
    test = make()
    if test.files:
        test.write(tmp_path)
        tyke("test", tmp_path)
    else:
        for options in ({}, {"passes": "off"}):
            assert_close(run(test.model, test.inputs, **options), test.outputs, **test.tolerance)
