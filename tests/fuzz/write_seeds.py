"""Writes the fuzzers' first inputs into FOLDER/model, FOLDER/reader, FOLDER/npy and FOLDER/config."""

import itertools
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))

from harness.models import fed_inputs, named_inputs  # noqa: E402
from harness.suites import every_case  # noqa: E402
from pass_cases import CASES, Net  # noqa: E402
from sweep.framework.cells import allowed_types, extra_schemas_by_operator, schemas_by_operator  # noqa: E402
from sweep.framework.generators import all_generators  # noqa: E402
from sweep.framework.runner import trials_of  # noqa: E402

LARGEST = 8192


def self_contained(model, tensors):
    """The model with these inputs as initializers, and no other declarations."""
    for declared, tensor in zip(fed_inputs(model), tensors, strict=True):
        model.graph.initializer.append(tensor)
        model.graph.initializer[-1].name = declared.name
    for declared in model.graph.output:
        declared.ClearField("type")
    del model.graph.input[:], model.graph.value_info[:]
    return model


def takes_tensors(model):
    return all(declared.type.HasField("tensor_type") for declared in fed_inputs(model))


def conformance_models():
    for path in (case / "model.onnx" for case in every_case()):
        if takes_tensors(model := onnx.load(path)):
            files = (path.parent / f"test_data_set_0/input_{i}.pb" for i in range(len(fed_inputs(model))))
            yield self_contained(model, map(onnx.load_tensor, files))


def sweep_models():
    """These reach the old versions and the operators of other domains."""
    schemas = schemas_by_operator() | extra_schemas_by_operator()
    for operator, generator in all_generators().items():
        for schema in schemas[operator]:
            trials = trials_of(schema, generator, allowed_types(schema, None), False)
            for _, trial in itertools.islice(trials, 0, 40, 2 if schema.domain else 13):
                if takes_tensors(trial.model):
                    values = named_inputs(trial.model, trial.feed).values()
                    yield self_contained(trial.model, [numpy_helper.from_array(np.asarray(v)) for v in values])


def pass_models():
    """These keep their inputs, since passes would fold them away."""
    for builder, _, settings in CASES.values():
        net = Net(**settings)
        yield net.model(builder(net))


folder = Path(sys.argv[1])
for name in ("model", "reader", "npy", "config"):
    (folder / name).mkdir(parents=True, exist_ok=True)

for index, model in enumerate(itertools.chain(conformance_models(), sweep_models(), pass_models())):
    if model.ByteSize() < LARGEST:
        onnx.save(model, folder / "model" / f"{index}.onnx")

# The reader also gets declarations, functions and values.
for index, path in enumerate(
    path
    for case in every_case()
    for path in [case / "model.onnx", *(case.glob("*/*.pb") if "seq" in case.name else [])]
):
    if path.stat().st_size < LARGEST:
        (folder / "reader" / str(index)).write_bytes(path.read_bytes())

for index, dtype in enumerate(["<f4", ">i8", "?", "<c8", "<f2", "U3", "S2"]):
    np.save(folder / "npy" / str(index), np.ones((2, 3)[: index % 3], dtype, order="CF"[index % 2]))

(folder / "config/typed").write_text(
    'ai.onnx;12,13;Add,Cast{"inputs": {"0": ["MLFloat16"]}, "outputs": {"0": ["int64_t"]}}\n'
    'ai.onnx;11;OneHot{"custom": [["int64_t", "std::string", "float"]]} # a comment\n'
)
(folder / "config/global").write_text(
    "!globally_allowed_types;float,int8_t\n!no_ops_specified_means_all_ops_are_required\n"
)
