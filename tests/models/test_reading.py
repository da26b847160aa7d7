"""tyke's reader and protobuf see the same in real files."""

import onnx
import pytest

from harness.reading import meaning, resaved
from zoo import WORKLOADS

pytestmark = pytest.mark.models


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_file_is_read_whole(name):
    proto = onnx.load(WORKLOADS[name].model())
    assert meaning(resaved(proto.SerializeToString())) == meaning(proto)
