"""A 3 x 3 convolution that a session runs by Winograd's method is as exact as a direct sum where that shows."""

import numpy as np
import pytest

from harness import assert_exact, model, node, run
from harness.marks import needs

pytestmark = [
    needs("Conv", "Transpose"),
    # Blocks of 4 x 4 outputs, whole and cut by the edges; of 2 x 2; and several panels of ragged channels.
    pytest.mark.parametrize(
        ("height", "width", "inputs", "outputs"), [(16, 20, 32, 16), (9, 11, 16, 32), (14, 19, 21, 70)]
    ),
]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def x(rng, height, width, inputs):
    return rng.standard_normal((2, inputs, height, width), np.float32)


@pytest.fixture
def w(rng, inputs, outputs):
    return rng.standard_normal((outputs, inputs, 3, 3), np.float32)


def direct(x, w, pad=1):
    padded = np.pad(x.astype(np.float64), [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
    with np.errstate(invalid="ignore"):
        return np.einsum("nchwij,mcij->nmhw", windows, w.astype(np.float64))


def convolve(x, w, pad=1):
    """The result, which has the same bits on any number of threads."""
    proto = model([node("Conv", "x,w", "y", pads=[pad] * 4)], dict(x=x), "y", dict(w=w))
    [y] = run(proto, [x], threads=1)
    assert_exact(run(proto, [x], threads=3), [y])
    return y


def check(x, w, pad=1, sizes=None):
    """Each output's error is a small share of its own window's terms, so a window of zeros gives zero."""
    y, expected = convolve(x, w, pad), direct(x, w, pad)
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(y[~finite], expected[~finite])
    allowed = 2e-5 * direct(np.abs(x), np.abs(w) if sizes is None else sizes, pad)[finite]
    assert np.all(np.abs(y[finite] - expected[finite]) <= allowed)


def test_ordinary_data_keeps_the_fast_method(x, w):
    """A direct sum of a window has the same bits wherever the window lies in its block; Winograd's does not."""
    x = np.maximum(x, 0)
    check(x, w)
    moved = convolve(np.roll(x, 1, axis=3), w)
    assert np.mean(moved[..., 2:-1] != convolve(x, w)[..., 1:-2]) > 0.5


@pytest.mark.parametrize("value", [1e4, 1e8, -1e30, np.inf, -np.inf, np.nan])
def test_an_extreme_value_stays_in_its_windows(x, w, value):
    """A window that holds it may see rounding noise from its product with any tap of the filter."""
    sizes = np.abs(w)
    sizes[:, -1] = sizes[:, -1].max(axis=(1, 2), keepdims=True)
    for shift in range(4):
        spiked = x.copy()
        spiked[0, -1, shift::7, 3 - shift :: 9] = value
        check(spiked, w, sizes=sizes)


def test_large_values_whose_transforms_overflow(x, w):
    check(x * np.float32(5e37), w * np.float32(1e-3))
    check(x * np.float32(1e-3), w * np.float32(5e37))


def test_a_spike_in_a_channel_of_small_values_with_large_weights(x, w):
    x[:, 1:] *= 1e5
    w[:, 1:] /= 1e5
    x[:, 0, 4, 5] = 1e5
    check(x, w)


@pytest.mark.parametrize("pad", [0, 1, 4])
@pytest.mark.parametrize("share", [0, 0.03, 0.3])
def test_windows_of_zeros_give_zero(rng, x, w, share, pad):
    check(x * (rng.random(x[:, :1].shape) < share), w, pad)


def test_an_image_in_a_frame_of_zeros_or_of_faint_values(x, w):
    for factor in (0, 1e-6):
        framed = x * np.float32(factor)
        framed[..., 3:7, 5:-2] = x[..., 3:7, 5:-2]
        check(framed, w)


def test_filters_that_read_only_some_channels(rng, x, w):
    """The other channels have no zeros, so the pixels do not tell where a result is zero."""
    x[:, :8] *= rng.random(x[:, :1].shape) < 0.05
    w[::2, 8:] = 0
    check(x, w)


@pytest.mark.parametrize("taps", [[0, 1, 0, 1, 1, 1, 0, 1, 0], [1, 0, 0] * 3, [1e7] + [1] * 8, [1] * 8 + [3e3]])
def test_filters_with_uneven_taps(rng, x, w, taps):
    w[1::5] *= np.reshape(taps, (3, 3))
    check(x, w)
    check(x * (rng.random(x[:, :1].shape) < 0.5), w)


@pytest.mark.parametrize("value", [1e5, 1e30, np.inf, np.nan])
def test_an_extreme_weight(x, w, value):
    w[1, 2, 1, 1] = w[-1, -1, 0, 1] = value
    w[5, 3] = value
    check(np.maximum(x, 0), w)


def test_filters_of_zeros_and_filters_that_copy(x, w):
    w[:4] = 0
    w[2, 5, 1, 1] = 1
    y = convolve(x, w)
    assert not y[:, :2].any()
    assert_exact(y[:, 2], x[:, 5])


@pytest.mark.parametrize(("x_range", "w_range", "step"), [(2, 2, 1), (256, 128, 1), (50000, 2, 1), (8, 3000, 1 / 64)])
@pytest.mark.parametrize("signed", [False, True])
def test_whole_numbers_give_exact_sums(rng, x, w, x_range, w_range, step, signed):
    x = rng.integers(1 - x_range if signed else 0, x_range, x.shape).astype(np.float32) * np.float32(step)
    w = rng.integers(1 - w_range if signed else 0, w_range, w.shape).astype(np.float32) * np.float32(step)
    np.testing.assert_array_equal(convolve(x, w), direct(x, w))


def test_whole_numbers_beside_fractions_give_exact_sums(x, w):
    x[..., :7] = np.round(x[..., :7] * 9)
    w[3] = np.round(w[3] * 9)
    np.testing.assert_array_equal(convolve(x, w)[:, 3, :, :6], direct(x, w)[:, 3, :, :6])
