"""Magika, which tells a file's type from its bytes. Its model and feature extraction come from its PyPI package."""

import importlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from .hub import package

VERSION = "1.0.3"
SUFFIXES = frozenset(
    ".a .awk .bazel .c .cmake .cnf .cpp .css .csv .el .eps .exe .f90 .gif .gz .h .html .ico .jpg .js .json .m4 .md .mo"
    " .npy .npz .o .onnx .pem .pkl .pl .png .proto .ps1 .py .pyc .rst .sh .so .svg .tcl .toml .txt .wav .whl .xml"
    " .yaml".split()
)


class Magika:
    """The package's classifier, opened up so that another runtime can run its model. It uses private names of the
    package, which is why the version is pinned."""

    def __init__(self) -> None:
        folder = str(package("magika", VERSION))
        if folder not in sys.path:
            sys.path.append(folder)
        self._classifier: Any = importlib.import_module("magika").Magika()
        self.model: Path = self._classifier._model_path
        self.labels: list[str] = self._classifier._target_labels_space

    def inputs(self, files: Iterable[Path]) -> dict[str, np.ndarray]:
        """One row for each file."""
        rows = []
        for file in files:
            _, features = self._classifier._get_result_or_features_from_path(file)
            if features is None:
                raise ValueError(f"Magika does not run its model on {file}: it is too short, or no regular file")
            rows.append(features.beg + features.end)
        return {"bytes": np.array(rows, np.int32)}


def sample_files() -> list[Path]:
    """For each of `SUFFIXES`, the first file of 1 kB or more in the environment that this Python belongs to."""
    found: dict[str, Path] = {}
    for folder, _, names in sorted(os.walk(sys.prefix)):
        for file in (Path(folder, name) for name in sorted(names)):
            if file.suffix in SUFFIXES and file.suffix not in found and file.is_file() and file.stat().st_size >= 1024:
                found[file.suffix] = file
    return list(found.values())
