"""Ordinary and damaged files: models, external data, .npy and .pb."""

import io
import os
import struct
import zipfile

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from harness import Code, assert_exact, graph, model, node, tyke
from harness.files import optimize, refusal, run_file, save

W = np.arange(40_000, dtype=np.float32)


def giving(tensor):
    """A model whose output is this initializer."""
    proto = model([], {}, [tensor.name])
    proto.graph.initializer.append(tensor)
    return proto


def zipped():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("data.pkl", "x")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "looks_like"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS"),
        (b"\n<!DOCTYPE html><html></html>", "HTML"),
        (zipped(), "zip"),
        (b"Entry not found", "text"),
        (giving(numpy_helper.from_array(W, "w")).SerializeToString()[:5000], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_model(content, looks_like, tmp_path):
    assert looks_like in refusal(content, tmp_path, Code.INVALID_MODEL)


def test_every_truncation_is_refused(tmp_path):
    whole = model([node("Neg", "w", "y")], {}, "y", {"w": W[:3]}).SerializeToString()
    paths = [save(whole[:size], tmp_path, f"{size}.onnx") for size in range(len(whole))]
    assert tyke("check", *paths, exit_code=Code.INVALID_MODEL).stdout == ""


def test_mutated_bytes_never_crash(tmp_path):
    body = graph([node("Add", "x,w", "t")], {}, "t")
    nodes = [node("Transpose", "w", "a", perm=[1, 0]), node("If", "c", "y", then_branch=body, else_branch=body)]
    whole = model(nodes, {"x": W[:2], "c": np.array(True)}, "y,a", {"w": W[:300].reshape(-1, 2)}).SerializeToString()
    structure = [i for i in range(len(whole)) if not 0 < i - whole.index(W[:300].tobytes()) < 1200]
    random = np.random.default_rng(0)
    paths = []
    for i in range(600):
        damaged = bytearray(whole)
        for at in random.choice(structure, 1 + i % 3):
            damaged[at] = random.integers(256)
        paths.append(save(bytes(damaged), tmp_path, f"{i}.onnx"))
    done = tyke("check", *paths, exit_code=None)
    assert done.returncode >= 0 and all(path.name in done.stdout + done.stderr for path in paths)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"dims": [3], "raw_data": b"1234"}, "needs 12 bytes"),
        ({"dims": [3], "raw_data": bytes(4000)}, "needs 12 bytes"),
        ({"dims": [3], "float_data": [1]}, "needs 3 values"),
        ({"dims": [2], "int32_data": [1, 2]}, "needs 2 values"),
        ({"dims": [2**40]}, "needs"),
        ({"dims": [-1]}, "negative"),
        ({"dims": [2**32, 2**32]}, "too many"),
        ({"dims": [1], "data_type": 0}, "no element type"),
        ({"dims": [1], "data_type": -7}, "unknown"),
        ({"dims": [1], "data_type": TensorProto.STRING, "raw_data": bytes(32)}, "raw"),
    ],
)
def test_tensor_data_must_match_its_shape(fields, cause, tmp_path):
    message = refusal(giving(TensorProto(**{"name": "w", "data_type": 1} | fields)), tmp_path, Code.INVALID_MODEL)
    assert "'w'" in message and cause in message


@pytest.mark.parametrize("code", sorted(set(TensorProto.DataType.values()) - {0, TensorProto.STRING}))
def test_typed_fields_equal_raw_data(code, tmp_path):
    values = np.array([1, 0.5, 1, 2, 1]).astype(helper.tensor_dtype_to_np_dtype(code))
    for tensor in (helper.make_tensor("w", code, [5], values), numpy_helper.from_array(values, "w")):
        assert_exact(run_file(save(giving(tensor), tmp_path), [])[0], numpy_helper.to_array(tensor))


@pytest.mark.parametrize("padding", range(4))
def test_weights_at_any_alignment(padding, tmp_path):
    proto = model([node("Neg", "w", "y")], {}, "y", {"w": W})
    proto.producer_name = "p" * (1 + padding)
    assert_exact(run_file(save(proto, tmp_path), [])[0], -W)


