"""Recurrent layers against ONNX Runtime, and bad input to them, to attention and to the signal operators."""

import numpy as np
import pytest

from harness import Code, TykeError, assert_close, assert_exact, node_model, run, run_node, run_onnxruntime
from harness.marks import needs
from sweep.framework.maker import Maker
from sweep.recurrent import DEFAULT_ACTIVATIONS, layer_inputs


@pytest.mark.parametrize("op", [pytest.param(op, marks=needs(op)) for op in ("RNN", "GRU", "LSTM")])
def test_random_layers_match_onnxruntime(op):
    make = Maker(op, thorough=True)
    pick = make.rng.choice
    for _ in range(30):
        steps, batch, inputs, size = (int(make.rng.integers(1, most)) for most in (7, 9, 40, 80))
        direction = str(pick(["forward", "reverse", "bidirectional"]))
        directions = 2 if direction == "bidirectional" else 1
        values = layer_inputs(make, op, "float", steps, batch, inputs, size, directions)
        values[4] = make("int32", (batch,), 1, steps)
        values = [x if i < 3 or pick(2) else None for i, x in enumerate(values)]
        attributes = {"direction": direction, "hidden_size": size, "clip": pick([None, 0.25])}
        attributes |= {"GRU": {"linear_before_reset": pick(2)}, "LSTM": {"input_forget": pick(2)}}.get(op, {})
        if pick(2):
            names = pick(["Tanh", "Sigmoid", "Relu", "Softsign"], directions * len(DEFAULT_ACTIVATIONS[op]))
            attributes["activations"] = names.tolist()
        outputs = 3 if op == "LSTM" else 2
        proto, feed = node_model(op, values, opset=14, outputs=outputs, constants=[1, 2][: pick(3)], **attributes)
        proto.ir_version = 8
        results = run(proto, feed)
        assert_close(results, run_onnxruntime(proto, feed), 1e-3, 1e-4)
        assert_exact(run(proto, feed, threads=1), results)
        assert_exact(run(proto, feed, threads=7), results)


def zeros(*shape):
    return np.zeros(shape, np.float32)


def scalars(*values):
    return [np.array(value, np.float32 if isinstance(value, float) else np.int64) for value in values]


LAYER = [zeros(2, 1, 3), zeros(1, 4, 3), zeros(1, 4, 4)]
QKV = [zeros(1, 2, 3, 4)] * 3
FLAT = [zeros(1, 3, 8)] * 3
ANGLES = [zeros(1, 2, 3, 4), zeros(5, 2), zeros(5, 2)]
INVALID, FAILED = Code.INVALID_MODEL, Code.RUN_FAILED
REFUSALS = [
    ("RNN", [*LAYER, None, np.array([3], np.int32)], {}, FAILED, "sequence_lens"),
    ("RNN", [*LAYER, None, np.array([-1], np.int32)], {}, FAILED, "sequence_lens"),
    ("RNN", [*LAYER, zeros(1, 4)], {}, INVALID, "B has shape"),
    ("RNN", LAYER, {"hidden_size": 2**31}, INVALID, "hidden_size"),
    ("RNN", LAYER, {"direction": "bidirectional"}, INVALID, "W has shape"),
    ("RNN", LAYER, {"activations": ["Swish"]}, INVALID, "Swish"),
    ("RNN", LAYER, {"activations": ["Tanh"] * 3}, INVALID, "activations"),
    ("GRU", LAYER, {"constants": [1, 2]}, INVALID, "W has shape"),
    ("LSTM", [zeros(2, 1, 3), zeros(12), zeros(3, 5, 1)], {"constants": [1, 2]}, INVALID, "W has shape"),
    ("Attention", FLAT, {}, INVALID, "0 heads"),
    ("Attention", FLAT, {"q_num_heads": 2, "kv_num_heads": 4}, INVALID, "do not fit"),
    ("Attention", [QKV[0], zeros(1, 0, 3, 4), zeros(1, 0, 3, 4)], {}, INVALID, "do not fit"),
    ("Attention", [*QKV, zeros(3, 4)], {}, INVALID, "broadcast"),
    ("Attention", [*QKV, None, QKV[0]], {}, INVALID, "together"),
    ("Attention", [*QKV, None, None, None, np.array([4])], {}, FAILED, "nonpad_kv_seqlen"),
    ("Attention", QKV, {"qk_matmul_output_mode": 4}, INVALID, "mode"),
    ("RotaryEmbedding", [*ANGLES, np.array([[0, 5, 1]])], {}, FAILED, "position 5"),
    ("RotaryEmbedding", [*ANGLES, np.array([[0, -1, 1]])], {}, FAILED, "position -1"),
    ("RotaryEmbedding", [*ANGLES, np.array([[0, 1, 1]])], {"rotary_embedding_dim": 6}, INVALID, "rotate"),
    ("RotaryEmbedding", ANGLES, {}, INVALID, "3 axes"),
    ("LinearAttention", FLAT, {"q_num_heads": 2, "kv_num_heads": 2, "outputs": 2}, INVALID, "needs decay"),
    ("DFT", [zeros(2, 4, 3)], {}, INVALID, "last axis"),
    ("DFT", [zeros(2, 4, 1), *scalars(4, -1)], {}, INVALID, "axis -1"),
    ("DFT", [zeros(2, 4, 1), *scalars(-4)], {}, INVALID, "length -4"),
    ("DFT", [zeros(2, 4, 1), *scalars(2**62)], {}, INVALID, "too many"),
    ("DFT", [zeros(2, 4, 2)], {"onesided": 1}, INVALID, "real input"),
    ("STFT", [zeros(1, 8, 1), *scalars(0)], {}, INVALID, "frame_step"),
    ("STFT", [zeros(1, 8, 1), *scalars(1), zeros(9)], {}, INVALID, "no frame"),
    ("STFT", [zeros(1, 8, 1), *scalars(1), zeros(3), *scalars(4)], {}, INVALID, "window"),
    ("HannWindow", scalars(-1), {}, INVALID, "negative"),
    ("MelWeightMatrix", scalars(4, 16, 0, 0.0, 100.0), {}, INVALID, "sample_rate"),
    ("MelWeightMatrix", scalars(4, 16, 800, np.nan, 100.0), {}, INVALID, "edges"),
]


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "code", "cause"),
    [pytest.param(*row, marks=needs(row[0]), id=f"{row[0]}-{row[4]}") for row in REFUSALS],
)
def test_refusal(op, inputs, attributes, code, cause):
    with pytest.raises(TykeError, match=cause) as refusal:
        run_node(op, inputs, **attributes)
    assert refusal.value.code == code


@needs("DFT")
def test_a_long_prime_transform_is_quick():
    """A quadratic method would take hours."""
    x = Maker("prime", thorough=True)("double", (1, 262147, 1))
    [y] = run_node("DFT", [x])
    assert_close(y[..., 0] + 1j * y[..., 1], np.fft.fft(x[..., 0]), 1e-9, 1e-9)


@needs("STFT")
@pytest.mark.parametrize("length", [4, 20, 202])
def test_the_first_and_middle_bins_of_a_real_signal_are_real(length):
    x = Maker("real", thorough=True)("float", (16, length))
    [y] = run_node("STFT", [x, *scalars(1)])
    ends = y[:, 0, [0, -1]]
    assert_close(ends[..., 0], np.fft.rfft(x.astype(np.float64))[:, [0, -1]].real.astype(np.float32), 1e-6, 1e-6)
    assert_exact(ends[..., 1], zeros(16, 2))
