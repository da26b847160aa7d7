"""A release's command lines keep their flags, exit codes, files and JSON keys."""

import json
import shlex
import shutil
import tomllib

import pytest

from frozen_files import frozen
from harness import tyke

COMMANDS = [
    pytest.param(path.parent, command, id=f"{path.parent.name}: {command['line'][:80]}")
    for path in frozen("command_lines.toml")
    for command in tomllib.loads(path.read_text())["command"]
]


def has_key(printed, key):
    if "." not in key:
        return key in printed
    name, key = key.split(".")
    items = printed[name] if name else printed
    return len(items) > 0 and all(key in item for item in items)


@pytest.mark.parametrize(("release", "command"), COMMANDS)
def test_command_line(release, command, tmp_path):
    folder = shutil.copytree(release, tmp_path / "copy")
    done = tyke(*shlex.split(command["line"])[1:], exit_code=command.get("exit", 0), cwd=folder)
    assert command.get("prints", "") in done.stdout
    assert [name for name in command.get("writes", []) if not (folder / name).is_file()] == []
    assert [key for key in command.get("keys", []) if not has_key(json.loads(done.stdout), key)] == []
