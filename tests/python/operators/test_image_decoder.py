"""ImageDecoder on every format, against Pillow, and on damaged files."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

from harness import Code, TykeError, assert_exact, run_node

PIXELS = np.random.default_rng(0).integers(256, size=(11, 13, 4), dtype=np.uint8)
UNDECODED = np.zeros((0, 0, 3), np.uint8)

# The format, Pillow's mode, and options for saving.
FILES = [
    *[("PNG", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
    *[("BMP", mode, {}) for mode in ("1", "L", "P", "RGB", "RGBA")],
    *[("PPM", mode, {}) for mode in ("1", "L", "RGB")],
    *[("TIFF", mode, {}) for mode in ("1", "L", "P", "RGB", "RGBA")],
    *[("TIFF", "RGB", {"compression": method}) for method in ("tiff_lzw", "tiff_adobe_deflate", "packbits")],
    *[("JPEG", "RGB", {"subsampling": level}) for level in (0, 1, 2)],
    *[("JPEG", mode, {"progressive": True}) for mode in ("L", "RGB", "CMYK")],
    *[("JPEG2000", mode, {}) for mode in ("L", "RGB", "RGBA")],
    ("JPEG2000", "RGB", {"no_jp2": True}),
    ("WEBP", "RGB", {}),
    ("WEBP", "RGBA", {"lossless": True}),
]
each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: "-".join(map(str, [*file[:2], *file[2].values()])))


def encoded(file_format, mode, options):
    stream = io.BytesIO()
    image = Image.fromarray(PIXELS if "A" in mode else PIXELS[..., :3])
    image.convert(mode).save(stream, file_format, **options)
    return stream.getvalue()


def decode(stream, **arguments):
    return run_node("ImageDecoder", [np.frombuffer(stream, np.uint8)], **arguments)[0]


@each_file
def test_matches_pillow(file):
    stream = encoded(*file)
    expected = Image.open(io.BytesIO(stream)).convert("RGB")
    assert_exact(decode(stream), np.asarray(expected))
    assert_exact(decode(stream, pixel_format="Grayscale"), np.asarray(expected.convert("L"))[..., None])


@each_file
def test_damaged_files_give_an_image_or_nothing(file):
    stream, rng = encoded(*file), np.random.default_rng(1)
    for length in (3, 20, len(stream) // 2):
        assert_exact(decode(stream[:length]), UNDECODED)
    for _ in range(20):
        damaged = bytearray(stream)
        damaged[rng.integers(min(len(stream), 200))] = rng.integers(256)
        try:
            assert decode(bytes(damaged), options={"memory": 2**22}).shape[2] == 3
        except TykeError as refusal:
            assert refusal.code == Code.RUN_FAILED and "memory" in refusal.message


@pytest.mark.parametrize("file_format", ["PNG", "PPM", "TIFF", "JPEG2000"])
def test_sixteen_bits_are_scaled(file_format):
    stream = io.BytesIO()
    Image.fromarray(PIXELS[..., 0].astype(np.uint16) * 257).save(stream, file_format)
    assert_exact(decode(stream.getvalue()), PIXELS[..., [0, 0, 0]])


@pytest.mark.parametrize(
    ("stream", "expected"),
    [
        (b"P1 # a comment\n3 1 01 0", [[255] * 3, [0] * 3, [255] * 3]),
        (b"P2\n2 1\n15\n15 5", [[255] * 3, [85] * 3]),
        (b"P3 1 1 255 1 2 3", [[1, 2, 3]]),
    ],
)
def test_portable_text_formats(stream, expected):
    assert_exact(decode(stream), np.array([expected], np.uint8))


def bitmap(width, height, bits, compression, table, data):
    info = struct.pack("<IiiHHI20x", 40, width, height, 1, bits, compression) + table
    return b"BM" + struct.pack("<I4xI", 14 + len(info) + len(data), 14 + len(info)) + info + data


def test_bitmap_runs():
    greys = b"".join(bytes([10 * i] * 3 + [0]) for i in range(16))
    expected = np.array([[0, 0, 0, 50, 0], [10, 10, 20, 30, 40]], np.uint8)[..., None].repeat(3, axis=2)
    eight = bytes([2, 1, 0, 3, 2, 3, 4, 0, 0, 0, 0, 2, 3, 0, 1, 5, 0, 1])
    four = bytes([2, 0x11, 0, 3, 0x23, 0x40, 0, 0, 0, 2, 3, 0, 1, 0x5F, 0, 1])
    assert_exact(decode(bitmap(5, 2, 8, 1, greys, eight)), expected)
    assert_exact(decode(bitmap(5, 2, 4, 2, greys, four)), expected)


def test_bitmap_fields_from_the_top():
    stream = bitmap(1, -2, 16, 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F), struct.pack("<H2xH2x", 0xF81F, 0x7E0))
    assert_exact(decode(stream), np.array([[[255, 0, 255]], [[0, 255, 0]]], np.uint8))


def test_a_huge_image_meets_the_memory_limit():
    with pytest.raises(TykeError, match="memory") as refusal:
        decode(bitmap(2**31 - 1, 2**31 - 1, 8, 1, b"", bytes([0, 1])))
    assert refusal.value.code == Code.RUN_FAILED
