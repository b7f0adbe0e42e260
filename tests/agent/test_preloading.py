"""The fork server loads openai and LangGraph for the answers that name them, and not before."""

import os
from contextlib import closing

import psutil
import pytest
from mcplings.checking import Answer
from mcplings.runner.launcher import ForkLauncher
from mcplings.runner.warming import ON_DEMAND

PROBE = "import sys\nprint(*(name in sys.modules for name in sys.argv[1:]))\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_only_an_agent_pays_for_them(tmp_path):
    modules = [*ON_DEMAND["openai"], *ON_DEMAND["langgraph"]]

    def loaded(name, source, *args):
        (tmp_path / name).mkdir()
        return set(Answer(name, source, tmp_path / name, launcher, {}).run("", args=args).stdout.split())

    with closing(ForkLauncher()) as launcher:
        assert loaded("server", PROBE, "openai", "langgraph") == {"False"}
        assert loaded("agent", PROBE + "# openai, langgraph", *modules) == {"True"}
        assert [psutil.Process(pid).num_threads() for pid in launcher.helpers()] == [1], "it must be safe to fork"
