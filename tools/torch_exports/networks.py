"""Exports well-known architectures with seeded weights, at fixed shapes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import timm
import torch
import torchvision
import transformers
from onnx import numpy_helper
from torch import Tensor, nn


def conv_unit(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.SiLU())


class SplitStage(nn.Module):
    """Splits the channels, sends one half through residual pairs, and joins every stage of it."""

    def __init__(self, inputs: int, outputs: int, pairs: int, residual: bool = True) -> None:
        super().__init__()
        half, self.residual = outputs // 2, residual
        self.first, self.last = conv_unit(inputs, outputs), conv_unit((2 + pairs) * half, outputs)
        self.pairs = nn.ModuleList(nn.Sequential(*(conv_unit(half, half, 3) for _ in range(2))) for _ in range(pairs))

    def forward(self, x: Tensor) -> Tensor:
        x = self.first(x)
        parts = list(x.split(x.shape[1] // 2, 1))
        for pair in self.pairs:
            parts.append(parts[-1] + pair(parts[-1]) if self.residual else pair(parts[-1]))
        return self.last(torch.cat(parts, 1))


class Detector(nn.Module):
    """In the style and of the size of YOLOv8n."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = conv_unit(3, 16, 3, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(conv_unit(width // 2, width, 3, 2), SplitStage(width, width, pairs))
            for width, pairs in [(32, 1), (64, 2), (128, 2), (256, 1)]
        )
        self.before_pools, self.after_pools = conv_unit(256, 128), conv_unit(512, 256)
        self.joins = nn.ModuleList(
            SplitStage(*each, 1, False) for each in [(384, 128), (192, 64), (192, 128), (384, 256)]
        )
        self.downs = nn.ModuleList(conv_unit(width, width, 3, 2) for width in (64, 128))
        self.heads = nn.ModuleList(
            nn.Sequential(conv_unit(width, out, 3), conv_unit(out, out, 3), nn.Conv2d(out, out, 1))
            for width in (64, 128, 256)
            for out in (64, 80)
        )
        self.bin_means = nn.Conv2d(16, 1, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        levels = [self.stem(x)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        pooled = [self.before_pools(levels[4])]
        for _ in range(3):
            pooled.append(nn.functional.max_pool2d(pooled[-1], 5, 1, 2))
        top = self.after_pools(torch.cat(pooled, 1))
        middle = self.joins[0](torch.cat([nn.functional.interpolate(top, scale_factor=2), levels[3]], 1))
        maps = [self.joins[1](torch.cat([nn.functional.interpolate(middle, scale_factor=2), levels[2]], 1))]
        for down, join, other in zip(self.downs, self.joins[2:], (middle, top), strict=True):
            maps.append(join(torch.cat([down(maps[-1]), other], 1)))
        cells = [torch.cat([self.heads[2 * i](y), self.heads[2 * i + 1](y)], 1).flatten(2) for i, y in enumerate(maps)]
        bins, classes = torch.cat(cells, 2).split([64, 80], 1)
        boxes = self.bin_means(bins.reshape(1, 4, 16, -1).transpose(1, 2).softmax(1)).reshape(1, 4, -1)
        return torch.cat([boxes, classes.sigmoid()], 1)


class UNet(nn.Module):
    def __init__(self, widths: tuple[int, ...] = (16, 32, 64, 128, 256)) -> None:
        super().__init__()

        def pair(inputs: int, outputs: int) -> nn.Module:
            convs = (nn.Conv2d(width, outputs, 3, padding=1) for width in (inputs, outputs))
            return nn.Sequential(*(layer for conv in convs for layer in (conv, nn.BatchNorm2d(outputs), nn.ReLU())))

        self.downs = nn.ModuleList(map(pair, (3, *widths), widths))
        self.growths = nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, 2) for width in widths[-2::-1])
        self.ups = nn.ModuleList(pair(2 * width, width) for width in widths[-2::-1])
        self.last = nn.Conv2d(widths[0], 2, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.downs[0](x)]
        for down in self.downs[1:]:
            skips.append(down(nn.functional.max_pool2d(skips[-1], 2)))
        x = skips.pop()
        for grow, up in zip(self.growths, self.ups, strict=True):
            x = up(torch.cat([skips.pop(), grow(x)], 1))
        return self.last(x)


