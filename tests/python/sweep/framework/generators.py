"""The register of generators."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

_REGISTERED = {}


@dataclass(frozen=True)
class Generator:
    function: Callable
    ulps: float
    pairs: tuple
    same: tuple
    where: Callable | None
    unreachable: Callable | None


def sweep(*operators, exact=False, ulps=4, pairs=(), same=(), where=None, unreachable=None):
    """Registers a function that yields the `Case`s of these operators for one version and choice of types.

    It names the parameters it wants: `op`, `version`, `make` (a `Maker`), `types` (a dict) and any type variable.
    A variable that a version lacks is None, or the parameter's default.

    exact:       floats must match exactly, as for data movement
    ulps:        otherwise, the allowance for float and double (see `assert_ulps`)
    pairs:       variables to run in every combination, such as ("T1", "T2"); others get each type at least once
    same:        variables that share an element type, such as a sequence and its tensors
    where:       says whether a choice of types is valid; takes parameters as the generator does, but for `make`
    unreachable: says whether no valid model can have a cell that the spec lists; may take `op`, `version`,
                 `variable` and `type`
    """

    def register(function):
        for op in operators:
            if op in _REGISTERED:
                raise ValueError(f"{op} has two generators")
            _REGISTERED[op] = Generator(function, 0 if exact else ulps, tuple(pairs), tuple(same), where, unreachable)
        return function

    return register


@cache
def all_generators():
    """By operator name, from every family's module."""
    package = importlib.import_module("sweep")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"sweep.{module.name}")
    return _REGISTERED


def call_with(function, available):
    """Calls a function with those of the available values that it names."""
    return function(**{name: available.get(name, default) for name, default in _defaults(function).items()})


@cache
def _defaults(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name: None if each.default is each.empty else each.default for each in parameters}
