"""Models as PyTorch exports them. tools/torch_exports has the recipes."""

import subprocess
from pathlib import Path

import numpy as np
import onnx

from .hub import cache_folder, whole_file

EXPORTERS = ("dynamo", "torchscript")


def exported(name: str, exporter: str) -> tuple[Path, dict[str, np.ndarray]]:
    """The model's file, and inputs for it."""
    folder = cache_folder() / "exports" / f"{name}-{exporter}"
    if not folder.exists():
        with whole_file(folder) as part:
            subprocess.run([Path(__file__).parents[1] / "dev", "export", name, exporter, part], check=True)
    tensors = [onnx.load_tensor(folder / f"input_{i}.pb") for i in range(len(list(folder.glob("input_*.pb"))))]
    return folder / "model.onnx", {each.name: onnx.numpy_helper.to_array(each) for each in tensors}
