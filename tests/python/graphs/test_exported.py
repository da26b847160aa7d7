"""Models as exporters write them."""

import pytest

from exported_cases import CASES, float16_sum_of_squares_overflows
from harness import assert_close, run


@pytest.mark.parametrize("make", CASES.parameters())
def test_with_passes(make):
    test = make()
    assert_close(run(test.model, test.inputs), test.outputs, **test.tolerance)


@pytest.mark.parametrize("make", CASES.parameters())
def test_without_passes(make):
    test = make()
    if make is float16_sum_of_squares_overflows:
        # Each node rounds to float16, as the spec has it, so the sum is infinite and its inverse is 0.
        test.outputs = [test.outputs[0] * 0]
    assert_close(run(test.model, test.inputs, passes="off"), test.outputs, **test.tolerance)
