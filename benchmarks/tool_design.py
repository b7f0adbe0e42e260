"""Scores a model's choice of tool and arguments, with vague tools and with clear ones, through the finished agent.

    python benchmarks/tool_design.py http://127.0.0.1:8080/v1 [--model NAME] [--runs N]

Any service that speaks OpenAI's Chat Completions will do. Its key, if it needs one, is OPENAI_API_KEY. The questions
and tools are in servers/tool_eval. Each question is one request, and those of one set of tools differ only in their
last message, so a server that keeps its prompt cache reads the tools once.
"""

import asyncio
import os
import sys

import click
from fastmcp import Client
from mcplings.course.catalog import KIT

sys.path.insert(0, str(KIT / "servers"))

from agent.errors import AgentError
from agent.model import Model
from agent.tools import Toolbox
from agent.trace import Trace
from tool_eval import tool_sets
from tool_eval.scoring import QUESTIONS, Score, score

FAILURES_IN_A_ROW = 5


async def run_set(name: str, runs: int, max_tokens: int) -> list[Score]:
    scores: list[Score] = []
    async with Model(max_tokens) as model, Client(getattr(tool_sets, name)) as client:
        toolbox = await Toolbox.of(client, Trace())
        for question in QUESTIONS * runs:
            scores.append(last := await score(model, toolbox, question))
            verdict = "right" if last.right_call else "arguments" if last.right_tool else "tool"
            click.echo(f"{name:<6}{'failed' if last.failed else verdict:<10}{question.text}  ->  {last.did}")
            if sum(each.failed for each in scores[-FAILURES_IN_A_ROW:]) == FAILURES_IN_A_ROW:
                raise AgentError(f"{FAILURES_IN_A_ROW} requests in a row failed, so there is no score. {last.did}")
    return scores


@click.command(help=__doc__)
@click.argument("url")
@click.option("--model", default="local", show_default=True)
@click.option("--tools", "names", type=click.Choice(["vague", "clear"]), multiple=True, default=["vague", "clear"])
@click.option("--runs", type=click.IntRange(1), default=1, help="More than one is of use only if the model samples.")
@click.option("--max-tokens", type=click.IntRange(1), default=160, show_default=True)
def main(url: str, model: str, names: tuple[str, ...], runs: int, max_tokens: int) -> None:
    os.environ.update(OPENAI_BASE_URL=url, OPENAI_MODEL=model)
    try:
        results = {name: asyncio.run(run_set(name, runs, max_tokens)) for name in names}
    except AgentError as error:
        raise click.ClickException(str(error)) from None
    click.echo("\n| tools | asked | right tool | right tool and arguments | no usable reply |\n" + "| --- " * 5 + "|")
    for name, scores in results.items():
        counts = [sum(getattr(each, key) for each in scores) for key in ("right_tool", "right_call", "failed")]
        click.echo(f"| {name} | {len(scores)} | {' | '.join(map(str, counts))} |")


if __name__ == "__main__":
    main()
