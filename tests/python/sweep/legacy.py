"""The experimental operators that ONNX dropped."""

import numpy as np

from sweep import Case, sweep, wide

from .operands import samples

FORMULAS = {
    "Affine": (lambda x: 1.5 * x - 0.25, {"alpha": 1.5, "beta": -0.25}),
    "Scale": (lambda x: -0.75 * x, {"scale": -0.75}),
    "ScaledTanh": (lambda x: 1.5 * np.tanh(0.5 * x), {"alpha": 1.5, "beta": 0.5}),
    "ParametricSoftplus": (lambda x: 1.5 * np.logaddexp(0, -0.5 * x), {"alpha": 1.5, "beta": -0.5}),
}


@sweep(*FORMULAS)
def formula(make, op, T):
    function, attributes = FORMULAS[op]
    for x in samples(make, T):
        yield Case([x], function(wide(x)), magnitude=0.25 if op == "Affine" else 1e-36, **attributes)
    if op in ("Affine", "Scale"):
        x = make(T, (5,))
        yield Case([x], wide(x))


@sweep("ImageScaler")
def image_scaler(make, T):
    for shape in [(2, 3, 5, 7), (1, 3, 40, 41), (0, 3, 2, 2)]:
        x, bias = make(T, shape), [1.0, -2.0, 0.5]
        yield Case([x], wide(x) / 4 + np.reshape(bias, (3, 1, 1)), magnitude=2.0, scale=0.25, bias=bias)


@sweep("Crop", exact=True)
def crop(make, T):
    x = make.any(T, (2, 3, 7, 9))
    yield Case([x], x[:, :, 2:-1, 1:-3], border=[1, 2, 3, 1])
    yield Case([x], x[:, :, 2:5, 1:5], border=[1, 2, 0, 0], scale=[3, 4])


@sweep("DynamicSlice", exact=True)
def dynamic_slice(make, T):
    x = make.any(T, (4, 5, 6))
    yield Case([x, [1, 0], [3, -1]], x[1:3, :-1])
    yield Case([x, [-2, 1], [1000, 1], [2, 0]], x[1:1, :, -2:])
