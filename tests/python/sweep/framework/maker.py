"""Seeded values of every type."""

import zlib

import numpy as np

from harness import Type, round_to, wide

# Rank 0, empty, and both sides of a 16-lane vector and of a 1024-element block.
SHAPES = ((), (0,), (2, 0, 3), (15,), (2, 8), (17,), (3, 11, 31), (1025,))
FEW_SHAPES = ((), (2, 0, 3), (3, 7))

_WORDS = ("", "a", "B", "tyke", "two words", "naïve", "日本語", "long enough to need memory of its own")


class Maker:
    """`make(T, shape)` is a random value of type T.

    thorough: true at an operator's newest version. Older ones share its loops, and can do with fewer sizes
    shapes:   the standard shapes, all of them when thorough
    sizes:    the standard lengths of one axis, likewise
    rng:      a seeded `numpy.random.Generator`
    """

    def __init__(self, seed_text, thorough):
        self.rng = np.random.default_rng(zlib.crc32(seed_text.encode()))
        self.thorough = thorough
        self.shapes = SHAPES if thorough else FEW_SHAPES
        self.sizes = (0, 1, 15, 16, 17, 1023, 1025) if thorough else (0, 1, 17)

    def __call__(self, type, shape=(), low=None, high=None, nonzero=False):
        """Numbers in [low, high], as far as the type reaches; by default floats within 4 and integers within 100.

        A sequence has three tensors of that shape, a map three entries, and an optional is present.
        """
        return self._fill(Type.of(type), shape, lambda element, n: self._moderate(element, n, low, high, nonzero))

    def any(self, type, shape=()):
        """Values from the type's whole range, with its extremes, signed zeros, infinities and NaN among them."""
        return self._fill(Type.of(type), shape, self._extreme)

    def _fill(self, type, shape, draw):
        if type.kind == "optional":
            return self._fill(type.inner, shape, draw)
        if type.kind == "seq":
            return [self._fill(type.inner, shape, draw) for _ in range(3)]
        if type.kind == "map":
            keys = ("b", "a", "é") if type.key.name == "string" else (7, -2, 2**40)
            return {key: self._fill(type.inner, (), draw) for key in keys}
        count = int(np.prod(shape))
        if type.name == "string":
            values = np.array(_WORDS, object)[self.rng.integers(len(_WORDS), size=count)]
        elif type.name == "bool":
            values = self.rng.random(count) < 0.5
        elif type.is_complex:
            values = draw(Type.of(type.info.dtype), 2 * count).view(type.dtype)
        else:
            values = draw(type, count)
        return values.reshape(shape)

    def _moderate(self, element, count, low, high, nonzero):
        reach, number = (100, int) if element.is_integer else (4, float)
        low = max(-reach if low is None else low, number(element.info.min))
        high = min(max(low, 0) + reach if high is None else high, number(element.info.max))
        values = np.empty(0, element.dtype)
        for _ in range(100):  # rounding can carry a value out of the range, or to zero
            if len(values) >= count:
                return values[:count]
            if element.is_integer:
                drawn = exact = self._integers(element, count, low, high)
            else:
                drawn = round_to(self.rng.uniform(low, high, count + 8), element)
                exact = wide(drawn)
                drawn, exact = (each[(low <= exact) & (exact <= high)] for each in (drawn, exact))
            values = np.concatenate([values, drawn[exact != 0] if nonzero else drawn]).astype(element.dtype)
        raise ValueError(f"{element} has too few values in [{low}, {high}]")

    def _integers(self, element, count, low, high):
        carrier = np.uint64 if element.is_unsigned else np.int64
        return self.rng.integers(
            int(np.ceil(low)) if isinstance(low, float) else low, int(high), count, carrier, True
        ).astype(element.dtype)

    def _extreme(self, element, count):
        info = element.info
        if element.is_integer:
            values = self._integers(element, count, int(info.min), int(info.max))
            special = [int(info.min), int(info.max), 0, 1, -1]
        else:
            width = element.dtype.itemsize
            values = self.rng.integers(2**info.bits, size=count, dtype=f"u{width}").view(element.dtype)
            special = [
                0.0,
                -0.0,
                np.inf,
                -np.inf,
                np.nan,
                float(info.min),
                float(info.max),
                float(info.smallest_subnormal),
            ]
        places = self.rng.permutation(count)[: min(len(special), (count + 1) // 2)]
        values[places] = self.rng.permutation(round_to(special, element))[: len(places)]
        return values
