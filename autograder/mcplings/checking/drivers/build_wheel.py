"""Builds the project beside this file, as an installer would: through the backend that it names."""

import importlib
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    backend, target = sys.argv[1:]
    os.chdir(Path(__file__).with_name("project"))
    importlib.import_module(backend).build_wheel(target)
