"""Runs the server without installing it: `python servers/orders --sample`, from any folder."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "src"))

from orders_mcp.cli import main

main()
