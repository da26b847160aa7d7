"""Exports models of the `transformers` package with PyTorch, as their users do."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers
from onnx import numpy_helper

Tensors = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Recipe:
    load: Callable[[], Any]
    inputs: Callable[[int, int], Tensors]  # for a batch and a sequence length
    open_axes: dict[str, list[str]]  # the names of each input's first axes
    output: str = "last_hidden_state"


def tokens(batch: int, length: int) -> torch.Tensor:
    return torch.randint(1000, 2000, (batch, length))


def padding_mask(batch: int, length: int) -> torch.Tensor:
    """Each entry is two tokens shorter than the one before."""
    return (torch.arange(length) < length - 2 * torch.arange(batch)[:, None]).long()


def text(batch: int, length: int) -> Tensors:
    return {"input_ids": tokens(batch, length), "attention_mask": padding_mask(batch, length)}


def image(batch: int, _length: int) -> Tensors:
    return {"pixel_values": torch.randn(batch, 3, 224, 224)}


def t5_decoder_inputs(batch: int, length: int) -> Tensors:
    return {
        "input_ids": tokens(batch, length),
        "encoder_hidden_states": torch.randn(batch, length + 4, 512) / 4,
        "encoder_attention_mask": padding_mask(batch, length + 4),
    }


def whisper_decoder_inputs(batch: int, length: int) -> Tensors:
    return text(batch, length) | {"encoder_hidden_states": torch.randn(batch, 1500, 384)}


def pretrained(name: str, kind: Any = transformers.AutoModel) -> Callable[[], Any]:
    return lambda: kind.from_pretrained(name, dtype=torch.float32)


def swin_tiny() -> Any:
    """The architecture of Swin-T, with random weights and position biases."""
    model = transformers.SwinModel(transformers.SwinConfig())
    for name, parameter in model.named_parameters():
        if "relative_position_bias" in name:
            torch.nn.init.normal_(parameter)
    return model


TEXT_AXES = {"input_ids": ["batch", "sequence"], "attention_mask": ["batch", "sequence"]}
IMAGE_AXES = {"pixel_values": ["batch"]}
SOURCE_AXES = {"encoder_hidden_states": ["batch", "source"], "encoder_attention_mask": ["batch", "source"]}
CAUSAL = transformers.AutoModelForCausalLM

RECIPES = {
    "distilbert": Recipe(pretrained("distilbert/distilbert-base-uncased"), text, TEXT_AXES),
    "dinov2": Recipe(pretrained("facebook/dinov2-small"), image, IMAGE_AXES),
    "smollm2": Recipe(pretrained("HuggingFaceTB/SmolLM2-135M-Instruct", CAUSAL), text, TEXT_AXES, "logits"),
    "gpt2": Recipe(pretrained("openai-community/gpt2", CAUSAL), text, TEXT_AXES, "logits"),
    "t5_decoder": Recipe(
        lambda: pretrained("google-t5/t5-small")().decoder,
        t5_decoder_inputs,
        {"input_ids": ["batch", "sequence"], **SOURCE_AXES},
    ),
    "whisper_decoder": Recipe(
        lambda: pretrained("openai/whisper-tiny")().decoder,
        whisper_decoder_inputs,
        {**TEXT_AXES, "encoder_hidden_states": ["batch"]},
    ),
    "detr": Recipe(
        pretrained("facebook/detr-resnet-50", transformers.AutoModelForObjectDetection), image, IMAGE_AXES, "logits"
    ),
    "swin": Recipe(swin_tiny, image, IMAGE_AXES),
}


class OneOutput(torch.nn.Module):
    """Takes the model's inputs by position, and gives one of its results."""

    def __init__(self, model: Any, names: list[str], output: str) -> None:
        super().__init__()
        self.model, self.names, self.output = model, names, output
        self.options = {"use_cache": False} if getattr(model.config, "use_cache", False) else {}

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(self.names, inputs, strict=True)), **self.options)[self.output]


def export(recipe: Recipe, exporter: str, folder: Path) -> None:
    """Writes model.onnx, and inputs for it whose extents differ from those of the export."""
    example = recipe.inputs(2, 9)
    axes = {name: dict(enumerate(recipe.open_axes[name])) for name in example}
    options: dict[str, Any] = (
        {"dynamo": True, "dynamic_shapes": (tuple(axes.values()),)}
        if exporter == "dynamo"
        else {"dynamo": False, "dynamic_axes": axes, "opset_version": 17}
    )
    module = OneOutput(recipe.load(), list(example), recipe.output).eval()
    folder.mkdir(parents=True, exist_ok=True)
    with torch.no_grad():
        torch.onnx.export(
            module,
            tuple(example.values()),
            folder / "model.onnx",
            input_names=list(example),
            output_names=[recipe.output],
            **options,
        )
    for index, (name, value) in enumerate(recipe.inputs(3, 21).items()):
        onnx.save_tensor(numpy_helper.from_array(value.numpy(), name), folder / f"input_{index}.pb")
