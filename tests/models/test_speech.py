"""Speech synthesis and recognition against ONNX Runtime."""

import numpy as np
import pytest
from tokenizers import Tokenizer

from zoo import speech
from zoo.hub import download
from zoo.running import onnxruntime_outputs, relative_error, tyke_outputs

pytestmark = pytest.mark.models


def test_piper_gives_the_same_audio():
    assert relative_error([speech.piper_audio(tyke_outputs)], [speech.piper_audio(onnxruntime_outputs)]) <= 1e-3


def test_whisper_transcribes_a_sentence():
    features = speech.whisper_features(speech.piper_audio(onnxruntime_outputs), speech.PIPER_RATE)
    tokens = speech.whisper_tokens(tyke_outputs, features)
    assert tokens == speech.whisper_tokens(onnxruntime_outputs, features)
    tokenizer = Tokenizer.from_file(str(download(speech.WHISPER, "tokenizer.json"))).compile()
    assert tokenizer.decode(tokens[:-1]).strip() == speech.SENTENCE


def test_kokoro_gives_finite_audio_of_the_same_length():
    """The samples cannot be compared: ONNX Runtime's own change wholly when this style changes by a millionth."""
    got, expected = speech.kokoro_audio(tyke_outputs), speech.kokoro_audio(onnxruntime_outputs)
    assert got.shape == expected.shape
    assert np.isfinite(got).all()
    assert got.std() > 0.01


def test_kokoro_quantized_gives_audio_of_about_the_same_length_and_loudness():
    """Its durations are rounded from quantised sums, so a phoneme may gain or lose a frame."""
    got, expected = (speech.kokoro_audio(run, "model_quantized.onnx") for run in (tyke_outputs, onnxruntime_outputs))
    assert got.size == pytest.approx(expected.size, rel=0.05)
    assert got.std() == pytest.approx(expected.std(), rel=0.2)
