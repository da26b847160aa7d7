"""The pass `mend_stft_phase` gives PyTorch's phase to the expression that PyTorch exports, and changes nothing else."""

import numpy as np
import pytest

from harness import assert_close, assert_exact, model, node, operators_of, run
from harness.cases import f32, i64
from harness.files import optimize

SIGNAL = np.random.default_rng(0).normal(size=(12, 20)).astype(np.float32)
SPECTRUM = np.fft.rfft(SIGNAL.astype(np.float64))[:, None]
NEGATIVE_REAL = (SPECTRUM.real < 0) & (SPECTRUM.imag == 0)
PYTORCH = f32(np.where(NEGATIVE_REAL, np.pi, np.angle(SPECTRUM)))
AS_WRITTEN = np.where(NEGATIVE_REAL, -PYTORCH, PYTORCH)


def phase_model(x=SIGNAL, source="STFT", outputs="phase", turn=np.pi):
    nodes = [
        node("STFT", "x,step", "spectrum") if source == "STFT" else node(source, "x", "spectrum"),
        node("Transpose", "spectrum", "parts", perm=[3, 0, 1, 2]),
        node("Gather", "parts,first", "re"),
        node("Gather", "parts,second", "im"),
        node("Div", "im,re", "slope"),
        node("Atan", "slope", "angle"),
        node("Greater", "im,zero", "above"),
        node("Add", "angle,pi", "upper"),
        node("Sub", "angle,pi", "lower"),
        node("Where", "above,upper,lower", "turned"),
        node("Less", "re,zero", "left"),
        node("Where", "left,turned,angle", "phase"),
    ]
    constants = dict(step=i64(1), first=i64(0), second=i64(1), zero=f32(0), pi=f32(turn))
    return model(nodes, {"x": x}, outputs, constants, opset=20)


@pytest.mark.parametrize(
    ("passes", "expected"),
    [("all", PYTORCH), ("mend_stft_phase", PYTORCH), ("no_mend_stft_phase", AS_WRITTEN), ("none", AS_WRITTEN)],
    ids=["all", "alone", "without", "none"],
)
def test_the_phase_of_a_negative_real_bin(passes, expected):
    assert NEGATIVE_REAL.any()
    assert_close(run(phase_model(), [SIGNAL], passes=passes), [expected], atol=1e-5)


def test_other_readers_see_the_values_as_written():
    proto = phase_model(outputs="phase,spectrum,above,turned")
    phase, *others = run(proto, [SIGNAL])
    assert_close(phase, PYTORCH, atol=1e-5)
    assert_exact(others, run(proto, [SIGNAL], passes="none")[1:])


def test_near_misses_stay():
    parts = f32(np.stack([SPECTRUM.real, SPECTRUM.imag], -1))
    for proto, x in [(phase_model(parts, source="Identity"), parts), (phase_model(turn=3), SIGNAL)]:
        assert_exact(run(proto, [x]), run(proto, [x], passes="none"))


def test_the_saved_model_is_mended_and_needs_no_other_operator(tmp_path):
    """So a selection that was made without the pass still runs the model."""
    saved = optimize(phase_model(), tmp_path)
    assert operators_of(saved) <= operators_of(phase_model())
    assert_close(run(saved, [SIGNAL], passes="none"), [PYTORCH], atol=1e-5)
