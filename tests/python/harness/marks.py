"""Marks for tests."""

import pytest


def needs(*operators):
    """Keeps a test only in builds that have these operators; see `--ops`."""
    return pytest.mark.operators(function=lambda: operators)
