"""The inputs and outputs of `tyke run` and `tyke bench`."""

import json

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from PIL import Image

from harness import Code, assert_exact, model, node, tyke
from harness.files import save
from harness.folders import write_values

X = np.array([[1, -2, 3]], np.float32)


def declared(shape, element=TensorProto.FLOAT):
    return helper.make_tensor_type_proto(element, shape)


def fed(folder, like, *arguments):
    """What an input gets."""
    path = save(model([node("Identity", "x", "y")], {"x": like}, "y"), folder)
    tyke("run", path, *arguments, "--output", folder / "y.pb", cwd=folder)
    return onnx.numpy_helper.to_array(onnx.load_tensor(folder / "y.pb"))


def refusal(folder, like, *arguments):
    path = save(model([node("Identity", "x", "y")], {"x": like}, "y"), folder)
    return tyke("run", path, *arguments, exit_code=Code.BAD_ARGUMENT, cwd=folder).stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("16000", np.array(16000)),
        ("16_000", np.array([16000], np.int32)),
        ("-9007199254740993", np.array(-(2**53) - 1)),
        ("18446744073709551615", np.array(2**64 - 1, np.uint64)),
        (".5", np.array([[0.5]], np.float16)),
        ("-inf", np.array(-np.inf, np.float32)),
        ("true", np.array([True])),
        ("[1, -2, 3]", X),
        ("[[1],[2]]", np.array([[1], [2]], np.uint8)),
        ("it's 2.5", np.array(["it's 2.5"], object)),
        ('["a", "b"]', np.array(["a", "b"], object)),
    ],
)
def test_a_literal(tmp_path, text, expected):
    assert_exact(fed(tmp_path, expected, "--input", f"x={text}"), expected)


@pytest.mark.parametrize(
    ("text", "like", "cause"),
    [
        ("1,5", np.float32, "'1,5'"),
        ("1.5", np.int64, "no value of int64"),
        ("300", np.uint8, "no value of uint8"),
        ("-1", np.uint64, "no value of uint64"),
        ("70000", np.float16, "no value of float16"),
        ("[[1], [2, 3]]", np.float32, "do not form a tensor"),
        ("[" * 5000 + "]" * 5000, np.float32, "do not form a tensor"),
        ('["a"]', np.float32, "no value of float"),
        ("[1, 2", np.float32, "no list"),
        ("absent.png", declared([1, 3, 4, 4]), "absent.png"),
    ],
    ids=lambda each: each[:12] if isinstance(each, str) else "",
)
def test_a_bad_literal(tmp_path, text, like, cause):
    assert cause in refusal(tmp_path, like, "--input", f"x={text}")


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_npz_files_in_and_out(tmp_path, write):
    nodes = [node("Sub", "a,b", "inner/é"), node("Neg", "inner/é", "y"), node("Abs", "a", "z")]
    path = save(model(nodes, {"a": X, "b": X}, "y,z"), tmp_path)
    write(tmp_path / "in.npz", b=X, a=3 * X)
    tyke("run", path, "--input", "in.npz", "-o", "all.npz", "-o", "inner/é=all.npz", "-o", "y=y.npy", cwd=tmp_path)
    assert {name: each.tolist() for name, each in np.load(tmp_path / "all.npz").items()} == {
        "y": (-2 * X).tolist(),
        "z": abs(3 * X).tolist(),
        "inner/é": (2 * X).tolist(),
    }
    assert_exact(np.load(tmp_path / "y.npy"), -2 * X)
    done = tyke("run", path, "--input", "in.npz", "--input", "b=[0,0,0]", "-o", "y=y.npy", cwd=tmp_path)
    assert done.stdout == "y: float[1, 3] = -3, 6, -9\n"


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_a_damaged_npz_file_is_never_misread(tmp_path, write):
    write(tmp_path / "good.npz", x=X)
    good = (tmp_path / "good.npz").read_bytes()
    path = save(model([node("Neg", "x", "y")], {"x": X}, "y"), tmp_path)
    for at in range(0, len(good), 5):
        for bad in (good[:at], good[:at] + b"\xff" + good[at + 1 :]):
            (tmp_path / "bad.npz").write_bytes(bad)
            done = tyke("run", path, "--input", tmp_path / "bad.npz", exit_code=None)
            assert done.returncode == Code.BAD_ARGUMENT or done.stdout == "y: float[1, 3] = -1, 2, -3\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-o", "nothing=y.npy"], "no value 'nothing'"),
        (["-o", "y=y.csv"], ".npy, .npz or .pb"),
        (["-o", "y=x.npy"], "overwrite"),
        (["-o", "y=new.npy", "-o", "x=new.npy"], "different files"),
        (["-o", "y=new.npy", "--labels", "model.onnx"], "UTF-8"),
    ],
)
def test_a_bad_output_writes_nothing(tmp_path, flags, cause):
    np.save(tmp_path / "x.npy", X)
    assert cause in refusal(tmp_path, X, "--input", "x.npy", *flags)
    assert {each.name for each in tmp_path.iterdir()} == {"x.npy", "model.onnx"}


