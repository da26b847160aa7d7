"""Cases in ONNX's test-data layout: model.onnx, an optional data.json, and test_data_set_N/{input,output}_N.pb."""

import json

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


def data_sets(folder, model):
    """The inputs and expected outputs of each data set."""
    return [
        (read_values(data, "input", fed_inputs(model)), read_values(data, "output", model.graph.output))
        for data in sorted(folder.glob("test_data_set_*"))
    ]


def tolerance(folder):
    """The case's own `rtol` and `atol`, where it has any."""
    path = folder / "data.json"
    settings = json.loads(path.read_text()) if path.exists() else {}
    return {name: settings[name] for name in ("rtol", "atol") if name in settings}
