"""What a release left is never edited. If a test of it fails, the fault is in tyke."""

import hashlib

import pytest

from frozen_files import FROZEN
from harness import REPOSITORY

CHECKSUMS = {
    "tests/compatibility/frozen/0.1.0": "45366945212eca140372023c8232e6288cdf6bcd7e92c8693bfc3a7e43e5e4f6",
    "tests/structure/stored": "6b8ab1f62ac8f21fb444a78a8cf71f7c61a58359a656c1ab0e07d96939fbbf7c",
}


def checksum(folder):
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()):
        digest.update(name.encode() + hashlib.sha256((folder / name).read_bytes()).digest())
    return digest.hexdigest()


@pytest.mark.parametrize("folder", CHECKSUMS)
def test_no_frozen_file_has_changed(folder):
    assert checksum(REPOSITORY / folder) == CHECKSUMS[folder], f"restore {folder} from git"


def test_each_release_has_a_checksum():
    assert {path for path in FROZEN.iterdir() if path.is_dir()} <= {REPOSITORY / folder for folder in CHECKSUMS}