def test_outputs_that_are_not_asked_for_are_not_computed(tmp_path):
    path = save(model([node("Neg", "x", "y"), node("Gather", "x,i", "z")], {"x": X, "i": np.int64}, "y,z"), tmp_path)
    inputs = ["--input", "x=[1,2,3]", "--input", "i=9"]
    tyke("run", path, *inputs, exit_code=Code.RUN_FAILED)
    tyke("run", path, *inputs, "-o", f"y={tmp_path}/y.npy")


def test_floats_feed_a_narrow_input_with_a_note(tmp_path):
    np.save(tmp_path / "x.npy", X * 1.001)
    narrow = (X * 1.001).astype(ml_dtypes.bfloat16)
    assert_exact(fed(tmp_path, narrow, "--input", "x.npy"), narrow)
    np.save(tmp_path / "x.npy", X * 30000)
    path = save(model([node("Neg", "x", "y")], {"x": np.float16}, "y"), tmp_path)
    assert "to float16, which cannot hold 1 of" in tyke("run", path, "--input", tmp_path / "x.npy").stderr


PIXELS = np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)


@pytest.mark.parametrize(
    ("like", "flags", "expected"),
    [
        (declared(["n", 3, "h", "w"]), [], PIXELS.transpose(2, 0, 1)[None] / 255),
        (declared([12, 20, 3], TensorProto.UINT8), ["--bgr"], PIXELS[..., ::-1]),
        (declared([1, 12, 12, 3]), ["--crop", "--pixel-max", 255], PIXELS[None, :, 4:16]),
        (
            np.float32,
            ["--layout", "nhwc", "--mean", "0.5, 0.4,0", "--std", 2],
            (PIXELS[None] / 255 - [0.5, 0.4, 0]) / 2,
        ),
        (declared([1, 1, 12, 20]), [], np.array(Image.fromarray(PIXELS).convert("L"))[None, None] / 255),
    ],
)
def test_an_image(tmp_path, like, flags, expected):
    Image.fromarray(PIXELS).save(tmp_path / "photo.PNG")
    np.testing.assert_allclose(fed(tmp_path, like, "--input", "x=photo.PNG", *flags), expected, atol=1e-5, rtol=1e-6)


def test_an_image_is_scaled_as_pillow_does(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "photo.bmp")
    got = fed(tmp_path, declared(["h", "w", 3]), "--input", "photo.bmp", "--image-size", "5x30", "--pixel-max", 255)
    np.testing.assert_allclose(got, np.array(Image.fromarray(PIXELS).resize((30, 5), Image.BILINEAR)), atol=1.01)


@pytest.mark.parametrize(
    ("like", "flags", "cause"),
    [
        (np.float32, [], "--layout"),
        (X, [], "3 or 4 axes"),
        (declared([1, 3, 8, 8]), ["--mean", "0,5"], "--mean"),
        (declared([1, 3, 8, 8]), ["--std", "0"], "--std"),
        (declared([1, 3, 8, 8]), ["--image-size", "0"], "--image-size"),
        (declared([1, 3, 8, 8]), ["--image-size", "9"], "'x'"),
        (declared([1, 3, 8, 8]), [], "damaged"),
    ],
)
def test_a_bad_image(tmp_path, like, flags, cause):
    Image.fromarray(PIXELS).save(tmp_path / "photo.png")
    if cause == "damaged":
        (tmp_path / "photo.png").write_bytes((tmp_path / "photo.png").read_bytes()[:99])
    assert cause in refusal(tmp_path, like, "--input", "photo.png", *flags)


