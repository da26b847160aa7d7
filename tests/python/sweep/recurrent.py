"""RNN, GRU and LSTM."""

import numpy as np

from sweep import Case, sweep, wide

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
DEFAULT_ACTIVATIONS = {"RNN": ["Tanh"], "GRU": ["Sigmoid", "Tanh"], "LSTM": ["Sigmoid", "Tanh", "Tanh"]}
# Each function, and the defaults of the numbers that it takes.
ACTIVATIONS = {
    "Relu": (lambda x: np.maximum(x, 0), ()),
    "Tanh": (np.tanh, ()),
    "Sigmoid": (lambda x: 1 / (1 + np.exp(-x)), ()),
    "Affine": (lambda x, alpha, beta: alpha * x + beta, (1, 0)),
    "LeakyRelu": (lambda x, alpha: np.where(x >= 0, x, alpha * x), (0.01,)),
    "ThresholdedRelu": (lambda x, alpha: np.where(x >= alpha, x, 0), (1,)),
    "ScaledTanh": (lambda x, alpha, beta: alpha * np.tanh(beta * x), (1, 1)),
    "HardSigmoid": (lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1), (0.2, 0.5)),
    "Elu": (lambda x, alpha: np.where(x >= 0, x, alpha * np.expm1(x)), (1,)),
    "Softsign": (lambda x: x / (1 + np.abs(x)), ()),
    "Softplus": (lambda x: np.log1p(np.exp(x)), ()),
}


def bind_activations(names, alphas, betas):
    queues = [list(alphas or ()), list(betas or ())]

    def bind(function, defaults):
        numbers = [float(np.float32(queue.pop(0) if queue else d)) for queue, d in zip(queues, defaults, strict=False)]
        return lambda x: function(x, *numbers)

    return [bind(*ACTIVATIONS[name]) for name in names]


def advance(op, x_share, h, c, r, r_bias, peepholes, functions, attributes):
    """One step of one sequence. The shares, weights and biases have a gate on each row."""
    limit = attributes.get("clip", np.inf)

    def activate(index, x):
        return functions[index](np.clip(x, -limit, limit))

    h_share = r @ h + r_bias
    gates = x_share + h_share
    if op == "RNN":
        return activate(0, gates[0]), c
    if op == "GRU":
        update, reset = activate(0, gates[:2])
        late = reset * h_share[2] if attributes.get("linear_before_reset") else r[2] @ (reset * h) + r_bias[2]
        return (1 - update) * activate(1, x_share[2] + late) + update * h, c
    admitted = activate(0, gates[0] + peepholes[0] * c)
    kept = 1 - admitted if attributes.get("input_forget") else activate(0, gates[2] + peepholes[2] * c)
    c = kept * c + admitted * activate(1, gates[3])
    return activate(0, gates[1] + peepholes[1] * c) * functions[2](c), c


def recur(op, x, w, r, b=None, lengths=None, first_h=None, first_c=None, p=None, **attributes):
    """Y, Y_h and Y_c, all in layout 0."""
    (steps, batch, _), (directions, _, size), gates = x.shape, r.shape, GATES[op]
    b, h, c, p = (
        np.zeros(shape) if given is None else wide(given).reshape(shape).copy()
        for given, shape in [
            (b, (directions, 2, gates, size)),
            (first_h, (directions, batch, size)),
            (first_c, (directions, batch, size)),
            (p, (directions, 3, size)),
        ]
    )
    x, w, r = (
        wide(x),
        wide(w).reshape(directions, gates, size, x.shape[2]),
        wide(r).reshape(directions, gates, size, size),
    )
    names = attributes.get("activations") or DEFAULT_ACTIVATIONS[op] * directions
    functions = bind_activations(names, attributes.get("activation_alpha"), attributes.get("activation_beta"))
    y = np.zeros((steps, directions, batch, size))
    for d, n in np.ndindex(directions, batch):
        times = range(steps if lengths is None else lengths[n])
        own = functions[d * len(DEFAULT_ACTIVATIONS[op]) :]
        for t in reversed(times) if d == 1 or attributes.get("direction") == "reverse" else times:
            share = w[d] @ x[t, n] + b[d, 0]
            h[d, n], c[d, n] = advance(op, share, h[d, n], c[d, n], r[d], b[d, 1], p[d], own, attributes)
            y[t, d, n] = h[d, n]
    return y, h, c


def layer_inputs(make, op, T, steps, batch, inputs, size, directions):
    """All of them but the lengths, small enough that errors fade from step to step."""
    width = GATES[op] * size
    reach = max(size, inputs, 1) ** -0.5
    state = (directions, batch, size)
    return [
        make(T, (steps, batch, inputs), -1, 1),
        make(T, (directions, width, inputs), -reach, reach),
        make(T, (directions, width, size), -reach, reach),
        make(T, (directions, 2 * width), -0.5, 0.5),
        None,
        make(T, state, -1, 1),
        *([make(T, state, -1, 1), make(T, (directions, 3 * size), -0.5, 0.5)] if op == "LSTM" else []),
    ]


@sweep("RNN", "GRU", "LSTM")
def recurrent(make, op, version, T):
    def case(sizes, given=8, lengths=None, constants=(), only=None, **attributes):
        inputs = layer_inputs(make, op, T, *sizes, 2 if attributes.get("direction") == "bidirectional" else 1)
        inputs[4] = lengths
        inputs = inputs[:given]
        outputs = list(recur(op, *inputs, **attributes)[: 3 if op == "LSTM" else 2])
        size = 4 * max(1, *(np.abs(each).max(initial=0) for each in outputs))
        if attributes.get("layout"):
            inputs = [x.swapaxes(0, 1) if i in (0, 5, 6) else x for i, x in enumerate(inputs)]
            outputs = [outputs[0].transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in outputs[1:])]
        outputs = [each if only in (None, i) else None for i, each in enumerate(outputs)]
        return Case(inputs, outputs, magnitude=size, constants=constants, hidden_size=sizes[3], **attributes)

    small, each = (4, 3, 5, 7), len(DEFAULT_ACTIVATIONS[op])
    yield case(small, given=3, output_sequence=1 if version < 7 else None)
    yield case(small, lengths=[4, 1, 0], direction="reverse", constants=[1, 2], only=2 if op == "LSTM" else 1)
    yield case((3, 2, 17, 33), lengths=[2, 3], direction="bidirectional", clip=0.5, constants=[2])
    yield case((1, 1, 20, 16))
    if version >= 14:
        yield case(small, lengths=[2, 4, 3], direction="bidirectional", layout=1)
    if op == "GRU" and version >= 3:
        yield case(small, linear_before_reset=1, direction="bidirectional", constants=[1])
        yield case(small, given=3, linear_before_reset=1)
    if op == "LSTM":
        yield case(small, input_forget=1)
    if not make.thorough:
        return
    yield case((6, 1, 40, 130), direction="bidirectional", constants=[1, 2, 3])
    for sizes in [(0, 2, 3, 4), (2, 0, 3, 4), (2, 2, 0, 4), (2, 2, 3, 0)]:
        yield case(sizes, constants=[1, 2])
    names = list(ACTIVATIONS) * 2
    for first in range(0, len(ACTIVATIONS), 2 * each):
        common = {"direction": "bidirectional", "activations": names[first : first + 2 * each]}
        yield case((2, 2, 3, 5), **common)
        yield case((2, 2, 3, 5), activation_alpha=[0.3, 0.1, 0.7], activation_beta=[0.4, 0.6], **common)
