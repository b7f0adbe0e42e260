"""`mcplings practice`."""

import os
from pathlib import Path

import click

from mcplings.commands import echo_json, json_option
from mcplings.course.handed_in import class_around
from mcplings.course.variants import MAX_SEED
from mcplings.progress.practice import practised
from mcplings.study.practice import begin_practice
from mcplings.verdict.text import printable
from mcplings.workspace import Workspace


@click.command()
@click.argument("family", required=False)
@click.option("--seed", type=click.IntRange(0, MAX_SEED), help="The same seed gives the same exercise.")
@click.option("--list", "only_list", is_flag=True, help="List the families, and make nothing.")
@json_option
def command(family: str | None, seed: int | None, only_list: bool, as_json: bool) -> None:
    """Get a fresh exercise. With no FAMILY, of the one that fits the checks that you miss most."""
    class_ = class_around(Path.cwd())  # A teacher tries a family where it is written.
    workspace = Workspace.create(class_) if class_ else Workspace.require()
    if only_list:
        echo_families(workspace, as_json)
        return
    begun = begin_practice(workspace, family, seed)
    exercise = begun.exercise
    if as_json:
        echo_json({"id": exercise.id, "family": exercise.family.id, "notebook": str(begun.notebook)})
        return
    if begun.reason:
        click.echo(printable(f"Suggested: {exercise.family.id}. {begun.reason}\n"))
    click.echo(f"{exercise.task}\n")
    made = "is in" if begun.is_new else "was made before, and your work is still in"
    click.echo(f"{exercise.id} {made} {os.path.relpath(begun.notebook)}.")
    click.echo(f"Open it in JupyterLab, or use your own editor: mcplings check {exercise.id} --watch")


def echo_families(workspace: Workspace, as_json: bool) -> None:
    found = practised(workspace.course, workspace.progress.attempts())
    if as_json:
        echo_json([each.to_json() for each in found])
        return
    for each in found:
        suggested = f"  Suggested. {each.reason}" if each.reason else ""
        click.echo(printable(f"{each.family.id:<17} {each.family.title:<24} {len(each.passed)} passed{suggested}"))