LABELS = 'tench, Tinca tinca\ncafé\n6" nail\n'


@pytest.mark.parametrize(
    "saved",
    [
        LABELS,
        "\ufeff" + LABELS.replace("\n", "\r\n"),
        LABELS.replace("\n", "\r").rstrip(),
        LABELS.replace("\n", " \xa0\n\n"),
        '"tench, Tinca tinca";;\ncafé;;\n"6"" nail";;\n;;\n',
    ],
    ids=range(5),
)
def test_top_classes_with_labels_however_they_were_saved(tmp_path, saved):
    (tmp_path / "labels.txt").write_bytes(saved.encode())
    path = save(model([node("Neg", "x", "y")], {"x": X}, "y"), tmp_path)
    done = tyke("run", path, "--input", "x=[1,-2,3]", "--top", 3, "--labels", tmp_path / "labels.txt")
    best = [line.split(maxsplit=2) for line in done.stdout.splitlines()[1:]]
    assert best == [["1", "2", "café"], ["0", "-1", "tench, Tinca tinca"], ["2", "-3", '6" nail']]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (LABELS.encode("utf-16"), "line 1 is not"),
        (LABELS.encode("cp1252"), "line 2 is not"),
        (b"name\na\nb\nc", "4 labels"),
    ],
)
def test_labels_that_cannot_be_used(tmp_path, saved, cause):
    (tmp_path / "labels.txt").write_bytes(saved)
    assert cause in refusal(tmp_path, X, "--input", "x=[1,-2,3]", "--labels", "labels.txt")


def encoder():
    """It fails unless the indices fit the table, the mask hides nothing and the rate is the one that it knows."""
    nodes = [node("Gather", "table,ids", "e"), node("Equal", "rate,known", "fits"), node("Cast", "fits", "one", to=7)]
    nodes += [node("Div", "attention_mask,one", "m"), node("Div", "ids,m", "y")]
    tokens = declared(["batch", "length"], TensorProto.INT64)
    inputs = {"ids": tokens, "attention_mask": tokens, "rate": np.array(0)}
    return model(nodes, inputs, "e,y", {"table": np.ones((7, 2), np.float32), "known": np.array(16000)})


@pytest.mark.parametrize(
    "saved", ["batch=2\nlength=50", "\ufeffids = 2, 50\r\n\r\n", '"ids=2";"50";;\n', "ids=[2x50]\t\n"], ids=range(4)
)
def test_bench_takes_shapes_and_makes_valid_inputs(tmp_path, saved):
    (tmp_path / "shapes.txt").write_bytes(saved.encode())
    done = tyke("bench", save(encoder(), tmp_path), "--shape", f"@{tmp_path}/shapes.txt", "--runs", 1)
    assert "input ids: int64[2, 50]\ninput attention_mask: int64[2, 50]\n" in done.stdout
    assert done.stderr == ""


def test_bench_says_which_extents_it_chose_and_writes_a_trace(tmp_path):
    path = save(encoder(), tmp_path)
    done = tyke("bench", path, "--runs", 2, "--json", "--trace", tmp_path / "trace.json")
    assert json.loads(done.stdout)["inputs"][0] == {"name": "ids", "type": "int64", "shape": [1, 1]}
    assert "--shape" in done.stderr
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert sorted(each["name"] for each in events) == ["Cast", "Div", "Div", "Equal", "Gather"]
    assert all(a["ph"] == "X" and a["ts"] + a["dur"] <= b["ts"] for a, b in zip(events, events[1:], strict=False))
    assert "attention_mask: int64[1, 3]" in tyke("bench", path, "--input", "ids=[1,2,3]", "--runs", 1).stdout
    assert "memory limit" in tyke("bench", path, "--shape", "length=9999999999", exit_code=Code.RUN_FAILED).stderr


def test_test_shows_the_largest_error(tmp_path):
    save(model([node("Neg", "x", "y")], {"x": X}, {"y": X}), tmp_path)
    write_values(tmp_path / "test_data_set_0", "input", [X])
    write_values(tmp_path / "test_data_set_0", "output", [-X + np.float32([0.5, 4, 1])])
    assert "the largest error is 4: element 1 is 2, expected 6" in tyke("test", tmp_path, exit_code=1).stdout
