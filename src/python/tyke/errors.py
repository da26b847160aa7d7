"""A class for each of tyke's five error codes."""

from typing import ClassVar


class Error(Exception):
    """The base of the five."""

    code: ClassVar[int]
    """The exit code that the `tyke` command gives for this kind of failure."""


class BadArgument(Error, ValueError):
    """The caller's mistake, such as a missing file or an input of the wrong shape."""

    code = 2


class InvalidModel(Error):
    """The model is damaged, or the ONNX standard forbids it."""

    code = 3


class NotBuilt(Error, NotImplementedError):
    """The model is valid, but needs something that this build of tyke leaves out."""

    code = 4


class Unsupported(Error, NotImplementedError):
    """tyke does not know an operator, an opset or an option."""

    code = 5


class RunFailed(Error, RuntimeError):
    """A run met a bad value, passed a limit or was cancelled."""

    code = 6


_BY_CODE = {each.code: each for each in (BadArgument, InvalidModel, NotBuilt, Unsupported, RunFailed)}
