"""The node cases whose expected values rest on an accident, each with its reason and the right values."""

import fnmatch

import numpy as np


def _average_without_overhang(x):
    """onnx pads the input with zeros until the last window fits, and NumPy's mean counts them.

    They are not the padding that `count_include_pad` means: this node has none. ONNX Runtime, PyTorch and the same case
    of onnx 1.22 leave them out.
    """
    for axis in (2, 3, 4):
        windows = [np.arange(start, start + 9, 2) for start in range(0, 25, 3)]
        x = np.stack([x.take(taps[taps < 32], axis).mean(axis, np.float64) for taps in windows], axis)
    return x.astype(np.float32)


def _log_softmax_step_by_step(x):
    """The expected values are LogSoftmax's, but the model is its function body.

    There the sum of 1 and two tiny powers rounds to 1, whose logarithm is 0. The operator's own cases pass as they
    are, and so do those in float16 where the passes keep the steps in float.
    """
    return x


def _causal_attention_in_double(q, k, v):
    """NumPy rounds to float16 after each step inside Softmax, which leaves 40 values a unit from the truth."""
    scores = q.astype(np.float64) @ k.astype(np.float64).swapaxes(2, 3) / np.sqrt(q.shape[3])
    powers = np.exp(scores) * np.tri(*scores.shape[2:])
    return (powers / powers.sum(3, keepdims=True) @ v.astype(np.float64)).astype(np.float16)


ACCIDENTS = {
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": _average_without_overhang,
    "test_logsoftmax_small_log_probability_*_expanded": _log_softmax_step_by_step,
    "test_logsoftmax_small_log_probability_*_expanded_ver18": _log_softmax_step_by_step,
    "test_attention_4d_causal_fp16_expanded": _causal_attention_in_double,
}


def correction_for(name, passes="off"):
    """A function from a case's inputs to its right output, or None if the stored one is right."""
    if passes == "on" and name.startswith("test_logsoftmax_small_log_probability_float16"):
        return None
    return next((right for pattern, right in ACCIDENTS.items() if fnmatch.fnmatch(name, pattern)), None)
