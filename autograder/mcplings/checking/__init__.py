"""All that a check is written with. docs/writing-exercises.md shows how the parts fit together."""

import pytest

from mcplings.base.text import shorten
from mcplings.checking.advice import advice_for
from mcplings.checking.agent import MUMBAI, Agent, Scenario, add_weather_and_search
from mcplings.checking.answer import Answer, Finished
from mcplings.checking.backend import Backend, Result
from mcplings.checking.choices import every, lists_of, one_of, several
from mcplings.checking.clock import Clock
from mcplings.checking.failure import Failure, Observation, joined, tagged
from mcplings.checking.generators import faults, nested, numbers, paths, replies, shell, texts, urls
from mcplings.checking.listening import listen, shared_site
from mcplings.checking.own_tests import PytestRun, run_tests
from mcplings.checking.reviewing import review_of
from mcplings.checking.search import for_all, history
from mcplings.checking.server import Server
from mcplings.checking.tool import Tool
from mcplings.checking.tool_call import Call
from mcplings.checking.variant import variant_of
from mcplings.checking.wheels import Installed, install
from mcplings.client.protocol import CLIENT_INFO, LEGACY, META, MODERN, as_object, as_objects, show
from mcplings.client.result import TRACEBACK
from mcplings.client.tool import properties, required, types
from mcplings.processes.deadline import patience
from mcplings.standins import Reply, Request, StandIn
from mcplings.standins._places import coined
from mcplings.standins.base import STALL_SECONDS
from mcplings.standins.model import Message, ToolCall, call, instruction
from mcplings.standins.projects import PARTS
from mcplings.standins.shop.database import create_shop
from mcplings.standins.translate import LANGUAGES
from mcplings.standins.web import ARTICLES, FLOOD_BYTES, html

__all__ = [
    # Checks, and their failures.
    "Failure", "Observation", "advice_for", "check", "common", "joined", "shorten", "show", "tagged", "variant_of",
    # Searching for a case that fails.
    "every", "for_all", "history", "lists_of", "one_of", "several",
    "faults", "nested", "numbers", "paths", "replies", "shell", "texts", "urls",
    # The answer, as it runs.
    "Answer", "Call", "Clock", "Finished", "Server", "Tool", "listen", "patience", "shared_site",
    # An answer that is tests, or a project.
    "Installed", "PytestRun", "install", "review_of", "run_tests",
    # Reading what it sends.
    "CLIENT_INFO", "LEGACY", "META", "MODERN", "TRACEBACK",
    "as_object", "as_objects", "properties", "required", "types",
    # The services and MCP servers behind it, and what the stand-ins hold.
    "Backend", "Reply", "Request", "Result", "StandIn",
    "ARTICLES", "FLOOD_BYTES", "LANGUAGES", "PARTS", "STALL_SECONDS", "coined", "create_shop", "html",
    # An agent, and its scripted model.
    "MUMBAI", "Agent", "Message", "Scenario", "ToolCall", "add_weather_and_search", "call", "instruction",
]  # fmt: skip

check = pytest.mark.check
"""`@check(gate=False, needs=(), weight=1, visible=False, background=False)`: how a check counts and runs."""
