"""Seeded random convolutions and pools against ONNX Runtime, within what both it and the spec allow."""

import numpy as np
import pytest

from harness import assert_exact, node_model, run, run_onnxruntime

ROUNDS = 40


def random_window(rng, dilated=True, ranks=(1, 2, 2, 3)):
    """Spatial extents that hold at least one window, and the attributes."""
    rank = rng.choice(ranks)
    kernel, strides = rng.integers(1, 5, rank), rng.integers(1, 4, rank)
    auto_pad = rng.choice(["NOTSET"] * 4 + ["SAME_UPPER", "SAME_LOWER", "VALID"])
    same = auto_pad.startswith("SAME")
    dilations = rng.integers(1, 3 if dilated and not same else 2, rank)
    attributes = {
        "kernel_shape": kernel,
        "strides": np.minimum(strides, kernel) if same else strides,
        "dilations": dilations,
    }
    if auto_pad == "NOTSET":
        attributes["pads"] = rng.integers(0, np.tile(kernel, 2))
    extents = (kernel - 1) * dilations + 1 + rng.integers(0, 40 // rank**2 + 1, rank)
    return extents.tolist(), {name: value.tolist() for name, value in attributes.items()} | {"auto_pad": str(auto_pad)}


def random_groups(rng):
    """The number of groups, and the input and output channels of each."""
    return (int(rng.integers(1, 40)), 1, 1) if rng.random() < 0.25 else rng.integers(1, [4, 36, 36]).tolist()


def normal(rng, *shape):
    return rng.standard_normal(shape, np.float32)


def codes(rng, dtype, *shape):
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def conv(rng):
    (extents, attributes), (group, inputs, outputs) = random_window(rng), random_groups(rng)
    x, w = (
        normal(rng, rng.integers(1, 3), group * inputs, *extents),
        normal(rng, group * outputs, inputs, *attributes["kernel_shape"]),
    )
    return [x, w, normal(rng, len(w))][: rng.integers(2, 4)], attributes | {"group": group}


def conv_transpose(rng):
    (x, w, *bias), attributes = conv(rng)
    w = normal(rng, x.shape[1], len(w) // attributes["group"], *w.shape[2:])
    if not attributes["auto_pad"].startswith("SAME"):
        attributes["output_padding"] = rng.integers(0, attributes["strides"]).tolist()
    return [x, w, *bias], attributes


def conv_integer(rng):
    (x, w, *_), attributes = conv(rng)
    return [codes(rng, np.uint8, *shape) for shape in (x.shape, w.shape, (), ())], attributes


def qlinear_conv(rng):
    (x, w, x_zero, w_zero), attributes = conv_integer(rng)
    scales = np.float32(2.0) ** rng.integers(-2, 1, len(w)).astype(np.float32)
    bias = rng.integers(-9999, 9999, len(w), np.int32)
    inputs = [x, np.float32(1), x_zero, w, scales, w_zero, np.float32(1024), np.uint8(128), bias]
    return list(map(np.asarray, inputs)), attributes


def pool(rng, **choices):
    extents, attributes = random_window(rng)
    if attributes["auto_pad"] == "NOTSET":
        attributes["ceil_mode"] = int(rng.integers(2))
    attributes |= {name: int(rng.choice(values)) for name, values in choices.items()}
    return [normal(rng, *rng.integers(1, 4, 2), *extents)], attributes


def random_boxes(rng, x):
    corners = np.sort(rng.uniform(-2, max(x.shape[2:]) + 2, (5, 2, 2)), axis=1)
    return corners.reshape(5, 4).astype(np.float32), rng.integers(0, len(x), 5)


def roi_align(rng):
    x = normal(rng, 2, 3, *rng.integers(1, 14, 2))
    sizes = dict(
        zip(["output_height", "output_width", "sampling_ratio"], rng.integers([1, 1, 0], 5).tolist(), strict=True)
    )
    return [x, *random_boxes(rng, x)], sizes | {
        "mode": str(rng.choice(["avg", "max"])),
        "coordinate_transformation_mode": str(rng.choice(["half_pixel", "output_half_pixel"])),
        "spatial_scale": rng.uniform(0.3, 1.2),
    }


def max_roi_pool(rng):
    x = normal(rng, 2, 3, *rng.integers(1, 14, 2))
    boxes, images = random_boxes(rng, x)
    rois = np.column_stack([images, boxes]).astype(np.float32)
    return [x, rois], {"pooled_shape": rng.integers(1, 6, 2).tolist(), "spatial_scale": rng.uniform(0.3, 1.2)}


GENERATORS = {
    "Conv": conv,
    "ConvTranspose": conv_transpose,
    "ConvInteger": conv_integer,
    "QLinearConv": qlinear_conv,
    "MaxPool": lambda rng: pool(rng, storage_order=[0, 1]),
    "AveragePool": lambda rng: pool(rng, count_include_pad=[0, 1]),
    "LpPool": lambda rng: pool(rng, p=[1, 2, 3]),
    "RoiAlign": roi_align,
    "MaxRoiPool": max_roi_pool,
}


@pytest.mark.parametrize("op", GENERATORS)
def test_random_nodes(op):
    for seed in range(ROUNDS):
        inputs, attributes = GENERATORS[op](np.random.default_rng(seed))
        outputs = 2 if op == "MaxPool" and seed % 2 else 1
        constants = range(1, len(inputs)) if seed % 4 else ()
        model, feed = node_model(op, inputs, opset=19, outputs=outputs, constants=constants, **attributes)
        model.ir_version = 10
        expected = run_onnxruntime(model, feed)
        for passes in ("off", "on"):
            alone = run(model, feed, passes=passes, threads=1)
            assert_exact(run(model, feed, passes=passes, threads=7), alone)
            for got, wanted in zip(alone, expected, strict=True):
                allowed = 1e-5 * np.abs(wanted).max() if wanted.dtype == np.float32 else 0
                note = f"seed {seed}, passes {passes}: {inputs[0].shape} {attributes}"
                np.testing.assert_allclose(got, wanted, rtol=0, atol=allowed, err_msg=note, strict=True)
