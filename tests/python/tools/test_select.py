"""`tyke select`, for models and for ONNX Runtime's config files."""

import json
import re

import numpy as np
import onnx
import pytest
from onnx import helper

from harness import graph, model, node, tyke

X = np.ones((2, 3), np.float32)


def select(folder, *sources, options=(), output="kernels.hpp", exit_code=0):
    paths = []
    for number, source in enumerate(sources):
        is_model = isinstance(source, onnx.ModelProto)
        paths.append(folder / f"{number}.{'onnx' if is_model else 'config'}")
        paths[-1].write_bytes(
            source.SerializeToString() if is_model else source if isinstance(source, bytes) else source.encode()
        )
    done = tyke("select", *paths, "-o", folder / output, *options, exit_code=exit_code)
    if exit_code != 0:
        assert not (folder / output).exists()
        return done.stderr
    text = (folder / output).read_text()
    if output.endswith(".config"):
        return text
    return {op: set(types) for op, *types in (use.split(", ") for use in re.findall(r"^  use\((.*)\)", text, re.M))}


def test_models_need_their_operators_on_their_types(tmp_path):
    first = model([node("Sub", "x,x", "y")], {"x": X}, "y")
    second = model([node("Sub", "x,x", "d"), node("Less", "d,x", "l"), node("Not", "l", "y")], {"x": np.int8}, "y")
    assert select(tmp_path, first, second) == {"Sub": {"float", "int8"}, "Less": {"int8"}, "Not": set()}


def test_subgraphs_functions_and_folding_count(tmp_path):
    twice = helper.make_function(
        "local", "Twice", ["a"], ["b"], [node("Sum", "a,a,a", "b")], [helper.make_opsetid("", 21)]
    )
    branches = {
        f"{side}_branch": graph([node(op, "t", side)], {}, side) for side, op in [("then", "Sin"), ("else", "Cos")]
    }
    nodes = [
        node("Sqrt", "wide", "root"),
        node("Cast", "root", "k", to=onnx.TensorProto.FLOAT),
        node("Div", "k,x", "q"),
        node("Twice", "q", "t", domain="local"),
        node("If", "c", "y", **branches),
    ]
    source = model(nodes, {"x": X, "c": np.array(True)}, "y", {"wide": np.array(2.0)}, opset=21, functions=[twice])
    floats = dict.fromkeys(["Div", "Sum", "Sin", "Cos", "If"], {"float"})
    assert select(tmp_path, source) == floats | {"Sqrt": {"double"}, "Cast": {"double", "float"}}


def test_fusions_count_unless_they_are_off(tmp_path):
    nodes = [node("MatMul", "x,w", "p"), node("Add", "p,b", "s"), node("Relu", "s", "y")]
    dense = model(nodes, {"x": X}, "y", {"w": np.ones((3, 4), np.float32), "b": np.ones(4, np.float32)})
    assert select(tmp_path, dense) == {"tyke_FusedMatMul": {"float"}}
    assert set(select(tmp_path, dense, options=["--passes", "none"])) == {"MatMul", "Add", "Relu"}


def test_an_unknown_operator_is_refused_or_skipped(tmp_path):
    foreign = model([node("Abs", "x", "a"), node("Mine", "a", "y", domain="me")], {"x": X}, {"y": X})
    assert "Mine" in select(tmp_path, foreign, exit_code=5)
    assert select(tmp_path, foreign, options=["--skip-unknown"]) == {"Abs": {"float"}}


CONFIG = """# a comment; with a semicolon
ai.onnx;12,13;Add{"inputs": {"0": ["float", "MLFloat16"]}},Abs{"inputs":{"0":["int8_t"]}}
ai.onnx;13;Cast{"inputs": {"0": ["int32_t"]}, "outputs": {"0": ["bool"]}}
ai.onnx;11;OneHot{"custom": [["int64_t", "std::string", "int32_t"]]}
ai.onnx;11;Gather{"inputs": {"0": ["uint8_t"], "1": ["int64_t"]}}
ai.onnx.ml;1;Binarizer{"outputs": {"0": ["double"]}}
"""
SELECTED = {
    "Add": {"float", "float16"},
    "Abs": {"int8"},
    "Cast": {"int32", "bool"},
    "OneHot": {"string"},
    "Gather": {"uint8"},
    "ai_onnx_ml_Binarizer": {"double"},
}


