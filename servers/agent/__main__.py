"""Start the agent with `python servers/agent QUESTION`, from any folder."""

import sys
from pathlib import Path

if not __package__:
    # Python put this folder on the path; importing the package needs the folder above it.
    sys.path[0] = str(Path(__file__).resolve().parent.parent)

# Where Jupyter has installed it, jsonschema spends seconds importing this, for a check that is never used here.
sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]

from agent.cli import main  # noqa: E402

main()
