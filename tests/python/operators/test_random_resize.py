"""Seeded random Resize and GridSample models, against ONNX's reference and ONNX Runtime."""

import numpy as np
import pytest

from harness import assert_close, assert_exact, node_model, run, run_onnxruntime, run_reference
from sweep.resize_reference import NEAREST, resize

TRANSFORMS = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]


def random_resize(rng, mode):
    """An input; roi, scales and sizes; and attributes. No output extent is 1, where the reference leaves the text."""
    x = rng.normal(size=rng.integers(5, 40, rng.integers(1, 4))).astype(np.float32)
    axes = rng.permutation(x.ndim)[: rng.integers(1, x.ndim + 1)].tolist()
    how = {"mode": mode, "axes": axes, "coordinate_transformation_mode": str(rng.choice(TRANSFORMS))}
    roi = scales = sizes = None
    if rng.random() < 0.5:
        scales = rng.uniform(0.4, 3, len(axes)).astype(np.float32)
    else:
        sizes = rng.integers(2, 50, len(axes))
        if rng.random() < 0.3:
            roi = rng.uniform(-0.3, 1.3, 2 * len(axes))
            how |= {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 7.0}
        elif rng.random() < 0.3:
            sizes += 14
            how["keep_aspect_ratio_policy"] = str(rng.choice(["not_larger", "not_smaller"]))
    return [x, roi, scales, sizes], how


@pytest.mark.parametrize("seed", range(150))
def test_filtered_resize(seed):
    """Sizes give whole positions, next to which ONNX's reference can pick the wrong element, and it lacks the
    correction of `align_corners`. Fractions judge those.
    """
    rng = np.random.default_rng(seed)
    inputs, how = random_resize(rng, str(rng.choice(["linear", "cubic"])))
    how |= {"antialias": int(rng.integers(2)), "exclude_outside": int(rng.integers(2)), "cubic_coeff_a": -0.5}
    model, feed = node_model("Resize", inputs, **how)
    trusted = inputs[3] is None and how["coordinate_transformation_mode"] != "align_corners"
    expected = run_reference(model, feed) if trusted else [resize(*inputs, **how).astype(np.float32)]
    assert_close(run(model, feed), expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("seed", range(150))
def test_nearest_resize_agrees_with_exact_fractions(seed):
    """Both other implementations round the position before they pick, and so break some ties the wrong way."""
    rng = np.random.default_rng(seed)
    inputs, how = random_resize(rng, "nearest")
    how["nearest_mode"] = str(rng.choice(list(NEAREST)))
    assert_exact(run(*node_model("Resize", inputs, **how)), [resize(*inputs, **how)])


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("scale", [0.5, 2])
def test_large_image_agrees_with_onnxruntime_on_any_thread_count(mode, scale):
    x = np.random.default_rng(0).normal(size=(2, 7, 90, 122)).astype(np.float32)
    model, feed = node_model("Resize", [x, None, np.float32([1, 1, scale, scale])], opset=19, mode=mode)
    alone = run(model, feed, threads=1)
    assert_close(alone, run_onnxruntime(model, feed), rtol=1e-5, atol=1e-5)
    assert_exact(run(model, feed, threads=7), alone)


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_align_corners_by_scales_agrees_with_onnxruntime(mode):
    x = np.random.default_rng(0).normal(size=(1, 2, 9, 13)).astype(np.float32)
    how = {"mode": mode, "coordinate_transformation_mode": "align_corners"}
    model, feed = node_model("Resize", [x, None, np.float32([1, 1, 0.7, 1.6])], opset=19, **how)
    assert_close(run(model, feed), run_onnxruntime(model, feed), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize(("op", "opset"), [("Upsample", 9), ("Resize", 10), ("Resize", 19)])
def test_the_float_ratio_of_two_sizes_gives_that_size(op, opset):
    """For some of these pairs even the product in float is short."""
    how = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"} if opset > 10 else {}
    for old in (7, 10, 11, 41, 55):
        for new in range(1 if how else old, old + 25):
            x, scales = np.arange(old, dtype=np.float32), np.float32([new]) / np.float32(old)
            y = run(*node_model(op, [x, None, scales] if how else [x, scales], opset=opset, **how))
            assert_exact(y, [x[np.arange(new) * old // new]])


@pytest.mark.parametrize(
    ("old", "scale", "new"), [(10, 0.7, 7), (10, 0.699999, 6), (7, 0.5, 3), (2**24 + 1023, 2**-10, 2**14)]
)
def test_other_scales_round_down(old, scale, new):
    [y] = run(*node_model("Resize", [np.zeros(old, bool), None, np.float32([scale])]))
    assert y.shape == (new,)


@pytest.mark.parametrize("policy", ["not_larger", "not_smaller"])
def test_keeping_the_aspect_ratio_gives_whole_sizes(policy):
    for new in range(1, 50):
        inputs = [np.zeros((49, 98), np.float32), None, None, np.array([new, 2 * new])]
        assert run(*node_model("Resize", inputs, keep_aspect_ratio_policy=policy))[0].shape == (new, 2 * new)


@pytest.mark.parametrize("seed", range(60))
def test_grid_sample(seed):
    """Outside a border, ONNX Runtime's cubic overshoots the border's values that the text asks for."""
    rng = np.random.default_rng(seed)
    axes = int(rng.integers(2, 4))
    x = rng.normal(size=(2, 3, *rng.integers(2, 12, axes))).astype(np.float32)
    grid = rng.uniform(-2.5, 2.5, (2, *rng.integers(1, 20, axes), axes)).astype(np.float32)
    how = {
        "mode": str(rng.choice(["nearest", "linear", "cubic"][: 5 - axes])),
        "padding_mode": str(rng.choice(["zeros", "border", "reflection"])),
        "align_corners": int(rng.integers(2)),
    }
    model, feed = node_model("GridSample", [x, grid], opset=20, **how)
    oracle = run_reference if (how["mode"], how["padding_mode"]) == ("cubic", "border") else run_onnxruntime
    assert_close(run(model, feed, threads=2), oracle(model, feed), rtol=1e-4, atol=1e-4)
