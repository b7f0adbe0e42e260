"""What a check is written with. docs/writing-exercises.md shows how they fit together."""

import pytest

from mcplings.checking.answer import Answer, Finished
from mcplings.checking.call import Call, show
from mcplings.checking.server import Server
from mcplings.checking.tool import Tool
from mcplings.runner.failure import Failure

__all__ = ["Answer", "Call", "Failure", "Finished", "Server", "Tool", "check", "show"]

check = pytest.mark.check
"""`@check(gate=False, needs=(), weight=1, visible=False)`: how a check counts, and what it waits for."""
