"""What ONNX Runtime's optimiser saves."""

import numpy as np

from harness import run_node

from .calls import Call, maker


@maker("FusedConv")
def conv(draw):
    rank, (group, depth, width) = draw.between(1, 3), draw.pick((1, 3, 5), (2, 4, 3), (18, 1, 1), (1, 16, 16))
    window, maps = draw.window(rank) | {"group": group}, group * width
    x, w = draw.floats(2, group * depth, *draw.image(rank)), draw.floats(maps, depth, *window["kernel_shape"])
    activation, parameters = draw.pick(
        *((name, None) for name in (None, "Relu", "Tanh", "Sigmoid")),
        ("LeakyRelu", [0.25]),
        ("Clip", [-0.5, 1.0]),
        ("HardSigmoid", [0.25, 0.5]),
    )
    addend = draw.maybe(draw.floats(*run_node("Conv", [x, w], **window)[0].shape))
    inputs = [x, w, draw.maybe(draw.floats(maps)), addend]
    return Call(inputs, activation=activation, activation_params=parameters, **window)


ACTIVATIONS = {
    **{name: {} for name in ("Relu", "Sigmoid", "Tanh", "Softplus", "Softsign")},
    **{name: {"activation_alpha": 0.25} for name in ("LeakyRelu", "Elu", "ThresholdedRelu")},
    **{
        name: {"activation_alpha": 0.25, "activation_beta": 0.75}
        for name in ("HardSigmoid", "ScaledTanh", "ParametricSoftplus")
    },
    "Selu": {"activation_alpha": 1.5, "activation_gamma": 0.75},
}


@maker("FusedGemm")
def gemm(draw):
    (m, k, n), turn_a, turn_b = [draw.pick(1, 5, 37) for _ in range(3)], draw.flag(), draw.flag()
    inputs = [draw.floats(*([k, m] if turn_a else [m, k])), draw.floats(*([n, k] if turn_b else [k, n]))]
    inputs += [draw.maybe(draw.floats(*draw.pick([n], [m, n], [m, 1], [])))]
    name = draw.pick(*ACTIVATIONS)
    attributes = {"alpha": draw.maybe(0.5), "beta": draw.maybe(2.0), "transA": turn_a, "transB": turn_b}
    return Call(inputs, activation=name, **attributes, **ACTIVATIONS[name])


@maker("FusedMatMul", "TransposeMatMul")
def mat_mul(draw):
    (m, k, n), stack = [draw.pick(1, 5, 19) for _ in range(3)], draw.extents(draw.between(0, 2), 3)
    attributes, inputs = {"alpha": draw.maybe(0.5)}, []
    rotating = draw.op == "FusedMatMul" and stack and draw.flag()
    for side, matrix in (("A", [m, k]), ("B", [k, n])):
        x = draw.floats(*(stack if rotating else draw.pick(stack, stack[1:], [])), *matrix)
        if draw.flag():
            x, attributes[f"trans{side}"] = x.swapaxes(-1, -2), 1
        if rotating and draw.flag():
            x, attributes[f"transBatch{side}"] = np.moveaxis(x, -2, 0), 1
        inputs.append(x)
    return Call(inputs, **attributes)


@maker("DynamicQuantizeMatMul", "MatMulIntegerToFloat")
def integer_product(draw):
    T, k, n = draw.byte_type(), draw.pick(1, 5, 37), draw.pick(1, 5, 70)
    W, rows, columns = (
        np.int8 if T == np.int8 else draw.byte_type(),
        draw.extents(draw.between(1, 2)),
        draw.pick([], [n]),
    )
    b, b_scale, b_zero = draw.weights(W, k, n), draw.scale(0.01, *columns), draw.maybe(draw.zero(W, *columns) // 2)
    bias = draw.maybe(draw.floats(n))
    if draw.op == "DynamicQuantizeMatMul":
        x = draw.rng.normal(size=(*rows, k)).astype(np.float32)
        return Call([x, b, b_scale, b_zero, bias], narrow=())
    inputs = [draw.codes(T, *rows, k), b, draw.scale(0.01), b_scale, draw.maybe(draw.zero(T)), b_zero, bias]
    return Call(inputs, narrow=())


@maker("MatMulInteger16")
def mat_mul_integer16(draw):
    m, k, n = draw.extents(3, 20)
    return Call([draw.codes(np.int16, *draw.pick([], [2]), m, k), draw.codes(np.int16, *draw.pick([], [1]), k, n)])
