"""Random operators: by distribution where the spec leaves the values open, and Dropout by NumPy's stream."""

from statistics import NormalDist

import numpy as np

from harness import spacing
from sweep import Case, sweep, wide

DRAWS = 4000


def follows(cdf, element):
    """A check that a sample follows a distribution, once it is rounded to its type (Kolmogorov's test, at 1e-6)."""

    def check(sample):
        ordered = np.sort(wide(sample).ravel())
        slack, ranks = spacing(ordered, element) / 2, np.arange(ordered.size) / ordered.size
        above = ranks + 1 / ordered.size - cdf(ordered + slack)
        below = cdf(ordered - slack) - ranks
        assert max(above.max(), below.max()) < 2.7 / np.sqrt(ordered.size)

    return check


def assert_frequencies(counts, draws, probabilities):
    six_sigma = 6 * np.sqrt(draws * probabilities * (1 - probabilities))
    assert (np.abs(counts - draws * probabilities) <= six_sigma).all(), f"{counts} of {draws} for {probabilities}"


@sweep("RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")
def distributions(op, make, T, T1, T2):
    element = T or T2

    def case(shape, **attributes):
        if op.endswith("Like"):
            return Case([make(T1, shape)], np.zeros(shape), dtype=None if T1 == T2 else T2.code, **attributes)
        return Case([], np.zeros(shape), dtype=None if T.name == "float" else T.code, shape=list(shape), **attributes)

    if "Normal" in op:
        yield case((DRAWS,), seed=1.0, check=follows(np.vectorize(NormalDist().cdf), element))
        yield case(
            (2, DRAWS // 2), seed=0.5, mean=-3.0, scale=2.0, check=follows(np.vectorize(NormalDist(-3, 2).cdf), element)
        )
    else:
        yield case((DRAWS,), seed=1.0, check=follows(lambda x: np.clip(x, 0, 1), element))
        yield case(
            (DRAWS,), seed=-2.0, low=-2.0, high=6.0, check=follows(lambda x: np.clip(x / 8 + 0.25, 0, 1), element)
        )
    for shape in [(), (2, 0)]:
        yield case(shape, check=lambda y: np.isfinite(wide(y)).all())


@sweep("Bernoulli")
def bernoulli(make, T1, T2):
    probabilities = np.array([0, 0.125, 0.75, 1])
    dtype = None if T1 == T2 else T2.code

    def check(sample):
        sample = sample.astype(np.float64)
        assert np.isin(sample, [0, 1]).all()
        assert_frequencies(sample.sum(axis=0), DRAWS, probabilities)

    yield Case(
        [np.tile(probabilities, (DRAWS, 1)).astype(T1)], np.zeros((DRAWS, 4)), dtype=dtype, seed=3.0, check=check
    )
    yield Case([np.ones((), T1)], np.ones(()), dtype=dtype)
    yield Case([make(T1, (0, 2))], np.zeros((0, 2)), dtype=dtype)


@sweep("Multinomial")
def multinomial(T1, T2):
    logits = np.array([[0, 1, -1, 0.5], [192, 192, -192, 192]]).astype(T1)
    weights = np.exp(wide(logits))
    dtype = None if T2.name == "int32" else T2.code

    def check(sample):
        counts = np.array([np.bincount(row, minlength=4) for row in sample])
        assert_frequencies(counts, DRAWS, weights / weights.sum(axis=1, keepdims=True))

    yield Case([logits], np.zeros((2, DRAWS)), dtype=dtype, sample_size=DRAWS, seed=4.0, check=check)
    yield Case([logits[1:, 1:3]], np.zeros((1, 1)), dtype=dtype)
    yield Case([logits[:0]], np.zeros((0, 3)), dtype=dtype, sample_size=3)


@sweep("Dropout")
def dropout(make, version, T):
    for shape in make.shapes:
        x = make.any(T, shape)
        yield Case([x], [x, np.ones(shape)], is_test=1 if version < 7 else None, ulps=0)
    if version < 7:
        x = make(T, (DRAWS,))

        def check(y, mask):
            assert np.array_equal(wide(y), 2 * wide(x) * wide(mask))
            assert_frequencies(wide(mask).sum(), DRAWS, np.array(0.5))

        yield Case([x], [x, x], check=check)
    if version >= 12:
        for shape, ratio in [((), 0.25), ((3, 11, 31), 0.375), ((17,), None), ((5,), 0.0), ((0,), 0.5)]:
            x, share = make(T, shape), 0.5 if ratio is None else ratio
            kept = np.array(np.random.RandomState(7).random(shape) >= share)
            y = wide(x) * kept / (1 - share)
            yield Case([x, ratio, True], [y, kept], seed=7)
            yield Case([x, ratio, True], y, seed=7)
            yield Case([x, ratio, False], x, ulps=0)
