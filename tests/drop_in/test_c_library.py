"""Programs that are linked with ONNX Runtime do the same on tyke's library, under the address sanitizer."""

import ctypes
import os
import sys
from pathlib import Path

import onnx
import pytest

from compiling import COMPILER, succeed
from harness import build_folder
from small_models import affine, containers, endless

REAL = Path(os.environ["TYKE_DEPS"], "onnxruntime-headers")
OURS = build_folder() / "src/c"
NOT_IMPLEMENTED, INVALID_ARGUMENT = 9, 2


@pytest.mark.parametrize(
    ("source", "language", "models", "expected"),
    [
        ("client.c", ["-xc", "-std=c11"], [affine], "10 22 34 16 28 40"),
        ("client.cpp", ["-std=c++20"], [affine, containers, endless], "a cancelled run is refused"),
    ],
)
def test_a_client_sees_no_difference(tmp_path, source, language, models, expected):
    flags = ["-fsanitize=address,undefined", f"-isystem{REAL}/include/onnxruntime/core/session", *language]
    libraries = [
        f"-L{REAL}/lib",
        f"-Wl,-rpath-link,{REAL}/lib",
        "-Wl,--allow-shlib-undefined",
        "-lonnxruntime",
        "-pthread",
    ]
    succeed(*COMPILER, *flags, Path(__file__).with_name(source), *libraries, "-o", tmp_path / "client")
    for make in models:
        onnx.save(make(), tmp_path / make.__name__)
    command = [tmp_path / "client", *(make.__name__ for make in models)]
    real = succeed(
        *command, cwd=tmp_path, env=os.environ | {"LD_LIBRARY_PATH": f"{REAL}/lib", "ASAN_OPTIONS": "detect_leaks=0"}
    )
    ours = succeed(*command, cwd=tmp_path, env=os.environ | {"LD_LIBRARY_PATH": f"{OURS}:{sys.prefix}/lib"})
    assert ours == real
    assert expected in ours


def test_no_slot_is_null_and_the_others_name_themselves():
    pointer = ctypes.c_void_p
    library = ctypes.CDLL(str(OURS / "libonnxruntime.so.1"))
    library.OrtGetApiBase.restype = ctypes.POINTER(pointer)
    get_api = ctypes.CFUNCTYPE(ctypes.POINTER(pointer), ctypes.c_uint32)(library.OrtGetApiBase()[0])
    names = [line[17:-1] for line in (OURS / "slots.inc").read_text().splitlines()[:-1]]
    api = get_api(24)
    assert not get_api(9999)
    assert len(names) > 400 and all(api[: len(names) + 100])

    def failure(slot):
        status = ctypes.CFUNCTYPE(pointer, *[pointer] * 4)(api[slot])(None, None, None, None)
        code = ctypes.CFUNCTYPE(ctypes.c_int, pointer)(api[names.index("GetErrorCode")])(status)
        return code, ctypes.CFUNCTYPE(ctypes.c_char_p, pointer)(api[names.index("GetErrorMessage")])(status).decode()

    code, message = failure(names.index("RegisterCustomOpsLibrary_V2"))
    assert code == NOT_IMPLEMENTED and "RegisterCustomOpsLibrary_V2" in message and "not ONNX Runtime" in message
    assert failure(len(names) + 5)[0] == NOT_IMPLEMENTED
    assert failure(names.index("SessionGetInputCount")) == (INVALID_ARGUMENT, "a required argument is null")


def test_it_exports_only_onnx_runtime_s_names():
    exported = succeed(
        "nm", "--dynamic", "--defined-only", "--format=just-symbols", OURS / "libonnxruntime.so.1"
    ).split()
    assert {"OrtGetApiBase@@VERS_1.24.2", "OrtGetApiBase@VERS_1.17.1"} <= set(exported)
    assert all(name.startswith(("Ort", "VERS_")) for name in exported)
