"""What a learner sees and calls in a notebook."""

import importlib
from typing import TYPE_CHECKING, Any

from mcplings.notebook.folders import temporary_folder
from mcplings.notebook.setup import sample_shop, save_program, start_services, stdio

if TYPE_CHECKING:
    from mcplings.notebook.views.app import show_app
    from mcplings.notebook.views.approval import approval_buttons, ask_approval
    from mcplings.notebook.views.guardrails import show_guardrails
    from mcplings.notebook.views.messages import show_messages
    from mcplings.notebook.views.playground import playground
    from mcplings.notebook.views.schema import show_schema
    from mcplings.notebook.views.snapshot import show_widget
    from mcplings.notebook.views.timeline import show_timeline
    from mcplings.notebook.views.trace import Trace, show_trace
    from mcplings.notebook.views.web import LocalServer

__all__ = [
    "LocalServer",
    "Trace",
    "approval_buttons",
    "ask_approval",
    "playground",
    "sample_shop",
    "save_program",
    "show_app",
    "show_guardrails",
    "show_messages",
    "show_schema",
    "show_timeline",
    "show_trace",
    "show_widget",
    "start_services",
    "stdio",
    "temporary_folder",
]

_VIEWS = {
    "LocalServer": "web",
    "approval_buttons": "approval",
    "ask_approval": "approval",
    "playground": "playground",
    "show_app": "app",
    "show_guardrails": "guardrails",
    "show_messages": "messages",
    "show_schema": "schema",
    "show_timeline": "timeline",
    "show_trace": "trace",
    "show_widget": "snapshot",
    "Trace": "trace",
}


def __getattr__(name: str) -> Any:
    """A view is imported when it is asked for: it needs FastMCP, which `%load_ext mcplings` should not wait for."""
    if name not in _VIEWS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.views.{_VIEWS[name]}"), name)
