"""`tyke info`."""

import json
import subprocess
import sys

import numpy as np
import onnx
from onnx import TensorProto, helper

from harness import Code, build_folder, model, node, tyke
from harness.files import save

ALPHABET = "a\n\x1b[2J\n中" * 50


def classifier():
    nodes = [node("Conv", "x,w", "c", strides=[2, 2]), node("Relu", "c", "r"), node("GlobalAveragePool", "r", "p")]
    nodes += [node("Flatten", "p", "f"), node("Relu", "f", "g"), node("MatMul", "g,m", "y")]
    x = helper.make_tensor_type_proto(TensorProto.FLOAT, ["batch", 3, None, 10])
    weights = {"w": np.ones((8, 3, 2, 2), np.float32), "m": np.ones((8, 5), np.float32)}
    proto = model(nodes, {"x": x}, {"y": np.float32}, weights, opset=17)
    proto.producer_name = "maker"
    helper.set_model_props(proto, {"character": ALPHABET})
    return proto


def test_json_has_the_facts(tmp_path):
    facts = json.loads(tyke("info", save(classifier(), tmp_path), "--json").stdout)
    assert facts["inputs"] == [{"name": "x", "type": "float", "shape": ["batch", 3, None, 10]}]
    assert facts["outputs"] == [{"name": "y", "type": "float", "shape": None}]
    assert (facts["opsets"], facts["producer"], facts["runs"]) == ({"ai.onnx": 17}, "maker", True)
    assert facts["metadata"] == {"character": ALPHABET}
    assert facts["operators"] == {"Conv": 1, "Relu": 2, "GlobalAveragePool": 1, "Flatten": 1, "MatMul": 1}
    assert facts["weights"] == {"float": {"tensors": 2, "elements": 136, "bytes": 544}}
    assert facts["uncounted_nodes"] == 2


def test_the_arithmetic_needs_shapes(tmp_path):
    path = save(classifier(), tmp_path)
    text = tyke("info", path).stdout
    assert "x: float[batch, 3, ?, 10]" in text and "--shape" in text and "\x1b" not in text
    facts = json.loads(tyke("info", path, "--json", "--shape", "x=2,3,6,10").stdout)
    assert (facts["multiply_adds"], facts["uncounted_nodes"]) == (2 * 8 * 3 * 5 * 12 + 2 * 8 * 5, 0)
    assert "conflicts" in tyke("info", path, "--shape", "x=2,4,6,10", exit_code=Code.BAD_ARGUMENT).stderr


def test_it_describes_a_model_that_cannot_run(tmp_path):
    foreign = model([node("Magic", "x", "y", domain="acme")], {"x": np.float32}, {"y": np.float32})
    text = tyke("info", save(foreign, tmp_path)).stdout
    assert "1  acme.Magic" in text and "cannot run it: unsupported" in text
    (tmp_path / "page.onnx").write_text("<!DOCTYPE html>")
    tyke("info", tmp_path / "page.onnx", exit_code=Code.INVALID_MODEL)


def test_it_reads_no_weight_of_a_huge_model(tmp_path):
    side = 1 << 15
    proto = model([node("Transpose", "w", "t"), node("MatMul", "x,t", "y")], {"x": np.ones((1, side), np.float32)}, "y")
    weights = proto.graph.initializer.add(name="w", data_type=TensorProto.FLOAT, dims=[side, side])
    weights.data_location = TensorProto.EXTERNAL
    weights.external_data.add(key="location", value="weights.bin")
    weights.external_data.add(key="offset", value="1")
    with (tmp_path / "weights.bin").open("wb") as sparse:
        sparse.truncate(4 * side * side + 1)
    onnx.save(proto, tmp_path / "model.onnx")
    measuring = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(-1).ru_maxrss)"
    command = [sys.executable, "-c", measuring, build_folder() / "tyke", "info", tmp_path / "model.onnx", "--json"]
    facts, peak_kilobytes = subprocess.check_output(command, text=True).splitlines()
    assert json.loads(facts)["multiply_adds"] == side * side
    assert int(peak_kilobytes) < 500_000
