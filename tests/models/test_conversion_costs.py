"""Conversions of real networks, judged on images that were not among their samples."""

import json

import numpy as np
import onnx
import pytest
from PIL import Image, ImageDraw, ImageFont
from sklearn.datasets import load_sample_images

from zoo import WORKLOADS
from zoo.running import exact_onnxruntime_outputs, onnxruntime_outputs, relative_error, tyke, tyke_outputs
from zoo.sentences import SENTENCES
from zoo.variants import statically_quantized

pytestmark = pytest.mark.models

PHOTOS = load_sample_images().images


def crop(rng, side):
    photo, size = PHOTOS[rng.integers(len(PHOTOS))], rng.integers(150, 420)
    top, left = (rng.integers(extent - size) for extent in photo.shape[:2])
    return Image.fromarray(photo[top : top + size, left : left + size]).resize((side, side))


def page(rng):
    """Lines of text, on paper or on a pale photo."""
    image = Image.blend(crop(rng, 320), Image.new("RGB", (320, 320), "white"), rng.uniform(0.5, 1))
    for top in range(10, 290, int(rng.integers(40, 70))):
        font = ImageFont.load_default(int(rng.integers(14, 30)))
        ImageDraw.Draw(image).text((rng.integers(5, 90), top), rng.choice(SENTENCES)[:24], "black", font)
    return image


def test_the_text_detector_meets_its_bound_on_other_images(tmp_path):
    detector, converted, rng = WORKLOADS["ocr_detection"].model(), tmp_path / "small.onnx", np.random.default_rng(0)
    for name, count in [("samples", 4), ("others", 12)]:
        (tmp_path / name).mkdir()
        for number in range(count):
            page(rng).save(tmp_path / name / f"{number}.png")
    scaling = ["--mean", 0.5, "--std", 0.5]
    samples = ["--samples", tmp_path / "samples", *scaling, "--max-error", 0.02, "--keep-io-types"]
    tyke("convert", detector, "--to", "float16", *samples, "-o", converted)
    onnx.checker.check_model(converted, full_check=True)
    tyke("compare", detector, converted, "--samples", tmp_path / "others", *scaling, "--max-error", 0.02)
    weights = json.loads(tyke("info", converted, "--json"))["weights"]
    assert weights["float16"]["elements"] > 5 * weights["float"]["elements"]


@pytest.mark.parametrize("name", ["mobilenet_v2", "mobilenet_v3"])
def test_static_int8_agrees_as_well_as_onnx_runtime_s(name, tmp_path):
    original, [feed], rng = WORKLOADS[name].model(), WORKLOADS[name].inputs(), np.random.default_rng(1)
    images = [np.array(crop(rng, 224), np.float32).transpose(2, 0, 1)[None] / 58 - 2 for _ in range(32)]
    samples, others = [{feed: each} for each in images[:16]], [{feed: each} for each in images[16:]]
    (tmp_path / "samples").mkdir()
    for number, sample in enumerate(samples):
        np.savez(tmp_path / f"samples/{number}.npz", **sample)
    ours, theirs = tmp_path / "ours.onnx", tmp_path / "theirs.onnx"
    tyke("convert", original, "--to", "int8", "--samples", tmp_path / "samples", "-o", ours)
    onnx.checker.check_model(ours, full_check=True)
    onnx.save(statically_quantized(original, samples, "QDQ", signed=True), theirs)
    exact = np.array([onnxruntime_outputs(original, each)[0] for each in others])

    def distance(run, path):
        return np.linalg.norm(np.array([run(path, each)[0] for each in others]) - exact)

    allowed = 1.05 * distance(exact_onnxruntime_outputs, theirs)
    assert distance(tyke_outputs, ours) <= allowed
    assert distance(exact_onnxruntime_outputs, ours) <= allowed


@pytest.mark.parametrize(("to", "bound"), [("int8", 0.05), ("int4", 0.4)])
def test_integer_weights_of_an_encoder(to, bound, tmp_path):
    original, inputs = WORKLOADS["minilm_16"].model(), WORKLOADS["minilm_16"].inputs()
    tyke("convert", original, "--to", to, "-o", tmp_path / "small.onnx")
    assert (tmp_path / "small.onnx").stat().st_size < 0.3 * original.stat().st_size
    for run in (tyke_outputs, onnxruntime_outputs):
        assert relative_error(run(tmp_path / "small.onnx", inputs), onnxruntime_outputs(original, inputs)) < bound
