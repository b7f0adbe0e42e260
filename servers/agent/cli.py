"""The agent's command line."""

import asyncio
import io
import json
import logging
import os
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from dotenv import find_dotenv, load_dotenv

from agent import selection
from agent.approval import ask_in_terminal, confirm_in_terminal, someone_is_there
from agent.config import read_config
from agent.connection import connect, folder_is_named
from agent.embeddings import MiniLM
from agent.errors import AgentError, talking_to_server
from agent.host import Host
from agent.keys import remember_keys_of
from agent.loop import AT_ONCE, MAX_STEPS, conversation, run_loop
from agent.model import Model
from agent.permission import Permission
from agent.tools import Server, Toolbox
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
    config: Path | None
    allow: tuple[str, ...]
    select: str | None
    team: bool
    agent: str | None
    skill: str | None
    team_file: Path | None


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("words", metavar="QUESTION", nargs=-1)
@click.option("--graph", is_flag=True, help="Route to one tool and answer, for a model that makes no tool calls.")
@click.option("--max-steps", type=click.IntRange(1), default=MAX_STEPS, help="The most requests to the model.")
@click.option("--max-tokens", type=click.IntRange(1), help="The most tokens in each of the model's replies.")
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="The folder whose files the model may read without asking.",
)
@click.option("--policy", metavar="FILE", help="The gateway's policy.")
@click.option("--role", help="The role in that policy, such as researcher.")
@click.option("--server", metavar="URL", help="Use this MCP server, and start no gateway.")
@click.option("--config", type=Path, metavar="FILE", help="Use the servers in this mcpServers file, and no gateway.")
@click.option("--allow", multiple=True, metavar="PATTERN", help="With --config: tools that run without asking.")
@click.option("--select", type=click.Choice(["keywords", "meaning"]), help="Offer only the five tools that fit best.")
@click.option("--team", is_flag=True, help="QUESTION is a web page or a file, for the team of four roles.")
@click.option("--as", "agent", metavar="AGENT", help="Ask one agent of the team's file, such as forecaster.")
@click.option("--skill", metavar="NAME", help="Use one skill, with no agent and no tools.")
@click.option("--team-file", type=Path, metavar="FILE", help="Your own connectors, agents and team.")
@click.option("--quiet", is_flag=True, help="Leave out the trace.")
@click.option("--json", "as_json", is_flag=True, help="Print the answer, any error and the trace as JSON.")
def main(words: tuple[str, ...], quiet: bool, as_json: bool, folder: str | None, **given: Any) -> None:
    """Answer a question, with tools that are reached through the gateway."""
    question, options = " ".join(words).strip(), Options(**given)
    if not 0 < len(question) <= MAX_QUESTION_CHARACTERS:
        raise Misused(f'Give a question of up to {MAX_QUESTION_CHARACTERS:,} characters, such as "latest AI news".')
    if options.server and (options.policy or options.role or not options.server.startswith(("http://", "https://"))):
        raise Misused("--server takes an http:// or https:// address, and goes with neither --policy nor --role.")
    if (options.server or options.policy or options.role) if options.config else options.allow:
        raise Misused("--allow needs --config, which goes with none of --server, --policy and --role.")
    if folder and (options.server or options.config):
        raise Misused("--folder is for the gateway's file tools, so it goes with neither --server nor --config.")
    modes = sum(map(bool, (options.team, options.agent, options.skill)))
    others = options.graph or options.server or options.policy or options.role or options.config or options.select
    if (modes or options.team_file) and (modes != 1 or others):
        raise Misused("Give one of --team, --as and --skill, with no other option that chooses tools.")
    try:
        load_dotenv(encoding="utf-8-sig")  # Windows editors may begin the file with a byte order mark.
    except UnicodeDecodeError:
        raise Misused(f"{find_dotenv()} is not UTF-8. Save it again as UTF-8.") from None
    if folder:
        os.environ["WORKSPACE_ROOT"] = folder
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Windows pipes default to a code page.
    logging.disable()  # The libraries would log, with tracebacks, the failures that are reported below.

    def tell(step: Step) -> None:
        if not (quiet or as_json) and step["step"] not in ("answer", "stopped"):
            click.secho(describe(step), dim=True, err=True)

    trace = Trace(tell)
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


@asynccontextmanager
async def reach(options: Options, servers: Mapping[str, Any], trace: Trace) -> AsyncIterator[Server]:
    if options.config:
        permission = Permission(confirm_in_terminal if someone_is_there() else None, options.allow)
        async with Host(servers, permission) as host:
            if not host.clients:
                raise AgentError(" ".join(host.notices))
            for notice in host.notices:
                trace.add("notice", text=notice)
            yield host
    else:
        approve = ask_in_terminal if someone_is_there() else None
        async with connect(options.server, options.role, options.policy, approve) as client:
            yield client
        decisions = [each for step in trace.steps for each in step.get("decisions", [])]
        refused = any((each.get("guardrail"), each.get("verdict")) == ("confirmation", "refused") for each in decisions)
        if refused and not (approve or options.server or folder_is_named(options.policy)):
            trace.add("notice", text="With no terminal to ask in, files are read only in a --folder that you name.")


async def ask(question: str, options: Options, trace: Trace) -> str:
    servers = read_config(options.config) if options.config else {}
    for each in [options.server, *servers.values()]:  # First, since the question itself may quote a key.
        remember_keys_of(each)
    trace.add("question", text=question)
    if options.team or options.agent or options.skill:
        from agent.team.run import run  # Only the team needs the libraries that read a page.

        async with Model(options.max_tokens) as model:
            return await run(question, model, trace, options.max_steps, options.team_file, options.agent, options.skill)
    async with Model(options.max_tokens) as model, reach(options, servers, trace) as server:
        with talking_to_server():
            tools = await server.list_tools()
        if options.select == "keywords":
            tools = selection.by_keywords(question, tools)
        elif options.select == "meaning":
            tools = selection.by_meaning(question, tools, MiniLM(download=True))
        if options.select:
            trace.add("offered", text=", ".join(tool.name for tool in tools) or "no tool")
        toolbox = Toolbox(server, tools, trace)
        if options.graph:
            from agent.graph import build_graph  # LangGraph takes a second to import.

            answer = (await build_graph(model, toolbox, trace).ainvoke({"msg": question}))["result"]
        else:
            at_once = AT_ONCE if options.config else 1
            answer = await run_loop(model, toolbox, conversation(question), options.max_steps, at_once)
    return str(answer)
