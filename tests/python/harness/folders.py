"""Cases in ONNX's test-data layout: model.onnx, an optional data.json, and test_data_set_N/{input,output}_N.pb."""

import json
from pathlib import Path

import numpy as np
import onnx

from .models import fed_inputs
from .protos import PROTO_OF_KIND, from_proto, to_proto
from .types import Type, type_of

ONNX_TEST_DATA = Path(onnx.__file__).parent / "backend" / "test" / "data"

# The cases of onnx 1.22 that contradict the spec as ONNX 1.23 and 1.24 corrected it, with their right outputs.
CORRECTED = {
    "test_maxunpool_export_with_output_shape": [[0] * 5, [5, 0, 6, 0, 0], [0, 0, 0, 7, 0], [8, 0, 0, 0, 0], [0] * 5],
    "test_resize_downsample_scales_cubic_align_corners": [[1, 2.5, 4], [7, 8.5, 10], [13, 14.5, 16]],
    "test_resize_downsample_scales_linear_align_corners": [[1, 4]],
}


def read_values(folder, prefix, declarations):
    """Reads PREFIX_0.pb and so on, one for each graph input or output in `declarations`."""
    kinds = [PROTO_OF_KIND[Type.from_proto(declared.type).kind] for declared in declarations]
    return [from_proto(kind.FromString((folder / f"{prefix}_{i}.pb").read_bytes())) for i, kind in enumerate(kinds)]


def write_values(folder, prefix, values):
    folder.mkdir(parents=True, exist_ok=True)
    for i, value in enumerate(values):
        (folder / f"{prefix}_{i}.pb").write_bytes(to_proto(value, type_of(value)).SerializeToString())


def data_sets(folder, model):
    """The inputs and expected outputs of each data set, with ONNX's later corrections."""
    sets = [
        (read_values(data, "input", fed_inputs(model)), read_values(data, "output", model.graph.output))
        for data in sorted(folder.glob("test_data_set_*"))
    ]
    if folder.name in CORRECTED:
        return [(inputs, [np.float32([[CORRECTED[folder.name]]])]) for inputs, _ in sets]
    return sets


def tolerance(folder):
    """The case's own `rtol` and `atol`, where it has any."""
    path = folder / "data.json"
    settings = json.loads(path.read_text()) if path.exists() else {}
    return {name: settings[name] for name in ("rtol", "atol") if name in settings}
