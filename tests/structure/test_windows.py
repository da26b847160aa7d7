"""Files, mapping and threads on Windows, built by MinGW and run by Wine."""

import numpy as np
import onnx
import pytest

from compiling import HEADERS, INCLUDE, WARNINGS, includes, succeed, xsimd_alone
from harness import REPOSITORY, assert_exact, model, node

pytestmark = pytest.mark.windows


@pytest.fixture
def mingw(tmp_path):
    return ["x86_64-w64-mingw32-g++-posix", "-std=c++20", f"-I{INCLUDE}", f"-isystem{xsimd_alone(tmp_path)}/include"]


def test_the_headers_live_with_windows_h(mingw, tmp_path):
    headers = ["tyke/tyke.hpp", "tyke/call.hpp", "tyke/compiled_v1.hpp", "tyke/compiled_v2.hpp"]
    headers += ["tyke/graph/convert_floats.hpp"]
    headers += [name for name in HEADERS if name.startswith("tyke/platform/")]
    (tmp_path / "unit.cpp").write_text("#include <windows.h>\n" + includes(headers))
    succeed(*mingw, *WARNINGS, "-fsyntax-only", tmp_path / "unit.cpp")


def test_unicode_paths_and_mapped_external_data(mingw, tmp_path):
    folder, x = tmp_path / "模型 é", np.arange(300_000, dtype=np.float32)
    folder.mkdir()
    proto = model([node("Add", "x,w", "y")], {"x": x}, "y", {"w": 2 * x})
    onnx.save(proto, folder / "модель.onnx", save_as_external_data=True, location="веса.bin")
    onnx.save_tensor(onnx.numpy_helper.from_array(x), folder / "x.pb")
    (folder / "ß.npy").write_text("to be replaced")
    proto.graph.initializer[0].external_data[0].value = "..\\host.exe"
    (folder / "climbing.onnx").write_bytes(proto.SerializeToString())

    source = REPOSITORY / "tests/structure/windows_files.cpp"
    succeed(*mingw, "-DTYKE_OPS=Add", "-Wa,-mbig-obj", source, "-static", "-o", tmp_path / "host.exe")
    refusals = succeed("env", "LC_ALL=C.UTF-8", "wine", "host.exe", cwd=tmp_path).splitlines()
    assert_exact(np.load(folder / "ß.npy"), 3 * x)
    causes = ["it is a folder", "No such file", "outside the model's folder"]
    assert all(cause in refusal for cause, refusal in zip(causes, refusals, strict=True)), refusals
