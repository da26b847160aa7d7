"""Whatever is done to a valid model or its inputs, the answer is a result or a refusal, and comes soon.

TYKE_MUTATIONS sets how many damaged copies each operator gets, and TYKE_SEED which.
"""

import contextlib
import functools
import itertools
import os
from collections import defaultdict
from random import Random

import onnx
import pytest

from contrib import MAKERS, seeded_call
from harness import ServerDied, TykeError, operators_of, run
from harness.folders import data_sets
from harness.mutations import mutate
from harness.suites import suite
from sweep.framework.cells import allowed_types, extra_schemas_by_operator, schemas_by_operator
from sweep.framework.generators import all_generators
from sweep.framework.runner import trials_of

ROUNDS = int(os.environ.get("TYKE_MUTATIONS", 40))
SCHEMAS = schemas_by_operator() | extra_schemas_by_operator()
SUITES = ["node", "pytorch-operator", "pytorch-converted"]


@functools.cache
def folders_by_operator():
    folders = defaultdict(list)
    for folder in sorted(path for name in SUITES for path in suite(name)):
        operators = operators_of(onnx.load(folder / "model.onnx"))
        small = sum(path.stat().st_size for path in folder.rglob("*.pb")) < 100_000
        if small:
            folders["several operators" if len(operators) > 1 else operators.pop()].append(folder)
    return folders


def check_mutations(name, rounds, choose):
    random = Random(f"{name} {os.environ.get('TYKE_SEED', 0)}")
    for _ in range(rounds):
        model, inputs = mutate(random, *choose(random))
        try:
            with contextlib.suppress(TykeError):
                run(model, inputs, timeout=30, memory=2**25, trips=1000)
        except ServerDied as death:
            shown = [(each.shape, each.flat[:8]) if hasattr(each, "shape") else each for each in inputs]
            pytest.fail(f"{onnx.printer.to_text(model)[:1500]}\n{shown}\n{death}", pytrace=False)


@pytest.mark.parametrize("operator", sorted(folders_by_operator()))
def test_mutated_conformance_case(operator):
    def choose(random):
        folder = random.choice(folders_by_operator()[operator])
        valid = onnx.load(folder / "model.onnx")
        return valid, data_sets(folder, valid)[0][0]

    check_mutations(operator, ROUNDS * (10 if operator == "several operators" else 1), choose)


@pytest.mark.parametrize("operator", sorted(all_generators()))
def test_mutated_sweep_case(operator):
    """These reach the old versions and the operators of other domains."""
    versions = [
        trials_of(each, all_generators()[operator], allowed_types(each, None), False) for each in SCHEMAS[operator]
    ]
    cases = [(trial.model, trial.feed) for trials in versions for _, trial in itertools.islice(trials, 20)]
    check_mutations(operator, ROUNDS, lambda random: random.choice(cases))


@pytest.mark.parametrize("operator", sorted(MAKERS))
def test_mutated_contrib_call(operator):
    def choose(random):
        return seeded_call(operator, random.randrange(40)).model(constant_arguments=random.random() < 0.5)

    check_mutations(operator, 2 * ROUNDS, choose)