def test_any_byte_is_true(tmp_path):
    tensor = TensorProto(name="w", data_type=TensorProto.BOOL, dims=[2], raw_data=b"\x07\x00")
    assert run_file(save(giving(tensor), tmp_path), [])[0].view(np.uint8).tolist() == [1, 0]


def sparse(indices, dims=(2, 3)):
    proto = model([node("Neg", "w", "y")], {}, "y")
    values = numpy_helper.from_array(np.array([5, 6], np.float32), "w")
    proto.graph.sparse_initializer.append(
        helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(indices)), dims)
    )
    return proto


@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]])
def test_sparse_initializer(indices, tmp_path):
    assert run_file(save(sparse(indices), tmp_path), [])[0].tolist() == [[0, -5, 0], [0, 0, -6]]


def test_bad_sparse_initializer(tmp_path):
    for indices in ([1, 6], [-1, 0], [[0, 3], [0, 0]], [1], [1.0, 2.0]):
        assert "sparse" in refusal(sparse(indices), tmp_path, Code.INVALID_MODEL)
    assert "memory limit" in refusal(sparse([0, 1], [2**40]), tmp_path, Code.RUN_FAILED)


def external(**entries):
    tensor = TensorProto(name="w", data_type=1, dims=W.shape, data_location=TensorProto.EXTERNAL)
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))
    return giving(tensor)


@pytest.mark.parametrize("offset", [0, 3, 4096])
def test_external_data(offset, tmp_path):
    save(bytes(offset) + W.tobytes() + b"tail", tmp_path / "mödel s/sub", "w.bin")
    path = save(external(location="sub/w.bin", offset=offset, length=W.nbytes), tmp_path / "mödel s")
    assert_exact(run_file(path, [])[0], W)
    tyke("check", path.name, cwd=path.parent)


def test_external_data_of_no_length(tmp_path):
    proto = external(location="w.bin", offset=3, length=0)
    proto.graph.initializer[0].dims[:] = [0, 5]
    save(b"abc", tmp_path, "w.bin")
    assert run_file(save(proto, tmp_path), [])[0].shape == (0, 5)


def test_the_checker_names_an_operator_that_is_newer_than_it(tmp_path):
    path = save(model([node("Expm1", "x", "y")], {"x": W}, {"y": W}), tmp_path)
    assert "Expm1-" in tyke("check", path, "--onnx", exit_code=Code.UNSUPPORTED).stderr


def test_the_hugging_face_cache_loads(tmp_path):
    snapshot = tmp_path / "snapshots/main/onnx"
    snapshot.mkdir(parents=True)
    proto = external(location="model.onnx_data")
    proto.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("w", TensorProto.FLOAT, W.shape))
    for name, blob, content in (
        ("model.onnx", "aa", proto),
        ("model.onnx_data", "bb", W.tobytes()),
    ):
        save(content, tmp_path / "blobs", blob)
        (snapshot / name).symlink_to(f"../../../blobs/{blob}")
    assert_exact(run_file(snapshot / "model.onnx", [])[0], W)
    tyke("check", snapshot / "model.onnx", "--onnx")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"location": "../outside.bin"}, "outside the model's folder"),
        ({"location": "../absent.bin"}, "outside the model's folder"),
        ({"location": "{parent}/outside.bin"}, "outside the model's folder"),
        ({"location": "link.bin"}, "outside the model's folder"),
        ({"location": "up/outside.bin"}, "outside the model's folder"),
        ({"location": "up/model2/w.bin"}, "outside the model's folder"),
        ({"location": "absent.bin"}, "missing"),
        ({"location": "w.bin\0"}, "location"),
        ({}, "location"),
        ({"location": "pipe"}, "no regular file"),
        ({"location": "w.bin", "offset": 4}, "outside 'w.bin'"),
        ({"location": "w.bin", "offset": 2**64 - 1}, "outside 'w.bin'"),
        ({"location": "w.bin", "offset": -4}, "offset"),
        ({"location": "w.bin", "length": 8}, "needs 160000 bytes"),
    ],
)
def test_bad_external_data(entries, cause, tmp_path):
    folder = tmp_path / "model"
    for place, name in ((tmp_path, "outside.bin"), (folder, "w.bin"), (tmp_path / "model2", "w.bin")):
        save(W.tobytes(), place, name)
    (folder / "link.bin").symlink_to("../outside.bin")
    (folder / "up").symlink_to("..")
    os.mkfifo(folder / "pipe")
    entries = {key: str(value).format(parent=tmp_path) for key, value in entries.items()}
    assert cause in refusal(external(**entries), folder, Code.INVALID_MODEL)


