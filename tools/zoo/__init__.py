"""The real models that tests and benchmarks run. Each is downloaded or built once, into `hub.cache_folder()`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from . import classical, convolutional, llama, tiny, transformers, variants
from .builder import Builder
from .exports import exported
from .hub import cache_folder, download, package, whole_file
from .sentences import MINILM, SENTENCES, encode

Inputs = dict[str, np.ndarray]

FLOAT_TOLERANCE = 1e-4
# The runtimes round to float16 after different operators.
FLOAT16_TOLERANCE = 0.02
# Rounding to 8-bit activations turns a last-place difference into a whole step.
EIGHT_BIT_TOLERANCE = 0.1


@dataclass(frozen=True)
class Workload:
    """A model and inputs for it."""

    model: Callable[[], Path]
    inputs: Callable[[], Inputs]
    tolerance: float = FLOAT_TOLERANCE  # of the difference from ONNX Runtime, as a share of the largest output
    answer: int = 0  # the output that tells how good a result is. Others, such as a cache, matter only through it
    original: str | None = None  # the workload of which this one is a rewritten form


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
    return Workload(
        partial(download, MINILM, f"onnx/{file}"),
        partial(encode, [" ".join(SENTENCES * (2 if tokens <= 128 else 5))], tokens),
    )


def _exported(name: str, exporter: str = "dynamo") -> Workload:
    return Workload(lambda: exported(name, exporter)[0], lambda: exported(name, exporter)[1])


def _packaged(name: str, version: str, file: str, feed: str, *shape: int) -> Workload:
    return Workload(lambda: package(name, version) / file, partial(_noise, feed, *shape))


def _rapid_ocr(file: str, *shape: int) -> Workload:
    return _packaged("rapidocr", "3.10.0", f"rapidocr/models/{file}.onnx", "x", *shape)


def _static(name: str, source: str, form: str = "QDQ", signed: bool = False) -> dict[str, Workload]:
    def rewrite(path: Path) -> onnx.ModelProto:
        return variants.statically_quantized(path, [WORKLOADS[source].inputs()], form, signed)

    return _variant(name, source, rewrite, EIGHT_BIT_TOLERANCE)


def _variant(
    name: str, source: str, rewrite: Callable[[Path], onnx.ModelProto], tolerance: float = FLOAT_TOLERANCE
) -> dict[str, Workload]:
    """The workload `source`, with its model rewritten."""
    model = _built(name, lambda: rewrite(WORKLOADS[source].model()))
    return {name: Workload(model, lambda: WORKLOADS[source].inputs(), tolerance, original=source)}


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


def _tiny() -> dict[str, Workload]:
    """Each in float, and as NAME_qdq."""
    workloads = {}
    for build, shape in tiny.SHAPES.items():
        workloads[build.__name__] = Workload(_built(build.__name__, build), partial(_noise, "x", *shape))
        workloads |= _static(f"{build.__name__}_qdq", build.__name__, signed=True)
    return workloads


_SMART_TURN = "pipecat/audio/turn/smart_turn/data/smart-turn-v3.2-cpu.onnx"
_image = partial(_noise, "image", 1, 3, 224, 224)

WORKLOADS: dict[str, Workload] = {
    "resnet50": Workload(_built("resnet50", convolutional.resnet50), _image),
    "mobilenet_v2": Workload(_built("mobilenet_v2", convolutional.mobilenet_v2), _image),
    "minilm_16": _minilm("model.onnx", 16),
    "minilm_128": _minilm("model.onnx", 128),
    "minilm_int8": replace(_minilm("model_quantized.onnx", 128), tolerance=EIGHT_BIT_TOLERANCE),
    "vit_base": Workload(_built("vit_base", transformers.vit_base), _image),
    "whisper_encoder": Workload(
        partial(download, "Xenova/whisper-tiny", "onnx/encoder_model.onnx"),
        partial(_noise, "input_features", 1, 80, 3000),
    ),
    "gpt2_step": Workload(_built("gpt2_step", transformers.gpt2_step), _gpt2_inputs),
    "smollm2_step": Workload(_built("smollm2", llama.smollm2), llama.decoding_inputs),
    **_variant("smollm2_q4_step", "smollm2_step", variants.in_four_bits),
    **_variant("smollm2_q4f16_step", "smollm2_q4_step", variants.in_float16, FLOAT16_TOLERANCE),
    **_variant("minilm_fp16", "minilm_128", variants.in_float16, FLOAT16_TOLERANCE),
    **_variant("minilm_dynamic_int8", "minilm_128", partial(variants.in_eight_bits, signed=True), EIGHT_BIT_TOLERANCE),
    **_variant(
        "minilm_dynamic_uint8", "minilm_128", partial(variants.in_eight_bits, signed=False), EIGHT_BIT_TOLERANCE
    ),
    **_variant("minilm_q4", "minilm_128", variants.in_four_bits),
    **_variant("minilm_q4f16", "minilm_q4", variants.in_float16, FLOAT16_TOLERANCE),
    **_variant("minilm_fused", "minilm_128", partial(variants.fused_bert, multi_head_attention=False)),
    **_variant("minilm_fused_mha", "minilm_128", partial(variants.fused_bert, multi_head_attention=True)),
    **_variant("minilm_bnb4", "minilm_128", variants.in_bnb4),
    **_variant("minilm_q4_int8", "minilm_128", partial(variants.in_four_bits, accuracy_level=4), EIGHT_BIT_TOLERANCE),
    **_variant(
        "smollm2_q4_int8_step", "smollm2_step", partial(variants.in_four_bits, accuracy_level=4), EIGHT_BIT_TOLERANCE
    ),
    "minilm_512": _minilm("model.onnx", 512),
    "smollm2_1024": Workload(_built("smollm2", llama.smollm2), partial(llama.decoding_inputs, 1023)),
    "smollm2_export_1024": _exported("smollm2_step"),
    "ocr_detection": _rapid_ocr("PP-OCRv6_det_small", 1, 3, 480, 640),
    "ocr_classification": _rapid_ocr("ch_ppocr_mobile_v2.0_cls_mobile", 6, 3, 48, 192),
    "ocr_recognition": _rapid_ocr("PP-OCRv6_rec_small", 1, 3, 48, 320),
    "basic_pitch": _packaged(
        "basic-pitch",
        "0.4.0",
        "basic_pitch/saved_models/icassp_2022/nmp.onnx",
        "serving_default_input_2:0",
        1,
        43844,
        1,
    ),
    "smart_turn": replace(
        _packaged("pipecat-ai", "1.19.0", _SMART_TURN, "input_features", 1, 80, 800), tolerance=EIGHT_BIT_TOLERANCE
    ),
    **{name: _exported(name) for name in ("unet", "vocoder", "efficientnet_b0", "convnext_tiny", "swin_tiny")},
    **{name: _exported(name, "torchscript") for name in ("detector", "lstm", "mobilenet_v3", "resnet18", "shufflenet")},
    "forest": Workload(_built("forest", classical.forest), classical.table_rows, answer=1),
    "boosted_trees": Workload(_built("boosted_trees", classical.boosted_trees), classical.table_rows, answer=1),
    "text_pipeline": Workload(_built("text_pipeline", classical.text_pipeline), classical.texts, answer=1),
    **_static("resnet50_qdq", "resnet50"),
    **_static("resnet18_qoperator", "resnet18", "QOperator"),
    **_static("detector_qdq", "detector"),
    **_static("detector_qoperator", "detector", "QOperator"),
    **_static("unet_qdq", "unet"),
    **_static("mobilenet_v2_qdq", "mobilenet_v2"),
    **_static("mobilenet_v3_qdq", "mobilenet_v3"),
    **_static("shufflenet_qdq", "shufflenet"),
    **_variant("lstm_dynamic", "lstm", variants.in_eight_bits, EIGHT_BIT_TOLERANCE),
    **_variant(
        "mobilenet_v3_dynamic", "mobilenet_v3", partial(variants.in_eight_bits, signed=False), EIGHT_BIT_TOLERANCE
    ),
    **_tiny(),
    "ten_nodes": Workload(_built("ten_nodes", _ten_nodes), partial(_noise, "x", 1, 8)),
    **{f"light_{name}": _light(name) for name in convolutional.LIGHT_NETWORKS},
}
