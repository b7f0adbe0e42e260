"""Asks the person at the terminal when the gateway wants a call approved. The model never sees the question."""

import signal
import sys
from typing import Any

import click
from fastmcp.client.elicitation import ElicitResult

from agent.keys import without_keys
from agent.trace import printable


def someone_is_there() -> bool:
    """Piped input is not a person: `yes | agent` must approve nothing."""
    return sys.stdin.isatty() and sys.stderr.isatty()


async def ask_in_terminal(message: str, response_type: Any, params: Any, context: Any) -> ElicitResult[Any]:
    """An elicitation handler for forms with one yes-or-no field. It declines any other."""
    fields = getattr(params, "requested_schema", {}).get("properties", {})
    if [field.get("type") for field in fields.values()] == ["boolean"] and _confirm(printable(without_keys(message))):
        return ElicitResult(action="accept", content=dict.fromkeys(fields, True))
    return ElicitResult(action="decline")


async def confirm_in_terminal(question: str) -> bool:
    return _confirm(question)


def _confirm(question: str) -> bool:
    # asyncio would hold Ctrl-C back until the question had been answered.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return click.confirm(f"{question}\nAllow this?", default=False, err=True)
    except click.Abort:
        click.echo(err=True)
        return False
    finally:
        signal.signal(signal.SIGINT, before)
