"""The harness itself: a comparison that cannot fail would hide every fault."""

import sys

import ml_dtypes
import numpy as np
import pytest

from harness import NOTHING, ServerDied, Type, assert_close, assert_exact, assert_ulps, round_to, wide
from harness.protos import from_proto, to_proto
from harness.server import Server
from sweep.framework.cells import allowed_types, schemas_by_operator
from sweep.framework.maker import Maker


@pytest.mark.parametrize(
    ("value", "element", "expected"),
    [
        (1 + 2**-8 + 2**-40, "bfloat16", 1 + 2**-7),  # a tie only after rounding to float
        (1 + 2**-8, "bfloat16", 1),
        (2**62 + 2**38 + 1, "float", 2**62 + 2**39),  # a tie only after rounding to double
        (1e300, "float16", np.inf),
        (-1e-300, "float8e5m2", -0.0),
        (465.0, "float8e4m3fn", np.nan),
        (2**64 + 130, "int8", -126),
        (-1, "uint4", 15),
    ],
)
def test_rounds_once(value, element, expected):
    assert_exact(round_to(value, element), np.array(expected, Type.of(element).dtype))


@pytest.mark.parametrize(
    ("element", "reference", "magnitude", "near", "far"),
    [
        ("bfloat16", 1.0, 0, 1 + 2**-7, 1 + 2**-6),
        ("float8e4m3fn", 1.0, 1000, 1.125, 1.25),
        ("float16", 65520.0, 0, 65504, 65408),
        ("float", 1.0, 0, 1 + 2**-21, 1 + 2**-20),
        ("float", 0.0, 1, 2**-21, 2**-20),
        ("double", 1.0, 0, 1 + 2**-50, 1 + 2**-49),
        ("float", np.inf, 0, np.inf, 3e38),
        ("float", np.nan, 0, np.nan, 0),
        ("float", 1.0, 0, 1, np.nan),
        ("float", 1.0, np.inf, 1, 2),
        ("int64", 2**62, 0, 2**62, 2**62 + 1),
    ],
)
def test_ulps(element, reference, magnitude, near, far):
    assert_ulps(round_to(near, element), reference, magnitude=magnitude)
    with pytest.raises(AssertionError):
        assert_ulps(round_to(far, element), reference, magnitude=magnitude)


@pytest.mark.parametrize("compare", [assert_exact, assert_close])
@pytest.mark.parametrize("other", [np.ones(2), np.ones((1, 2), np.float32), np.float32([1, 2]), None, []])
def test_differences_are_found(compare, other):
    with pytest.raises(AssertionError):
        compare(other, np.ones(2, np.float32))


def test_zeros_have_signs():
    with pytest.raises(AssertionError):
        assert_exact(np.array(0.0, ml_dtypes.bfloat16), np.array(-0.0, ml_dtypes.bfloat16))


def test_values_of_every_type_survive_encoding():
    schemas = [versions[-1] for versions in schemas_by_operator().values()]
    types = {each for schema in schemas for allowed in allowed_types(schema).values() for each in allowed}
    assert {each.kind for each in types} == {"tensor", "seq", "optional", "map"}
    for each in types:
        make = Maker(repr(each), thorough=True)
        for value in (make(each, (3, 3)), make.any(each, (21,)), make.any(each), make(each, (0,))):
            assert_exact(from_proto(to_proto(value, each)), value)
    assert from_proto(to_proto(NOTHING, Type.of("optional(float)"))) is None


@pytest.mark.parametrize("element", ["float8e5m2", "float", "uint8", "int2"])
def test_values_keep_to_their_range(element):
    values = wide(Maker("", thorough=True)(element, (500,), -1.4, 1.4, nonzero=True))
    assert ((abs(values) <= 1.4) & (values != 0)).all()


@pytest.mark.parametrize(
    ("program", "timeout", "message"),
    [("raise SystemExit('last words')", 60, "last words"), ("import time; time.sleep(60)", 0.1, "no answer")],
)
def test_a_dead_server_is_reported_and_restarted(program, timeout, message):
    server = Server([sys.executable, "-c", program])
    for _ in range(2):
        with pytest.raises(ServerDied, match=message):
            server.request("", bytes(1 << 20), [], timeout)
