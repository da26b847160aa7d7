"""Faults that users met in other runtimes."""

import pytest

from harness import assert_close, run, tyke
from reported_cases import CASES


@pytest.mark.parametrize("make", CASES.parameters())
def test_reported(make, tmp_path):
    test = make()
    if test.files:
        test.write(tmp_path)
        tyke("test", tmp_path)
    else:
        for options in ({}, {"passes": "off"}):
            assert_close(run(test.model, test.inputs, **options), test.outputs, **test.tolerance)
