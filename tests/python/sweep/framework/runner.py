"""Sweeps one operator."""

import numpy as np

from harness import ServerDied, TykeError, operators_of, run

from .case import Trial
from .cells import allowed_types, required_cells, type_choices
from .generators import call_with
from .maker import Maker

_MOST_CRASHES = 3  # each costs a restart, or a wait for the time limit


def sweep_operator(schemas, generator, ops=None, types=None):
    """Runs every case of every version, and returns a line for each that failed and each cell that none reached.

    `ops` and `types` narrow the sweep to a narrow build. Cells are then not counted where that left cases out.
    """
    failures, crashes = [], 0
    for schema in schemas:
        allowed = allowed_types(schema, types)
        reached, complete = set(), types is None
        for label, trial in trials_of(schema, generator, allowed, thorough=schema is schemas[-1]):
            if ops is not None and not operators_of(trial.model) <= ops:
                complete = False
                continue
            reached |= trial.cells
            try:
                trial.verify(run(trial.model, trial.feed), generator.ulps)
            except (AssertionError, TykeError) as error:
                failures.append(f"{label} {trial}: {error}")
                crashes += isinstance(error, ServerDied)
                if crashes == _MOST_CRASHES:
                    return failures
        missed = [f"{v}={t}" for v, t in required_cells(schema, generator, allowed) if (v, t) not in reached]
        if complete and missed:
            failures.append(f"{schema.name}-{schema.since_version}: no case runs {', '.join(missed)}")
    return failures


def trials_of(schema, generator, allowed, thorough):
    for choice in type_choices(schema, generator, allowed):
        label = " ".join([f"{schema.name}-{schema.since_version}", *(f"{v}={t}" for v, t in choice.items())])
        known = {"op": schema.name, "version": schema.since_version, "make": Maker(label, thorough), "types": choice}
        try:
            with np.errstate(all="ignore"):
                trials = [Trial(case, schema, choice) for case in call_with(generator.function, known | choice)]
        except Exception as error:
            error.add_note(f"in the generator, for {label}")
            raise
        for trial in trials:
            yield label, trial
