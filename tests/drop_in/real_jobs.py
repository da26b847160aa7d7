"""Has another project's package do its job, and prints the result as JSON: real_jobs.py JOB RUNTIME FOLDER.

The folder has the voice, and gets the speech that later jobs hear.
"""

import json
import sys
import wave
from pathlib import Path

import numpy as np


def speech(folder):
    """At 16 kHz, with a second of silence on each side."""
    with wave.open(str(folder / "speech.wav")) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32768
        times = np.arange(0, len(samples), file.getframerate() / 16000)
    return np.pad(np.interp(times, np.arange(len(samples)), samples), 16000).astype(np.float32)


def piper(folder):
    from piper import PiperVoice, SynthesisConfig

    voice = PiperVoice.load(next(folder.glob("*.onnx")))
    with wave.open(str(folder / "speech.wav"), "wb") as file:
        voice.synthesize_wav("A small library runs every model.", file, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    return {"numbers": speech(folder)[::7].tolist()}


def silero_vad(folder):
    import torch
    from silero_vad import get_speech_timestamps, load_silero_vad

    model, audio = load_silero_vad(onnx=True), torch.from_numpy(speech(folder))
    return {"exact": get_speech_timestamps(audio, model), "numbers": model.audio_forward(audio, 16000)[0].tolist()}


def magika(folder):
    from magika import Magika

    results = Magika().identify_paths([Path(__file__), *sorted(folder.glob("*.json")), folder / "speech.wav"])
    return {"exact": [each.output.label for each in results], "numbers": [each.score for each in results]}


def rapidocr(_folder):
    from PIL import Image, ImageDraw, ImageFont
    from rapidocr import RapidOCR

    page = Image.new("RGB", (640, 200), "white")
    ImageDraw.Draw(page).text(
        (30, 30), "Every operator\non 28 element types", "black", ImageFont.load_default(48), spacing=24
    )
    result = RapidOCR()(np.array(page))
    return {"exact": [list(result.txts), result.boxes.tolist()], "numbers": list(result.scores)}


def sherpa_onnx(folder):
    """A binary that calls the C interface."""
    import importlib.util

    import sherpa_onnx

    config = sherpa_onnx.VadModelConfig()
    config.silero_vad.model = str(Path(importlib.util.find_spec("silero_vad").origin).parent / "data/silero_vad.onnx")
    detector = sherpa_onnx.VoiceActivityDetector(config, buffer_size_in_seconds=30)
    for chunk in np.array_split(audio := speech(folder), len(audio) // 512):
        detector.accept_waveform(chunk)
    detector.flush()
    library = next(
        line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "libonnxruntime" in line
    )
    return {"exact": [detector.front.start, len(detector.front.samples)], "numbers": [], "library": library}


if __name__ == "__main__":
    job, runtime, folder = sys.argv[1:]
    if runtime == "tyke":
        import tyke

        tyke.compat.install()
    print(json.dumps(globals()[job](Path(folder))))
