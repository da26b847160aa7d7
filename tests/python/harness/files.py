"""Runs models through the command line program, by way of files."""

import onnx

from .folders import read_values, write_values
from .program import tyke


def save(proto, folder, name="model.onnx"):
    """Writes a model, or bytes, and returns the path."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    path.write_bytes(proto if isinstance(proto, bytes) else proto.SerializeToString())
    return path


def run_file(path, inputs, *flags):
    """The outputs of `tyke run`, which must all be tensors."""
    data = path.parent / "data"
    write_values(data, "input", inputs)
    tyke("run", path, "--input-dir", data, "--output-dir", data, "--threads", 1, *flags)
    count = len(onnx.load(path, load_external_data=False).graph.output)
    return read_values(data, "output", [onnx.helper.make_tensor_value_info("", 1, None)] * count)


def optimize(proto, folder, *flags):
    """The model as `tyke optimize` saves it, in folder/optimized.onnx."""
    tyke("optimize", save(proto, folder), "-o", folder / "optimized.onnx", *flags)
    return onnx.load(folder / "optimized.onnx")


def refusal(proto, folder, code, *flags):
    """What `tyke check` says of a model that it must refuse with this exit code."""
    return tyke("check", save(proto, folder), *flags, exit_code=code, timeout=60).stderr
