"""The rule: a model that runs without passes also runs with them, and gives the same result or a more exact one."""

import numpy as np

from harness import ServerDied, TykeError, run, type_of


class Breach(AssertionError):
    pass


def judge(sample, passes="all"):
    """Raises `Breach` unless each element is the same as without passes, or within its bounds.

    The run without passes must keep to the bounds too, which tests the bounds themselves.
    """
    plain, optimized = _run(sample, "none"), _run(sample, passes)
    for declared, bounded, before, after in zip(
        sample.model.graph.output, sample.outputs, plain, optimized, strict=True
    ):
        for setting, result in (("none", before), (passes, after)):
            if (type_of(result), result.shape) != (bounded.type, bounded.shape):
                found, wanted = f"{type_of(result)}{list(result.shape)}", f"{bounded.type}{list(bounded.shape)}"
                raise Breach(f"with passes={setting}, {declared.name} is {found}, not {wanted}")
        before, after = before.astype(np.float64), after.astype(np.float64)
        # The bounds often claim nothing around an infinity or NaN, but one that belongs there must stay.
        lost = ~np.isfinite(before) & _same(before, bounded.value)
        worse = ~_same(before, after) & (lost | _outside(after, bounded))
        for setting, bad in (("none", _outside(before, bounded)), (passes, worse)):
            if bad.any():
                at = tuple(np.argwhere(bad)[0].tolist())
                raise Breach(
                    f"with passes={setting}, {bad.sum()} of {bad.size} elements of {declared.name} are wrong. "
                    f"At {list(at)}: {before[at]:.9g} without passes, {after[at]:.9g} with them, "
                    f"{bounded.value[at]:.9g} in float64, bounds {bounded.low[at]:.9g} to {bounded.high[at]:.9g}"
                )


def _run(sample, passes):
    try:
        return run(sample.model, sample.inputs, passes=passes)
    except (TykeError, ServerDied) as error:
        raise Breach(f"with passes={passes}, {error}") from None


def _same(a, b):
    return (a == b) | (np.isnan(a) & np.isnan(b))


def _outside(result, bounded):
    claimed = ~np.isnan(bounded.low) & ~np.isnan(bounded.high)
    return claimed & ~((bounded.low <= result) & (result <= bounded.high))
