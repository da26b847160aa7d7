"""Cases in ONNX's test-data layout: model.onnx, an optional data.json, and test_data_set_N/{input,output}_N.pb."""

import json

from .accidents import correction_for
from .compare import assert_close, tensor_pairs
from .models import fed_inputs
from .protos import PROTO_OF_KIND, from_proto, to_proto
from .types import Type, type_of


def read_values(folder, prefix, declarations):
    """Reads PREFIX_0.pb and so on, one for each graph input or output in `declarations`."""
    kinds = [PROTO_OF_KIND[Type.from_proto(declared.type).kind] for declared in declarations]
    return [from_proto(kind.FromString((folder / f"{prefix}_{i}.pb").read_bytes())) for i, kind in enumerate(kinds)]


def write_values(folder, prefix, values):
    folder.mkdir(parents=True, exist_ok=True)
    for i, value in enumerate(values):
        (folder / f"{prefix}_{i}.pb").write_bytes(to_proto(value, type_of(value)).SerializeToString())


def data_sets(folder, model, corrected=True, passes="on"):
    """The inputs and expected outputs of each data set."""
    right = corrected and correction_for(folder.name, passes)
    sets = []
    for data in sorted(folder.glob("test_data_set_*")):
        inputs = read_values(data, "input", fed_inputs(model))
        sets.append((inputs, [right(*inputs)] if right else read_values(data, "output", model.graph.output)))
    return sets


def assert_as_onnx_does(actual, expected, folder):
    """With the case's own `rtol` and `atol`, and the two units that ONNX's runner allows bfloat16."""
    path = folder / "data.json"
    settings = {"rtol": 1e-3, "atol": 1e-7} | (json.loads(path.read_text()) if path.exists() else {})
    for got, want in tensor_pairs(actual, expected):
        least = 2**-6 if type_of(want).name == "bfloat16" else 0
        assert_close(got, want, max(settings["rtol"], least), settings["atol"])
