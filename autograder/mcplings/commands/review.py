"""`mcplings review`."""

import json
import re
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from mcplings.base.errors import UsageError, unknown
from mcplings.client.protocol import Mode
from mcplings.commands import echo_json, json_option
from mcplings.processes.cleanup import adopt_orphans, sweep
from mcplings.processes.deadline import patience
from mcplings.review.rules import RULES
from mcplings.review.target import find_target
from mcplings.review.text import as_text

SECONDS = 20
TERMINATED = 143
FILE = click.Path(dir_okay=False, path_type=Path)


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            raise UsageError(f"{error.format_message()} If it is the server's, put -- before the command.") from None


@click.command(cls=Command)
@click.argument("words", metavar="TARGET...", nargs=-1, required=True)
@click.option("--call", "calls", multiple=True, metavar="NAME[=JSON]", help="Call this tool too. JSON: its arguments.")
@click.option("--env", multiple=True, metavar="NAME=VALUE", help="Add to the server's environment.")
@click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Send this to a URL.")
@click.option("--simulate", is_flag=True, help="Point the server at the local stand-ins, not the real services.")
@click.option(
    "--era", type=click.Choice(["legacy", "modern"]), help="Speak only this. By default, the handshake first."
)
@click.option("--timeout", type=click.FloatRange(0.1, 3600), help=f"Seconds for each reply. By default, {SECONDS}.")
@click.option("--pin", type=FILE, metavar="FILE", help="Report the tools that have changed since this pin was saved.")
@click.option("--save-pin", type=FILE, metavar="FILE", help="Save a pin of the tools as they are now.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Leave out this rule's findings.")
@json_option
def command(
    words: tuple[str, ...],
    calls: tuple[str, ...],
    env: tuple[str, ...],
    headers: tuple[str, ...],
    simulate: bool,
    era: Mode | None,
    timeout: float | None,
    pin: Path | None,
    save_pin: Path | None,
    ignore: tuple[str, ...],
    as_json: bool,
) -> int:
    """Look for the course's mistakes in any MCP server: a Python file, a command or a URL.

    It calls only the tools that are marked read-only. Put -- before a command that has options of its own.
    """
    for rule in set(ignore) - RULES.keys():
        raise unknown("rule", rule, RULES)
    variables = pairs(env, r"([^=]+)=((?s:.*))", "--env takes NAME=VALUE.")
    sent = pairs(headers, r"([\w-]+): *([ -~]*?) *", "--header takes 'Name: value', on one line and in ASCII.")
    wanted = dict(map(call, calls))
    with ExitStack() as stack:
        if simulate:
            from mcplings.standins import Services

            variables = stack.enter_context(Services()).env | variables
        target = find_target(words, variables, sent)
        from mcplings.review.pins import Pin
        from mcplings.review.run import review
        from mcplings.review.visit import Options

        approved = Pin.load(pin) if pin else None
        if save_pin and save_pin.exists():
            Pin.load(save_pin)  # Only a pin is written over.
        adopt_orphans()
        stack.callback(sweep)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))  # A cancelled CI job must clean up too.
        report = review(target, Options(timeout or SECONDS * patience(), wanted, era, approved, save_pin))
    report.ignore(ignore)
    if as_json:
        echo_json(report.to_json())
    else:
        click.echo(as_text(report))
    return 0 if report.passed else 1


def pairs(texts: tuple[str, ...], form: str, complaint: str) -> dict[str, str]:
    """The complaint does not quote the text, which may be a secret."""
    matches = [re.fullmatch(form, text, re.ASCII) for text in texts]
    if not all(matches):
        raise UsageError(complaint)
    return {match[1]: match[2] for match in matches if match}


def call(text: str) -> tuple[str, dict[str, Any] | None]:
    name, equals, written = text.partition("=")
    try:
        arguments = json.loads(written) if equals else None
    except ValueError:
        arguments = None
    if equals and not isinstance(arguments, dict):
        raise UsageError(
            f"""The arguments of {name} must be a JSON object, as in: --call '{name}={{"city": "Oslo"}}'"""
        )
    return name, arguments
