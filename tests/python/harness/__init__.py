"""Runs ONNX models through tyke from Python and compares the results. See docs/testing.md."""

import pytest

pytest.register_assert_rewrite("harness.compare")

from .compare import assert_close, assert_exact, assert_ulps  # noqa: E402
from .models import graph, model, node, node_model, operators_of  # noqa: E402
from .numbers import round_to, spacing, wide  # noqa: E402
from .oracles import run_onnxruntime, run_reference  # noqa: E402
from .program import REPOSITORY, build_folder, tyke  # noqa: E402
from .server import Code, ServerDied, TykeError, run, run_node  # noqa: E402
from .types import NARROW_FLOATS, NOTHING, PACKED_FLOATS, Type, Typed, type_of  # noqa: E402

__all__ = [
    "NARROW_FLOATS",
    "NOTHING",
    "PACKED_FLOATS",
    "REPOSITORY",
    "Code",
    "ServerDied",
    "TykeError",
    "Type",
    "Typed",
    "assert_close",
    "assert_exact",
    "assert_ulps",
    "build_folder",
    "graph",
    "model",
    "node",
    "node_model",
    "operators_of",
    "round_to",
    "run",
    "run_node",
    "run_onnxruntime",
    "run_reference",
    "spacing",
    "tyke",
    "type_of",
    "wide",
]