class Tagger(nn.Module):
    """Two bidirectional LSTM layers, and a label for each step."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.labels = nn.LSTM(128, 256, 2, batch_first=True, bidirectional=True), nn.Linear(512, 40)

    def forward(self, x: Tensor) -> Tensor:
        return self.labels(self.lstm(x)[0])


def vocoder() -> nn.Module:
    """HiFi-GAN, with weights large enough to carry a signal through."""
    config = transformers.SpeechT5HifiGanConfig(upsample_initial_channel=256, normalize_before=False)
    model = transformers.SpeechT5HifiGan(config)
    for module in model.modules():
        if isinstance(module, nn.Conv1d | nn.ConvTranspose1d):
            module.reset_parameters()
    return model


class DecoderStep(nn.Module):
    """A causal language model whose cache goes in and comes out as plain tensors."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    def forward(self, tokens: Tensor, mask: Tensor, positions: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        cache = transformers.DynamicCache(list(zip(past[::2], past[1::2], strict=True)))
        logits = self.model(tokens, mask, positions, cache, use_cache=True).logits
        return logits, *(tensor for layer in cache.layers for tensor in (layer.keys, layer.values))


def classifier(name: str, **options: Any) -> tuple[Callable[[], Any], list[int]]:
    return lambda: timm.create_model(name, **options), [1, 3, 224, 224]


NETWORKS: dict[str, tuple[Callable[[], Any], list[int]]] = {
    "detector": (Detector, [1, 3, 640, 640]),
    "unet": (UNet, [1, 3, 256, 256]),
    "lstm": (Tagger, [1, 200, 128]),
    "vocoder": (vocoder, [1, 100, 80]),
    "efficientnet_b0": classifier("efficientnet_b0"),
    "mobilenet_v3": classifier("mobilenetv3_large_100"),
    "convnext_tiny": classifier("convnext_tiny", ls_init_value=0.1),
    "swin_tiny": classifier("swin_tiny_patch4_window7_224"),
    "shufflenet": (torchvision.models.shufflenet_v2_x1_0, [1, 3, 224, 224]),
    "resnet18": classifier("resnet18.a1_in1k", pretrained=True),
}


def settle_statistics(module: nn.Module, shape: list[int]) -> None:
    """Lets each BatchNormalization see its input, so that values neither fade nor grow from layer to layer."""
    norms = [each for each in module.modules() if isinstance(each, nn.BatchNorm2d) and not each.num_batches_tracked]
    for norm in norms:
        norm.train().momentum = 1.0
    module(torch.randn(shape))
    module.eval()


def write(folder: Path, module: nn.Module, inputs: dict[str, Tensor], **options: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(module, tuple(inputs.values()), folder / "model.onnx", input_names=list(inputs), **options)
    for index, (name, value) in enumerate(inputs.items()):
        onnx.save_tensor(numpy_helper.from_array(value.numpy(), name), folder / f"input_{index}.pb")


@torch.no_grad()
def export_network(name: str, exporter: str, folder: Path) -> None:
    build, shape = NETWORKS[name]
    module = build().eval()
    settle_statistics(module, shape)
    options = {"dynamo": True} if exporter == "dynamo" else {"dynamo": False, "opset_version": 17}
    write(folder, module, {"x": torch.randn(shape)}, output_names=["y"], **options)


@torch.no_grad()
def export_decoder_step(exporter: str, folder: Path) -> None:
    """SmolLM2's step that fills a context of 1,024 tokens."""
    past, names = 1023, [f"{layer}.{kind}" for layer in range(30) for kind in ("key", "value")]
    inputs = {"input_ids": torch.tensor([[504]]), "attention_mask": torch.ones(1, past + 1, dtype=torch.long)}
    inputs |= {"position_ids": torch.tensor([[past]])}
    inputs |= {f"past_key_values.{name}": torch.randn(1, 3, past, 64) / 2 for name in names}
    axes = {"attention_mask": {1: "total"}} | {f"past_key_values.{name}": {2: "past"} for name in names}
    options: dict[str, Any] = (
        {"dynamo": True, "dynamic_shapes": (None, {1: "total"}, None, ({2: "past"},) * len(names))}
        if exporter == "dynamo"
        else {"dynamo": False, "dynamic_axes": axes, "opset_version": 17}
    )
    module = DecoderStep("HuggingFaceTB/SmolLM2-135M-Instruct").eval()
    write(folder, module, inputs, output_names=["logits", *(f"present.{name}" for name in names)], **options)
