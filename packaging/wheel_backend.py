"""meson-python's build backend, after fetching the pinned headers that PyPI does not have."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import mesonpy
from mesonpy import build_sdist, get_requires_for_build_sdist, get_requires_for_build_wheel

__all__ = ["build_sdist", "build_wheel", "get_requires_for_build_sdist", "get_requires_for_build_wheel"]

_DEV = Path(__file__).resolve().parent.parent / "tools/dev"
_HEADERS = Path(subprocess.run(["bash", _DEV, "headers"], check=True, stdout=subprocess.PIPE, text=True).stdout.strip())
os.environ["PKG_CONFIG"] = str(_HEADERS / "bin/pkg-config")
os.environ["PKG_CONFIG_PATH"] = f"{_HEADERS}/share/pkgconfig:{_HEADERS}/lib/pkgconfig"


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    """nanobind can keep to the stable ABI only since Python 3.12."""
    settings = dict(config_settings or {})
    if sys.version_info < (3, 12):
        given = settings.get("setup-args", [])
        settings["setup-args"] = [*([given] if isinstance(given, str) else given), "-Dpython.allow_limited_api=false"]
    return mesonpy.build_wheel(wheel_directory, settings, metadata_directory)
