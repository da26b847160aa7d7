"""Exports real models with PyTorch. `tools/dev export` runs this package in an environment of its own."""
