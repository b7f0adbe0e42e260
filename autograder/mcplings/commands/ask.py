"""`mcplings ask`."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import click

from mcplings.base.proxies import proxy_variables
from mcplings.standins import StandIn
from mcplings.standins.model import SCRIPTED_MODEL, Model
from mcplings.standins.openweather import OpenWeather
from mcplings.standins.serper import Serper
from mcplings.standins.wttr import Wttr
from mcplings.workspace import Workspace
from mcplings.workspace.programs import find_program

PRETENCES = {
    "model": "the model is a scripted stand-in (no OPENAI_API_KEY or OPENAI_BASE_URL)",
    "serper": "search results are simulated (no SERPER_API_KEY)",
}


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("args", metavar="QUESTION", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--simulate", is_flag=True, help="Use the stand-ins even if there are keys.")
def command(args: tuple[str, ...], simulate: bool) -> int:
    """Ask the finished agent, which reaches its tools through the gateway.

    With no keys in the environment or .env, the model is a scripted stand-in and the data is simulated.

    \b
    These options go to the agent:
      --graph          route to one tool, for a model that makes no tool calls
      --max-steps N    the most requests to the model (8)
      --max-tokens N   the most tokens in each reply
      --folder DIR     the folder whose files the model may read without asking
      --policy FILE    the gateway's policy
      --role NAME      the role in that policy, such as researcher
      --server URL     use this MCP server, and start no gateway
      --config FILE    use the servers in this mcpServers file, and no gateway
      --allow PATTERN  with --config: tools that run without asking
      --select HOW     offer only the five best tools, by keywords or meaning
      --team           QUESTION is a page or a file, for the team of four roles
      --as AGENT       ask one agent of the team's file, such as forecaster
      --skill NAME     use one skill, with no agent and no tools
      --team-file FILE your own connectors, agents and team
      --quiet          leave out the trace
      --json           print the answer, any error and the trace as JSON
    """
    saved = (Workspace.find() or Workspace(Path.cwd())).dotenv()
    settings = saved | {name: value for name, value in os.environ.items() if value or name not in saved}
    with ExitStack() as stack:
        services = [stack.enter_context(kind()) for kind in (Model, Wttr, Serper, OpenWeather)]
        # A notebook's start_services() leaves the stand-ins' own keys in the environment.
        live = {} if simulate or settings.get("OPENAI_MODEL") == SCRIPTED_MODEL else _live(services, settings)
        env = dict(settings)
        for service in services:
            # OpenWeather is asked when the real weather fails, and invented weather must not take its place.
            if not live or service.name in live or service.name in PRETENCES:
                env |= live.get(service.name) or service.env
        click.echo(f"mcplings: {_notice(live)}", err=True)
        env |= proxy_variables(env)
        agent = stack.enter_context(subprocess.Popen([sys.executable, find_program("agent", None), *args], env=env))
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the agent too, which decides what it means.
        signal.signal(signal.SIGTERM, lambda *_: agent.terminate())
        return agent.wait()


def _live(services: list[StandIn], settings: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The variables of each real service that can be used. With no key at all, even the keyless ones are not."""
    given = {name: value for name, value in settings.items() if value.strip()}
    usable = {service.name: env for service in services if (env := service.live_env(given))}
    return usable if any(service.key_variable and service.name in usable for service in services) else {}


def _notice(live: Mapping[str, object]) -> str:
    if not live:
        return "the model is a scripted stand-in, and the weather and search results are simulated."
    pretended = [words for name, words in PRETENCES.items() if name not in live]
    return f"using the real services{', but ' if pretended else ''}{' and '.join(pretended)}."
