"""Runs every operator at every version on every type. Each module here holds one family's generators.

See docs/testing.md, and shape.py for examples.
"""

from harness import NOTHING, Type, Typed, graph, node, round_to, wide

from .framework.case import Case
from .framework.generators import sweep

__all__ = ["NOTHING", "Case", "Type", "Typed", "graph", "node", "round_to", "sweep", "wide"]
