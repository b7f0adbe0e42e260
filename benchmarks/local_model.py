"""Runs the finished agent against a real model, served by llama.cpp on loopback, and prints what it did.

    python benchmarks/local_model.py smollm2.gguf [--llama-server PATH]

smollm_gguf.py makes that file. The gateway and its servers are the real ones; the weather and search are stand-ins.
"""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
import httpx
from mcplings.course.catalog import KIT
from mcplings.standins import Services

sys.path.insert(0, str(KIT / "servers"))

from agent.connection import connect
from agent.errors import AgentError
from agent.graph import build_graph
from agent.loop import conversation, run_loop
from agent.model import Model
from agent.tools import Toolbox
from agent.trace import Trace, describe

TEMPLATE = KIT / "benchmarks" / "smollm_tools.jinja"
MAX_TOKENS = 80
START_SECONDS = 120
QUESTIONS = {
    "What is the weather in Mumbai?": "get_weather",
    "Is it cold in Oslo?": "get_weather",
    "latest AI news": "web_search",
    "Good morning!": None,
}


@contextmanager
def serving(program: str, gguf: str) -> Iterator[str]:
    """The address of llama-server, on one thread and with no sampling, so that a run can be repeated."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --jinja --threads 1 --parallel 1 --ctx-size 2048 --temp 0 --log-disable"
    with subprocess.Popen([program, "--model", gguf, "--chat-template-file", TEMPLATE, *options.split()]) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise click.ClickException(f"{program} did not start with {gguf}.")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_ready(port: int) -> bool:
    with suppress(httpx.HTTPError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False


async def ask_all() -> None:
    async with Model(MAX_TOKENS) as model, connect(role="researcher") as client:
        for mode in ("graph", "loop"):
            right = 0
            for question, wanted in QUESTIONS.items():
                trace = Trace(lambda step: click.echo(describe(step)))
                toolbox = await Toolbox.of(client, trace)
                trace.add("question", text=question)
                try:
                    if mode == "graph":
                        answer = (await build_graph(model, toolbox, trace).ainvoke({"msg": question}))["result"]
                    else:
                        answer = await run_loop(model, toolbox, conversation(question), max_steps=2)
                    trace.add("answer", text=answer)
                except AgentError as error:
                    trace.add("stopped", text=str(error))
                called = [step["tool"] for step in trace.steps if step["step"] == "call"]
                right += called == ([wanted] if wanted else [])
                click.echo()
            click.echo(f"{mode}: the right tool, or rightly none, for {right} of {len(QUESTIONS)} questions\n")


@click.command(help=__doc__)
@click.argument("gguf", type=click.Path(exists=True, dir_okay=False))
@click.option("--llama-server", "program", default="llama-server")
def main(gguf: str, program: str) -> None:
    with Services() as services, serving(program, gguf) as url, tempfile.TemporaryDirectory() as folder:
        os.environ.update(services.env, OPENAI_BASE_URL=url, OPENAI_MODEL="local", no_proxy="127.0.0.1")
        os.environ.update(WORKSPACE_ROOT=folder, GATEWAY_STATE=os.path.join(folder, "gateway.db"))
        asyncio.run(ask_all())


if __name__ == "__main__":
    main()
