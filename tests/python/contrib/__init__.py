"""Seeded calls of ONNX Runtime's own operators, over combinations of their attributes and optional inputs.

Each module holds one family's makers. operators/test_contrib.py compares the results with ONNX Runtime's.
"""

from . import attention, generative, normalization, optimized, quantized, utilities
from .calls import MAKERS, seeded_call

__all__ = ["MAKERS", "attention", "generative", "normalization", "optimized", "quantized", "seeded_call", "utilities"]
