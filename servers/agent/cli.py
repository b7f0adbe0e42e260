"""The agent's command line."""

import asyncio
import io
import json
import logging
import sys
from dataclasses import dataclass
from typing import Any

import click
from dotenv import find_dotenv, load_dotenv

from agent.approval import ask_in_terminal, someone_is_there
from agent.connection import connect
from agent.errors import AgentError
from agent.loop import MAX_STEPS, conversation, run_loop
from agent.model import Model
from agent.tools import Toolbox
from agent.trace import Step, Trace, describe, printable

MAX_QUESTION_CHARACTERS = 20_000


@dataclass(frozen=True)
class Options:
    graph: bool
    max_steps: int
    max_tokens: int | None
    server: str | None
    policy: str | None
    role: str | None


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("words", metavar="QUESTION", nargs=-1)
@click.option("--graph", is_flag=True, help="Route to one tool and answer, for a model that makes no tool calls.")
@click.option("--max-steps", type=click.IntRange(1), default=MAX_STEPS, help="The most requests to the model.")
@click.option("--max-tokens", type=click.IntRange(1), help="The most tokens in each of the model's replies.")
@click.option("--policy", metavar="FILE", help="The gateway's policy.")
@click.option("--role", help="The role in that policy, such as researcher.")
@click.option("--server", metavar="URL", help="Use this MCP server, and start no gateway.")
@click.option("--quiet", is_flag=True, help="Leave out the trace.")
@click.option("--json", "as_json", is_flag=True, help="Print the answer, any error and the trace as JSON.")
def main(words: tuple[str, ...], quiet: bool, as_json: bool, **given: Any) -> None:
    """Answer a question, with tools that are reached through the gateway."""
    question, options = " ".join(words).strip(), Options(**given)
    if not 0 < len(question) <= MAX_QUESTION_CHARACTERS:
        raise Misused(f'Give a question of up to {MAX_QUESTION_CHARACTERS:,} characters, such as "latest AI news".')
    if options.server and (options.policy or options.role or not options.server.startswith(("http://", "https://"))):
        raise Misused("--server takes an http:// or https:// address, and goes with neither --policy nor --role.")
    try:
        load_dotenv(encoding="utf-8-sig")  # Windows editors may begin the file with a byte order mark.
    except UnicodeDecodeError:
        raise Misused(f"{find_dotenv()} is not UTF-8. Save it again as UTF-8.") from None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Windows pipes default to a code page.
    logging.disable()  # The libraries would log, with tracebacks, the failures that are reported below.

    def tell(step: Step) -> None:
        if not (quiet or as_json) and step["step"] not in ("answer", "stopped"):
            click.secho(describe(step), dim=True, err=True)

    trace = Trace(tell)
    trace.add("question", text=question)
    answer = error = None
    try:
        answer = trace.add("answer", text=asyncio.run(ask(question, options, trace)))["text"]
    except AgentError as failure:
        error = trace.add("stopped", text=str(failure))["text"]
    if as_json:
        click.echo(json.dumps({"answer": answer, "error": error, "trace": trace.steps}, indent=2))
    if error:
        raise click.ClickException(printable(error))
    if not as_json:
        click.echo(printable(str(answer)))


class Misused(click.ClickException):
    exit_code = 2


async def ask(question: str, options: Options, trace: Trace) -> str:
    chosen = {"--policy": options.policy, "--role": options.role}
    gateway_options = [f"{flag}={value}" for flag, value in chosen.items() if value]
    approve = ask_in_terminal if someone_is_there() else None
    async with Model(options.max_tokens) as model, connect(options.server, gateway_options, approve) as client:
        toolbox = await Toolbox.of(client, trace)
        if options.graph:
            from agent.graph import build_graph  # LangGraph takes a second to import.

            answer = (await build_graph(model, toolbox, trace).ainvoke({"msg": question}))["result"]
        else:
            answer = await run_loop(model, toolbox, conversation(question), options.max_steps)
    if not answer.strip():
        raise AgentError("The model's answer was empty. Ask again, or raise --max-tokens if you set it.")
    return str(answer)
