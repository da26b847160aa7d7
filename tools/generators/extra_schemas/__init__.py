"""Operators outside the standard. Each module here has a list `SCHEMAS`, built with `schemas.extra`."""
