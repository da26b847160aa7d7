"""Finds ONNX's test suites, each a list of folders in the layout of folders.py."""

import fcntl
import functools
import json
import os
import shutil
import warnings
from pathlib import Path

import numpy as np
import onnx

from .models import fed_inputs
from .program import REPOSITORY
from .protos import to_proto
from .types import Type

SUITES = ("node", "simple", "pytorch-operator", "pytorch-converted")

_DEPENDENCIES = Path(os.environ.get("TYKE_DEPS", REPOSITORY / ".deps"))
_INSTALLED = Path(onnx.__file__).parent / "backend/test/data"
_DROPPED = _DEPENDENCIES / "older-onnx/onnx/backend/test/data"

LIGHT_MODELS = _INSTALLED / "light"


@functools.cache
def suite(name):
    if name == "node":
        folder = _node_folder()
    else:
        folder = (_DROPPED if name.startswith("pytorch") else _INSTALLED) / name
    return sorted(folder.iterdir())


def every_case():
    return [folder for name in SUITES for folder in suite(name)]


def _node_folder():
    """onnx makes these cases with code, which takes a while, so the first process to ask writes them down."""
    folder = _DEPENDENCIES / f"onnx-{onnx.__version__}-numpy-{np.__version__}" / "node"
    folder.parent.mkdir(exist_ok=True)
    with (folder.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            unfinished = folder.with_suffix(".part")
            shutil.rmtree(unfinished, ignore_errors=True)
            _write_node_cases(unfinished)
            unfinished.rename(folder)
    return folder


def _write_node_cases(root):
    from onnx.backend.test.loader import load_model_tests

    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    for case in cases:
        folder = root / case.name
        folder.mkdir(parents=True)
        onnx.save(case.model, folder / "model.onnx")
        (folder / "data.json").write_text(json.dumps({"rtol": case.rtol, "atol": case.atol}))
        for number, (inputs, outputs) in enumerate(case.data_sets):
            data = folder / f"test_data_set_{number}"
            data.mkdir()
            _write_values(data, "input", inputs, fed_inputs(case.model))
            _write_values(data, "output", outputs, case.model.graph.output)


def _write_values(folder, prefix, values, declarations):
    for i, (value, declared) in enumerate(zip(values, declarations, strict=True)):
        proto = value if isinstance(value, onnx.TensorProto) else to_proto(value, Type.from_proto(declared.type))
        (folder / f"{prefix}_{i}.pb").write_bytes(proto.SerializeToString())
