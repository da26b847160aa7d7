"""Under the default limits, in a process capped at 4 GB, a small model with a huge attribute or size ends soon."""

import contextlib
import itertools

import numpy as np
import onnx
import pytest
from onnx import AttributeProto

from harness import Code, ServerDied, TykeError, graph, model, node, run, tyke
from harness.models import named_inputs
from harness.mutations import undeclared
from harness.server import capped_server
from sweep.framework.cells import allowed_types, extra_schemas_by_operator, schemas_by_operator
from sweep.framework.generators import all_generators
from sweep.framework.runner import trials_of

SCHEMAS = schemas_by_operator() | extra_schemas_by_operator()
HUGE = 2**31
FEW_TRIPS = 100_000  # The default would cost each of many loops some seconds; one test tries it.


@pytest.fixture(scope="module")
def server():
    capped = capped_server(4 * 2**30)
    yield capped
    capped.stop()


def with_huge_items(values):
    yield [HUGE] * len(values)
    for index in {0, len(values) - 1}:
        yield [*values[:index], HUGE, *values[index + 1 :]]


def with_attributes(valid, **changed):
    copy = undeclared(valid)
    attributes = copy.graph.node[0].attribute
    kept = [each for each in attributes if each.name not in changed]
    del attributes[:]
    attributes.extend(kept + [onnx.helper.make_attribute(name, value) for name, value in changed.items()])
    return copy


def absurd_cases(schema, valid, inputs):
    given = {each.name: each for each in valid.graph.node[0].attribute}
    axes = max(np.ndim(inputs[0]) - 2, 1) if inputs and isinstance(inputs[0], np.ndarray) else 1
    for name, formal in schema.attributes.items():
        if int(formal.type) == AttributeProto.INT:
            yield with_attributes(valid, **{name: HUGE}), inputs
        elif int(formal.type) == AttributeProto.FLOAT:
            yield with_attributes(valid, **{name: float(HUGE)}), inputs
        elif int(formal.type) == AttributeProto.INTS:
            usual = list(given[name].ints if name in given else []) or [1] * axes * (2 if name == "pads" else 1)
            yield from ((with_attributes(valid, **{name: values}), inputs) for values in with_huge_items(usual))
    if "pads" in schema.attributes:  # these keep the output small
        pads = [HUGE // 2] * 2 * axes
        for name in {"kernel_shape", "strides", "dilations"} & set(schema.attributes):
            yield with_attributes(valid, pads=pads, **{name: [HUGE] * axes}), inputs
    for position, array in enumerate(inputs):
        if isinstance(array, np.ndarray) and array.dtype == np.int64 and 0 < array.size <= 8:
            for values in with_huge_items(list(array.flat)):
                yield (
                    undeclared(valid),
                    [*inputs[:position], np.int64(values).reshape(array.shape), *inputs[position + 1 :]],
                )


@pytest.mark.parametrize("operator", sorted(all_generators()))
def test_absurd_attribute(operator, server):
    schema = SCHEMAS[operator][-1]
    trials = trials_of(schema, all_generators()[operator], allowed_types(schema, None), False)
    for _, trial in itertools.islice(trials, 0, 24, 8):
        for absurd, inputs in absurd_cases(schema, trial.model, list(named_inputs(trial.model, trial.feed).values())):
            try:
                with contextlib.suppress(TykeError):
                    run(absurd, inputs, server=server, timeout=20, discard=True, trips=FEW_TRIPS)
            except ServerDied as death:
                pytest.fail(f"{onnx.printer.to_text(absurd)[:1500]}\n{inputs}\n{death}", pytrace=False)


def test_an_endless_loop_ends(tmp_path):
    loop = node("Loop", ["trips", "", "first"], "y", body=graph([], "trip,go,x", "go,x"))
    onnx.save(model([loop], {}, "y", {"trips": np.int64(HUGE), "first": np.float32(0)}), tmp_path / "endless.onnx")
    assert "limit of 10000000 loop trips" in tyke("bench", tmp_path / "endless.onnx", exit_code=Code.RUN_FAILED).stderr
