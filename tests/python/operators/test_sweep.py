"""Every cell of the spec, and the narrow floats beyond it, against references computed in a wide type."""

import pytest

from sweep.framework.cells import extra_schemas_by_operator, schemas_by_operator
from sweep.framework.generators import all_generators
from sweep.framework.runner import sweep_operator

SCHEMAS = schemas_by_operator() | extra_schemas_by_operator()
SHOWN = 12


def operator(op):
    return pytest.param(op, marks=pytest.mark.operators(function=lambda: [op]))


@pytest.mark.parametrize("op", list(map(operator, SCHEMAS)))
def test_sweep(op, pytestconfig):
    if op not in all_generators():
        pytest.fail(f"{op} has no generator in tests/python/sweep", pytrace=False)
    narrowing = pytestconfig.getoption("--ops"), pytestconfig.getoption("--types")
    failures = sweep_operator(SCHEMAS[op], all_generators()[op], *narrowing)
    if failures:
        spread = failures if pytestconfig.get_verbosity() > 0 else failures[:: -(-len(failures) // SHOWN)]
        pytest.fail("\n".join([f"{len(failures)} failures (-v lists all):", *spread]), pytrace=False)


def test_every_generator_names_an_operator():
    assert all_generators().keys() <= SCHEMAS.keys()
