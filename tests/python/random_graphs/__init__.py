"""Seeded random graphs, on which the passes must change no result but by rounding. See docs/testing.md."""

from .judge import Breach, judge
from .sample import Sample, draw

__all__ = ["Breach", "Sample", "draw", "judge"]
