"""Fourier transforms, windows and mel filters."""

import numpy as np

from sweep import Case, sweep, wide

from .operands import attribute

# Each radix alone and mixed, and primes past the largest radix.
LENGTHS = (1, 2, 3, 8, 15, 31, 37, 64, 74, 400)


def to_complex(x):
    x = wide(x)
    return x[..., 0] + 1j * x[..., 1] if x.shape[-1] == 2 else x[..., 0]


def to_parts(z):
    return np.stack([z.real, z.imag], -1)


def signal_size(z, axis):
    """What the terms of a transform along `axis` add up to, twice over for the reference's own error."""
    return 2 * np.abs(z).sum(axis, keepdims=True)[..., None]


@sweep("DFT")
def dft(make, version, T1):
    def case(shape, axis=None, length=None, inverse=0, onesided=0):
        x = make(T1, shape, -1, 1)
        along = (1 if version < 20 else -2) if axis is None else axis
        z, along = to_complex(x), along % len(shape)
        transform = [[np.fft.fft, np.fft.rfft], [np.fft.ifft, np.fft.irfft]][inverse][onesided]
        y = transform(z, length, along)
        y = y[..., None] if inverse and onesided else to_parts(y)
        inputs, attribute = ([x, length], axis) if version < 20 else ([x, length, axis], None)
        return Case(inputs, y, magnitude=signal_size(z, along), axis=attribute, inverse=inverse, onesided=onesided)

    for n in LENGTHS if make.thorough and not T1.is_narrow else (6, 37):
        yield case((2, n, 2))
        yield case((2, n, 1), onesided=1)
        yield case((2, n, 2), inverse=1)
        yield case((2, n // 2 + 1, 2), length=n, inverse=1, onesided=1)
    yield case((2, 3, 5, 1))
    yield case((4, 3, 5, 2), axis=0, length=7)
    yield case((2, 6, 3, 1), axis=-3, length=4, inverse=1)
    yield case((2, 6, 3, 2), axis=1, inverse=1, onesided=1)
    yield case((2, 6, 2), length=5, inverse=1, onesided=1)
    yield case((2, 3, 2), length=12, inverse=1, onesided=1)
    yield case((0, 4, 1))
    yield case((5, 1), axis=0)


@sweep("STFT")
def stft(make, T1):
    for shape, step, length, windowed, onesided in [
        ((2, 40, 1), 7, 16, True, None),
        ((1, 90, 1), 50, 37, False, 1),
        ((2, 12, 2), 1, 5, True, 0),
        ((1, 9, 1), 3, None, False, 0),
        ((0, 9, 1), 3, 4, False, 1),
    ]:
        n = length or shape[1]
        x, window = make(T1, shape, -1, 1), make(T1, (n,), 0, 1) if windowed else None
        frames = np.lib.stride_tricks.sliding_window_view(to_complex(x), n, 1)[:, ::step]
        frames = frames * wide(window) if windowed else frames
        y = to_parts(np.fft.fft(frames)[..., : n if onesided == 0 else n // 2 + 1])
        yield Case([x, step, window, length], y, magnitude=signal_size(frames, -1), onesided=onesided)
        if windowed and shape[2] == 1:
            yield Case([x[..., 0], step, window], y, magnitude=signal_size(frames, -1))


@sweep("HannWindow", "HammingWindow", "BlackmanWindow")
def window(op, version, T2):
    terms = {"HannWindow": (0.5, 0.5, 0), "HammingWindow": (25 / 46, 21 / 46, 0), "BlackmanWindow": (0.42, 0.5, 0.08)}
    if op == "HammingWindow" and version >= 29:
        terms[op] = (attribute(0.54), attribute(0.46), 0)
        yield Case([2], np.array([1, 5]), alpha=3.0, beta=2.0, output_datatype=T2.code)
    for size, periodic in [(0, None), (1, 1), (10, None), (9, 0), (2, 0), (300, 1)]:
        angle = 2 * np.pi * np.arange(size) / (size - (periodic == 0))
        y = terms[op][0] - terms[op][1] * np.cos(angle) + terms[op][2] * np.cos(2 * angle)
        y = np.isclose(y, 1, 0, 1e-7).astype(int) if T2.is_integer else y
        yield Case([size], y, magnitude=1.0, periodic=periodic, output_datatype=T2.code)


@sweep("MelWeightMatrix")
def mel_weight_matrix(T3):
    # The third has filters narrower than a bin, and the fourth passes half the sample rate.
    for bands, length, rate, lower, upper in [
        (8, 64, 400, 0, 192),
        (5, 101, 451, 20, 224),
        (20, 16, 400, 0, 192),
        (4, 32, 150, 16, 192),
        (0, 8, 400, 0, 192),
    ]:
        mels = np.linspace(*(2595 * np.log10(1 + np.array([lower, upper]) / 700)), bands + 2, endpoint=False)
        corners = ((length + 1) * 700 * (10 ** (mels / 2595) - 1) // rate).astype(int)
        y = np.zeros((length + corners.max() + 1, bands))
        for band in range(bands):
            left, peak, right = corners[band : band + 3]
            y[left : peak + 1, band] = np.linspace(0, 1, peak - left + 1)
            y[peak : right + 1, band] = np.linspace(1, 0, right - peak + 1)
            y[peak, band] = 1
        y = y[: length // 2 + 1]
        y = y.astype(int) if T3.is_integer else y
        yield Case([bands, length, rate, lower, upper], y, magnitude=1.0, output_datatype=T3.code)
