"""Prints a file as a C++ string literal."""

import sys
from pathlib import Path

content = Path(sys.argv[1]).read_bytes()
for start in range(0, len(content), 24):
    print('"' + "".join(f"\\x{byte:02x}" for byte in content[start : start + 24]) + '"')
