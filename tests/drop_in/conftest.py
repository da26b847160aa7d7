"""Makes the build's copy of the Python package importable, here and in the processes that tests start."""

import os
import sys

from harness import build_folder

PACKAGE_FOLDER = str(build_folder() / "src/python")
sys.path.insert(0, PACKAGE_FOLDER)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [PACKAGE_FOLDER, os.environ.get("PYTHONPATH")]))
