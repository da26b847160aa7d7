"""Writes the fuzzers' first inputs into FOLDER/model, FOLDER/npy and FOLDER/config."""

import sys
from pathlib import Path

import numpy as np
import onnx

folder = Path(sys.argv[1])
for name in ("model", "npy", "config"):
    (folder / name).mkdir(parents=True, exist_ok=True)

for case in (Path(onnx.__file__).parent / "backend/test/data").glob("*/test_*/model.onnx"):
    model = onnx.load(case)
    constant = {tensor.name for tensor in model.graph.initializer}
    fed = [declared for declared in model.graph.input if declared.name not in constant]
    if not all(declared.type.HasField("tensor_type") for declared in fed):
        continue
    for index, declared in enumerate(fed):
        model.graph.initializer.append(onnx.load_tensor(case.parent / f"test_data_set_0/input_{index}.pb"))
        model.graph.initializer[-1].name = declared.name
    for declared in model.graph.output:
        declared.ClearField("type")
    del model.graph.input[:], model.graph.value_info[:]
    if model.ByteSize() < 8192:
        onnx.save(model, folder / "model" / f"{case.parent.name}.onnx")

for index, dtype in enumerate(["<f4", ">i8", "?", "<c8", "<f2", "U3", "S2"]):
    np.save(folder / "npy" / str(index), np.ones((2, 3)[: index % 3], dtype, order="CF"[index % 2]))

(folder / "config/typed").write_text(
    'ai.onnx;12,13;Add,Cast{"inputs": {"0": ["MLFloat16"]}, "outputs": {"0": ["int64_t"]}}\n'
    'ai.onnx;11;OneHot{"custom": [["int64_t", "std::string", "float"]]} # a comment\n'
)
(folder / "config/global").write_text(
    "!globally_allowed_types;float,int8_t\n!no_ops_specified_means_all_ops_are_required\n"
)
