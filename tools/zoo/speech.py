"""Speech from Piper and Kokoro, and text from Whisper. A `Runner` is tyke or ONNX Runtime."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx

from .hub import download

Runner = Callable[[Path, dict[str, np.ndarray]], list[np.ndarray]]

SENTENCE = "The sun is shining."
PHONEMES = "ðə sˈʌn ɪz ʃˈaɪnɪŋ."

PIPER, PIPER_VOICE, PIPER_RATE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", 22050
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
WHISPER, WHISPER_RATE = "Xenova/whisper-tiny", 16000
# Start of transcript, English, transcribe, no timestamps; and the end of text.
WHISPER_PROMPT, WHISPER_END = [50258, 50259, 50359, 50363], 50257


def piper_audio(run: Runner) -> np.ndarray:
    """With both noise scales at zero, so that the audio does not depend on a random generator."""
    ids = json.loads(download(PIPER, f"{PIPER_VOICE}.json").read_text(encoding="utf-8"))["phoneme_id_map"]
    tokens = [token for phoneme in f"^{PHONEMES}" for token in ids[phoneme] + ids["_"]] + ids["$"]
    scales = np.array([0, 1, 0], np.float32)
    inputs = {"input": np.array([tokens]), "input_lengths": np.array([len(tokens)]), "scales": scales}
    return run(download(PIPER, PIPER_VOICE), inputs)[0].ravel()


def kokoro_audio(run: Runner, file: str = "model.onnx") -> np.ndarray:
    """In the voice of a seeded style vector."""
    ids = json.loads(download(KOKORO, "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
    tokens = [0, *(ids[phoneme] for phoneme in PHONEMES), 0]
    style = np.random.default_rng(0).standard_normal((1, 256), np.float32) / 10
    inputs = {"input_ids": np.array([tokens]), "style": style, "speed": np.ones(1, np.float32)}
    return run(download(KOKORO, f"onnx/{file}"), inputs)[0].ravel()


def _mel_filters(bands: int, frequencies: np.ndarray) -> np.ndarray:
    """Triangles of equal area on Slaney's scale, which is linear up to 1000 Hz (15 mel) and logarithmic above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(frequencies[-1] / 1000) / growth, bands + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * growth))
    triples = np.lib.stride_tricks.sliding_window_view(corners, 3)
    return np.array([np.interp(frequencies, triple, [0, 2 / (triple[2] - triple[0]), 0]) for triple in triples])


def whisper_features(audio: np.ndarray, rate: int) -> np.ndarray:
    """The log-mel spectrogram of 30 seconds, in frames of 400 samples every 160."""
    length = len(audio) * WHISPER_RATE // rate
    resampled = np.fft.irfft(np.fft.rfft(audio), length) * length / len(audio)
    padded = np.pad(np.pad(resampled, (0, 30 * WHISPER_RATE - length)), 200, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, 400)[::160][:3000] * np.hanning(401)[:400]
    power = _mel_filters(80, np.fft.rfftfreq(400, 1 / WHISPER_RATE)) @ np.abs(np.fft.rfft(frames).T) ** 2
    logarithm = np.log10(np.maximum(power, 1e-10))
    return ((np.maximum(logarithm, logarithm.max() - 8) + 4) / 4)[None].astype(np.float32)


def whisper_tokens(run: Runner, features: np.ndarray, most: int = 16) -> list[int]:
    """Greedy decoding. The merged decoder's first step takes its branch without a cache, and the rest the other."""
    hidden = run(download(WHISPER, "onnx/encoder_model.onnx"), {"input_features": features})[0]
    decoder = download(WHISPER, "onnx/decoder_model_merged.onnx")
    graph = onnx.load(decoder).graph
    cache = {each.name: np.zeros((1, 6, 0, 64), np.float32) for each in graph.input if each.name.startswith("past")}
    tokens: list[int] = []
    while len(tokens) < most and WHISPER_END not in tokens:
        inputs = {"input_ids": np.array([tokens[-1:] or WHISPER_PROMPT]), "encoder_hidden_states": hidden, **cache}
        outputs = run(decoder, inputs | {"use_cache_branch": np.array([bool(tokens)])})
        for declared, value in zip(graph.output, outputs, strict=True):
            name = declared.name.replace("present", "past_key_values")
            if name in cache and ("decoder" in name or not tokens):
                cache[name] = value
        tokens.append(int(outputs[0][0, -1].argmax()))
    return tokens