def test_overlapping_external_data_is_bounded(tmp_path):
    proto = external(location="w.bin")
    weights = proto.graph.initializer[0]
    weights.dims[:] = [2**20]
    for number in range(100):
        proto.graph.initializer.append(weights)
        proto.graph.initializer[-1].name = f"twin{number}"
    save(bytes(4 * 2**20), tmp_path, "w.bin")
    assert "overlap" in tyke("check", save(proto, tmp_path), exit_code=6).stderr


def test_saving_with_external_data(tmp_path):
    proto = model([node("Add", "x,w", "y")], {"x": W}, {"y": W}, {"w": W})
    saved = optimize(proto, tmp_path, "--external-data")
    assert (tmp_path / "optimized.onnx").stat().st_size < 1000
    assert_exact(numpy_helper.to_array(saved.graph.initializer[0]), W)
    assert_exact(run_file(tmp_path / "optimized.onnx", [W])[0], 2 * W)


def test_saving_keeps_everything(tmp_path):
    x = W[:6].reshape(2, 3)
    branch = graph([node("Neg", "x", "b")], {}, {"b": x}, name="branch")
    inner = node("LeakyRelu", "a", "r")
    inner.attribute.append(helper.make_attribute_ref("alpha", onnx.AttributeProto.FLOAT, ref_attr_name="slope"))
    function = helper.make_function("local", "F", ["a"], ["r"], [inner], [helper.make_opsetid("", 21)], ["unused"])
    function.attribute_proto.append(helper.make_attribute("slope", 0.5, "the slope"))
    nodes = [node("If", "c", "t", then_branch=branch, else_branch=branch), node("F", "t", "y", domain="local")]
    nodes.append(node("Any", "y,w,s", "z", domain="acme", texts=["a", "b"], values=[numpy_helper.from_array(x)] * 2))
    proto = model(nodes, {"x": x, "c": np.array(True)}, {"y": x}, {"w": W}, 21, [function])
    proto.graph.sparse_initializer.append(sparse([1, 5]).graph.sparse_initializer[0])
    proto.graph.sparse_initializer[0].values.name = "s"
    proto.graph.value_info.append(
        helper.make_tensor_value_info("t", 1, ["n", None], shape_denotation=["DATA_BATCH", "X"])
    )
    proto.graph.quantization_annotation.add(tensor_name="w")
    proto.graph.node[0].device_configurations.add(configuration_id="two")
    proto.configuration.add(name="two", num_devices=2)
    proto.training_info.add().algorithm.name = "step"
    proto.producer_name, proto.producer_version, proto.domain, proto.model_version = "maker", "1.2", "org.example", 7
    for part in (
        proto,
        proto.graph,
        proto.graph.node[0],
        proto.graph.input[0],
        proto.graph.initializer[0],
        proto.functions[0],
    ):
        part.doc_string = "döc"
        part.metadata_props.add(key="k", value="v")
    for each in (
        proto.graph.node[0],
        proto.functions[0].node[0],
        *(a.g.node[0] for a in proto.graph.node[0].attribute),
    ):
        each.ClearField("domain")
    assert optimize(proto, tmp_path, "--passes", "none") == proto


