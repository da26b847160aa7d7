"""Pack, Unpack and DequantizePacked."""

import math
import re

import numpy as np
import onnx

from harness import node_model, run_reference
from sweep import Case, sweep, wide

# Each format's elements and bytes in a block, from the table in the spec.
FORMATS = {
    name: (int(elements), int(size))
    for name, elements, size in re.findall(
        r"\| (gguf:\w+) \| \w+ \| (\d+) \| (\d+) \|", onnx.defs.get_schema("DequantizePacked").doc
    )
}


def packed_row(codes, radix, group, word_bits):
    width = (radix**group - 1).bit_length()
    whole = sum(int(code) * radix ** (i % group) << (i // group * width) for i, code in enumerate(codes))
    words = math.ceil(math.ceil(len(codes) / group) * width / word_bits)
    return np.array([(whole >> (i * word_bits)) % 2**word_bits for i in range(words)], np.uint64)


@sweep("Pack", "Unpack", exact=True)
def pack(make, op, TStorage):
    spellings = [{"bits": bits} for bits in range(1, 9)]
    spellings += [{"radix": radix, "group_size": size} for radix, size in [(3, 5), (5, 3), (256, 7), (2, 62), (3, 39)]]
    for attributes in spellings:
        radix, group = attributes.get("radix") or 2 ** attributes["bits"], attributes.get("group_size", 1)
        for shape, axis in [((83,), None), ((2, 11, 3), 1), ((3, 0), -1)]:
            codes, along = make("uint8", shape, 0, radix - 1), axis or -1
            words = np.apply_along_axis(packed_row, along, codes, radix, group, TStorage.info.bits).astype(TStorage)
            if op == "Pack":
                yield Case([codes], words, axis=axis, output_type=TStorage.code, **attributes)
            else:
                yield Case([words, shape[along]], codes, axis=axis, **attributes)


@sweep("DequantizePacked", ulps=0)
def dequantize_packed(make, T):
    """The spec defines the formats with code, so onnx's is the reference. Random bytes reach every field."""
    assert len(FORMATS) == 27
    for name, (elements, size) in FORMATS.items():
        for rows in (6, 0):
            x, attributes = make("uint8", (rows * 2 * size,), 0, 255), {"format": name, "shape": [rows, 2 * elements]}
            [y] = run_reference(*node_model("DequantizePacked", [x], **attributes))
            yield Case([x], wide(y), output_dtype=T.code, **attributes)
