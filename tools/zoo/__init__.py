"""The real models that tests and benchmarks run. Each is downloaded or built once, into `hub.cache_folder()`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from . import convolutional, transformers
from .builder import Builder
from .hub import cache_folder, download, whole_file
from .sentences import MINILM, SENTENCES, encode

Inputs = dict[str, np.ndarray]


@dataclass(frozen=True)
class Workload:
    """A model and inputs for it."""

    model: Callable[[], Path]
    inputs: Callable[[], Inputs]


def write_inputs(folder: Path, inputs: Inputs) -> Path:
    """Writes the folder that `--input-dir` takes. The inputs are in the graph's order."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, (name, value) in enumerate(inputs.items()):
        onnx.save_tensor(numpy_helper.from_array(value, name), folder / f"input_{index}.pb")
    return folder


def _built(name: str, build: Callable[[], onnx.ModelProto]) -> Callable[[], Path]:
    def model() -> Path:
        path = cache_folder() / f"{name}.onnx"
        if not path.exists():
            with whole_file(path) as part:
                onnx.save(build(), part)
        return path

    return model


def _noise(name: str, *shape: int) -> Inputs:
    return {name: np.random.default_rng(0).standard_normal(shape, np.float32)}


def _light(name: str) -> Workload:
    graph = onnx.load(convolutional.LIGHT_FOLDER / f"light_{name}.onnx").graph
    [image] = {each.name for each in graph.input} - {each.name for each in graph.initializer}
    return Workload(_built(f"light_{name}", partial(convolutional.light, name)), partial(_noise, image, 1, 3, 224, 224))


def _minilm(file: str, tokens: int) -> Workload:
    return Workload(partial(download, MINILM, f"onnx/{file}"), partial(encode, [" ".join(SENTENCES * 2)], tokens))


def _gpt2_inputs(past: int = 127) -> Inputs:
    rng, shape = np.random.default_rng(0), (1, transformers.HEADS, past, transformers.HEAD_WIDTH)
    names = [f"past.{layer}.{kind}" for layer in range(transformers.LAYERS) for kind in ("key", "value")]
    cache = {name: rng.standard_normal(shape, np.float32) / 2 for name in names}
    return {"input_ids": np.array([[464]], np.int64), "position_ids": np.array([[past]], np.int64), **cache}


def _ten_nodes() -> onnx.ModelProto:
    rng, g = np.random.default_rng(3), Builder("ten_nodes")
    x = g.input("x", [1, 8])
    for activation in ("Relu", "Tanh", "Sigmoid"):
        x = g(activation, g("Add", g("MatMul", x, rng.normal(size=(8, 8))), rng.normal(size=8)))
    g.output(g("Softmax", x), "y", [1, 8])
    return g.model


_image = partial(_noise, "image", 1, 3, 224, 224)

WORKLOADS = {
    "resnet50": Workload(_built("resnet50", convolutional.resnet50), _image),
    "mobilenet_v2": Workload(_built("mobilenet_v2", convolutional.mobilenet_v2), _image),
    "minilm_16": _minilm("model.onnx", 16),
    "minilm_128": _minilm("model.onnx", 128),
    "minilm_int8": _minilm("model_quantized.onnx", 128),
    "vit_base": Workload(_built("vit_base", transformers.vit_base), _image),
    "whisper_encoder": Workload(
        partial(download, "Xenova/whisper-tiny", "onnx/encoder_model.onnx"),
        partial(_noise, "input_features", 1, 80, 3000),
    ),
    "gpt2_step": Workload(_built("gpt2_step", transformers.gpt2_step), _gpt2_inputs),
    "ten_nodes": Workload(_built("ten_nodes", _ten_nodes), partial(_noise, "x", 1, 8)),
    **{f"light_{name}": _light(name) for name in convolutional.LIGHT_NETWORKS},
}
