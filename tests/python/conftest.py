"""Options that narrow the tests to what a narrow build holds, and choose the random graphs."""

import pytest


def _names(text):
    return frozenset(text.split(","))


def _seeds(text):
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def pytest_addoption(parser):
    parser.addoption("--seeds", type=_seeds, default="0-499", help="the random graphs to run: N, or FIRST-LAST")
    parser.addoption("--ops", type=_names, help="keep only the cases that use these operators and no others")
    parser.addoption("--types", type=_names, help="sweep only these element types, on variables that allow any of them")


def pytest_configure(config):
    config.addinivalue_line("markers", "operators(function): returns the operators that the test needs, for --ops")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    built = config.getoption("--ops")
    if built is None:
        return
    kept, dropped = [], []
    for item in items:
        marker = item.get_closest_marker("operators")
        needed = marker and set(marker.kwargs["function"]())
        (kept if marker is None or (needed and needed <= built) else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept
