"""Where the files of each release lie. docs/compatibility.md says what they are for."""

from pathlib import Path

import onnx

from harness.folders import assert_as_onnx_does, data_sets

FROZEN = Path(__file__).parent / "frozen"


def frozen(pattern):
    """The paths that match in any release's folder."""
    paths = sorted(FROZEN.glob(f"[0-9]*/{pattern}"))
    assert paths, f"no release has {pattern}"
    return paths


def label(path):
    return str(path.relative_to(FROZEN))


def check_case(folder, run):
    """`run(model, inputs, expected)` must give the outputs that the release gave."""
    model = onnx.load(folder / "model.onnx")
    [(inputs, expected)] = data_sets(folder, model)
    assert_as_onnx_does(run(model, inputs, expected), expected, folder)
