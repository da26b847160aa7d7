"""One call of an operator, the random values that it is made of, and the register of makers."""

import zlib

import numpy as np

from harness import node, node_model

MAKERS = {}


def maker(*operators):
    """Registers a function of a `Draw` that gives a `Call`."""

    def register(function):
        MAKERS.update(dict.fromkeys(operators, function))
        return function

    return register


def seeded_call(op, seed):
    call = MAKERS[op](Draw(op, seed))
    call.op = op
    return call


class Call:
    """Inputs and attributes, of which None is left out. `outputs` is as for `node_model`.

    atol:    how far floats may differ, beside a relative 1e-4
    steps:   how far a quantised result may differ. ONNX Runtime rounds twice in some kernels
    fixed:   the inputs that ONNX Runtime wants as constants
    narrow:  the inputs that may have any float type, by default all that are float
    zero:    what ONNX Runtime gets for an omitted zero point, where it fails without one though its schema allows that
    """

    def __init__(self, inputs, /, outputs=1, atol=1e-5, steps=0, fixed=(), narrow=None, zero=None, **attributes):
        self.op = None
        self.inputs = [None if x is None else np.asarray(x) for x in inputs]
        self.peer_inputs = [zero if x is None else x for x in self.inputs]
        for values in (self.inputs, self.peer_inputs):
            while values[-1] is None:
                values.pop()
        self.outputs, self.attributes, self.atol, self.steps, self.fixed = outputs, attributes, atol, steps, fixed
        floats = [i for i, x in enumerate(self.inputs) if x is not None and x.dtype == np.float32]
        self.narrow = floats if narrow is None else [i for i in floats if i in narrow]

    def model(self, inputs=None, constant_arguments=False):
        """The model and the values to feed it. With `constant_arguments`, only the first input is fed."""
        inputs = inputs or self.inputs
        constants = range(1, len(inputs)) if constant_arguments else self.fixed
        proto, feed = node_model(self.op, inputs, domain="com.microsoft", outputs=self.outputs, constants=constants)
        proto.graph.node[0].attribute.extend(node(self.op, "", "", **self.attributes).attribute)
        proto.ir_version, proto.opset_import[0].version = 10, 21
        return proto, feed


class Draw:
    def __init__(self, op, seed):
        self.op = op
        self.rng = np.random.default_rng([zlib.crc32(op.encode()), seed])

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def flag(self):
        return self.pick(0, 1)

    def maybe(self, value):
        return self.pick(value, None)

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def extents(self, rank, most=5):
        return [self.between(1, most) for _ in range(rank)]

    def floats(self, *shape):
        """Multiples of 1/16 within 1, which float16 and bfloat16 hold exactly."""
        return np.asarray(self.rng.integers(-16, 17, shape) / 16, np.float32)

    def integers(self, dtype, low, high, *shape):
        return np.asarray(self.rng.integers(low, high + 1, shape), dtype)

    def byte_type(self):
        return self.pick(np.uint8, np.int8)

    def codes(self, dtype, *shape):
        return self.integers(dtype, np.iinfo(dtype).min, np.iinfo(dtype).max, *shape)

    def weights(self, dtype, *shape):
        """Codes of 7 bits: without VNNI, ONNX Runtime's sums of two products saturate on wider ones."""
        return self.codes(dtype, *shape) // 2

    def scale(self, around, *shape):
        return np.asarray(self.rng.uniform(around / 2, around * 2, shape), np.float32)

    def zero(self, dtype, *shape):
        middle = (int(np.iinfo(dtype).min) + int(np.iinfo(dtype).max)) // 2
        return self.integers(dtype, middle - 20, middle + 20, *shape)

    def window(self, rank):
        """The attributes of a pooling or a convolution that fits extents of 7 or more."""
        kernel = self.extents(rank, 3)
        placing = self.pick(
            {},
            {"pads": [self.between(0, size - 1) for size in kernel * 2]},
            {"auto_pad": self.pick("VALID", "SAME_UPPER", "SAME_LOWER")},
        )
        return {"kernel_shape": kernel, "strides": self.maybe([self.between(1, min(2, k)) for k in kernel]), **placing}

    def image(self, rank):
        return [self.between(7, 10) for _ in range(rank)]
