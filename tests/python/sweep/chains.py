"""The operators that runs of elementwise nodes are lowered to. graphs/test_chains.py tries every kind of step."""

import numpy as np

from sweep import Case, sweep

from .conv import quantize

ADD, MULTIPLY, DEQUANTIZE, CONSTANT, RELU = 0, 2, 12, 14, 15


def scaled_sums(make, V):
    """Inputs, attributes and the result of Relu(x + 2 * terms), in whole numbers."""
    for shape, other in [((5,), ()), ((3, 700), (700,)), ((2, 9, 40), (2, 1, 40)), ((4, 1), (1, 6))]:
        x, terms = make("int8", shape, 0, 100).astype(V.dtype), make("int8", other).astype(np.float32)
        read = [RELU, 0, 0, 0, 0, 0] if V.is_float else [DEQUANTIZE, 0, 0, 1, 0, 0]
        steps = [
            read,
            [CONSTANT, 0, 0, 2, 0, 0],
            [MULTIPLY, 1, 3, 0, 0, 0],
            [ADD, 2, 4, 0, 0, 0],
            [RELU, 5, 5, 0, 0, 0],
        ]
        attributes = {
            "steps": [code for step in steps for code in step[:3]],
            "numbers": [float(number) for step in steps for number in step[3:]],
        }
        yield [x, terms], attributes, np.maximum(x + 2 * terms, 0)


@sweep("Chain")
def chain(make, V):
    for inputs, attributes, y in scaled_sums(make, V):
        yield Case(inputs, y, **attributes)


@sweep("QuantizingChain", pairs=("T", "V"))
def quantizing_chain(make, T, V):
    for inputs, attributes, y in scaled_sums(make, V):
        zero = make.any(T, ())
        yield Case([zero, *inputs], quantize(y, 2, zero), y_scale=2.0, **attributes)


@sweep("CodeTable", pairs=("T1", "T2"))
def code_table(make, T1, T2):
    for shape in [(), (3, 7), (5000,)]:
        x, table = make.any(T1, shape), make.any(T2, (256,))
        yield Case([x, table], table[x.view(np.uint8)])