def through_npy(array, content, folder):
    save(content, folder, "x.npy")
    save(model([], {"x": array}, {"x": array}), folder)
    tyke("run", "model.onnx", "--input", "x=x.npy", "--output-dir", ".", cwd=folder)
    return numpy_helper.to_array(onnx.load_tensor(folder / "output_0.pb"))


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_npy_orders(dtype, tmp_path):
    array = (np.arange(24).reshape(2, 3, 4) * (1 + 2j if dtype[0] == "c" else 1)).astype(dtype)
    swapped = array.astype(array.dtype.newbyteorder(">"))
    for version, stored in (((1, 0), array), ((2, 0), swapped), ((3, 0), np.asfortranarray(swapped))):
        assert_exact(through_npy(array, npy(stored, version), tmp_path), array)


@pytest.mark.parametrize(
    "array",
    [
        np.array(2.5),
        np.zeros((0, 3), np.float32),
        np.array([1.5, -2], ml_dtypes.bfloat16),
        np.array([1, -2, 3], ml_dtypes.int4),
        np.array([1.5, -2], ml_dtypes.float8_e5m2),
        np.array([1.5, -2], ml_dtypes.float8_e4m3fn),
    ],
    ids=["scalar", "empty", "bfloat16", "int4", "float8e5m2", "float8e4m3fn"],
)
def test_npy_edges(array, tmp_path):
    assert_exact(through_npy(array, npy(array), tmp_path), array)


@pytest.mark.parametrize("order", "<>")
def test_npy_strings(order, tmp_path):
    words = np.array(["", "naïve", "€𝄞"], f"{order}U5")
    assert through_npy(words.astype(object), npy(words), tmp_path).tolist() == words.tolist()


@pytest.mark.parametrize(
    ("stored", "declared", "cause"),
    [
        ("float8_e5m2", "int4", "is float8e5m2[2]"),
        ("float8_e4m3fn", "float8_e5m2", "untyped"),
        ("float8_e4m3fn", "int4", "not all values of int4"),
        ("bfloat16", "float8_e4m3fn", "untyped"),
    ],
)
def test_npy_of_another_narrow_type(stored, declared, cause, tmp_path):
    x = np.array([1.5, 3], getattr(ml_dtypes, stored))
    np.save(tmp_path / "x.npy", x)
    save(model([], {"x": np.zeros(2, getattr(ml_dtypes, declared))}, "x"), tmp_path)
    assert cause in tyke("run", "model.onnx", "--input", "x=x.npy", exit_code=Code.BAD_ARGUMENT, cwd=tmp_path).stderr


def npy_with_header(text):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        npy(W[:3])[:40],
        npy(W[:3])[:-1],
        npy(np.array([{}], object)),
        npy(np.zeros(3, [("a", "f4")])),
        npy(np.zeros(3, "M8[s]")),
        b"\x93NUMPY\x09\x00" + bytes(20),
        npy_with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (-3,)}"),
        npy_with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999,)}"),
        npy_with_header("{'descr': '<U0', 'fortran_order': False, 'shape': (99999999999,)}"),
        npy_with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (3"),
    ],
    ids=range(11),
)
def test_bad_npy(content, tmp_path):
    save(content, tmp_path, "x.npy")
    save(model([], {"x": W[:3]}, "x"), tmp_path)
    assert "x.npy" in tyke("run", "model.onnx", "--input", "x=x.npy", exit_code=Code.BAD_ARGUMENT, cwd=tmp_path).stderr


@pytest.mark.release
def test_weights_past_two_gigabytes(tmp_path):
    rows, last = 550_000, np.array([549_999])
    proto = external(location="w.bin")
    proto.graph.initializer[0].dims[:] = [rows, 1000]
    proto.graph.MergeFrom(graph([node("Gather", "w,i", "y")], {"i": last}, {}))
    proto.graph.output[0].name = "y"
    with (tmp_path / "w.bin").open("wb") as file:
        file.seek((rows - 1) * 4000)
        file.write(W[:1000].tobytes())
    tyke("optimize", save(proto, tmp_path), "-o", tmp_path / "saved.onnx")
    assert_exact(run_file(tmp_path / "saved.onnx", [last])[0][0], W[:1000])
    assert (tmp_path / "saved.onnx").stat().st_size < 1000
    (tmp_path / "saved.onnx.data").unlink()