@pytest.mark.parametrize(
    "text",
    [
        CONFIG,
        "\ufeff" + CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("\n", " \t\n\n  ").replace(";", " ; ").replace(",", " , ").replace('{"in', ' {"in'),
        CONFIG.replace("\n", "\r").rstrip(),
        CONFIG.encode("utf-16"),
    ],
    ids=["plain", "windows", "spaces", "carriage returns", "utf-16"],
)
def test_a_config_reads_the_same_however_it_was_saved(tmp_path, text):
    assert select(tmp_path, text) == SELECTED


def test_the_ending_may_be_in_capitals(tmp_path):
    (tmp_path / "OPS.CONFIG").write_text("ai.onnx;14;Relu")
    tyke("select", tmp_path / "OPS.CONFIG", "-o", tmp_path / "kernels.hpp")
    assert "use(Relu," in (tmp_path / "kernels.hpp").read_text()


def test_a_written_config_reads_back(tmp_path):
    assert select(tmp_path, select(tmp_path, CONFIG, output="again.config")) == SELECTED


def test_a_model_as_a_config(tmp_path):
    source = model([node("Neg", "x", "y")], {"x": np.float16}, "y", opset=13)
    domain, opset, entry = select(tmp_path, source, output="out.config").splitlines()[-1].split(";")
    assert (domain, opset, entry[:3]) == ("ai.onnx", "13", "Neg")
    assert json.loads(entry[3:]) == {"inputs": {"0": ["MLFloat16"]}, "outputs": {"0": ["MLFloat16"]}}


def test_directives(tmp_path):
    allowed, everything = "!globally_allowed_types;float,int8_t\n", "!no_ops_specified_means_all_ops_are_required\n"
    assert {"double", "int8", "bfloat16"} < select(tmp_path, "ai.onnx;14;Relu")["Relu"]
    assert select(tmp_path, "ai.onnx;14;Relu,Sin\n" + allowed + everything) == {
        "Relu": {"float", "int8"},
        "Sin": {"float"},
    }
    assert select(tmp_path, allowed) == {}
    every = select(tmp_path, allowed + everything)
    assert len(every) > 200 and every["Conv"] == {"float"}


@pytest.mark.parametrize(
    ("line", "exit_code", "cause"),
    [
        ("ai.onnx;Add", 2, "domain;opset;operators"),
        ("ai.onnx;twelve;Add", 2, "'twelve'"),
        ('ai.onnx;12;Add{"inputs": {"0": ["flot"]}}', 2, "'flot'"),
        ('ai.onnx;12;Add{"inputs": {"0": ["float"]}', 2, "JSON"),
        ('ai.onnx;12;Add{"input": {}}', 2, "'input'"),
        ('ai.onnx;12;OneHot{"custom": [["float"]]}', 2, "triples"),
        ("!globally_allowed;float", 2, "no directive"),
        ("!globally_allowed_types;float", 2, "cannot be combined"),
        ("ai.onnx;12;Gelu", 2, "since opset 20"),
        ("ai.onnx;12;Ad", 5, "'Ad'"),
        ("ai.onnx;99;Add", 5, "opset 99"),
    ],
)
def test_a_mistake_gets_its_line(tmp_path, line, exit_code, cause):
    message = select(tmp_path, CONFIG + "\n" + line, exit_code=exit_code)
    assert "line 8: " in message and cause in message


def test_a_config_of_an_optimised_graph_is_expanded_with_a_warning(tmp_path):
    config = "ai.onnx;13;Softmax\ncom.microsoft;1;FusedConv,FusedGemm\ncom.microsoft.nchwc;1;MaxPool,ReorderInput\n"
    selected = select(tmp_path, config)
    assert {
        "Softmax",
        "Conv",
        "Relu",
        "BatchNormalization",
        "Gemm",
        "MaxPool",
        "com_microsoft_FusedConv",
    } <= selected.keys()
    assert (
        "The model itself is the safer source" in tyke("select", tmp_path / "0.config", "-o", tmp_path / "a.hpp").stderr
    )
    select(tmp_path, model([node("Relu", "x", "y")], {"x": X}, "y"))
    assert tyke("select", tmp_path / "0.onnx", "-o", tmp_path / "b.hpp").stderr == ""
