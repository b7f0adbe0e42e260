"""`mcplings submit`."""

import sys

import click

from mcplings.classroom.handin import due_date, exchange_settings, find_work, pack, send
from mcplings.classroom.handout import spelled_out


@click.command()
@click.argument("lesson")
@click.option("--file", "as_file", is_flag=True, help="Make one file to upload, even if the class has an exchange.")
@click.option("--yes", "-y", is_flag=True, help="Go ahead though something is unanswered or unsaved.")
def command(lesson: str, as_file: bool, yes: bool) -> int:
    """Hand in a lesson: through your class's exchange, or as one file to upload."""
    work = find_work(lesson)
    click.echo(f"Handing in {work.notebook}")
    doubts = work.doubts()
    for doubt in doubts:
        click.echo(f"! {doubt}")
    if doubts and not yes and not (sys.stdin.isatty() and click.confirm("Hand it in as it is?")):
        click.echo("Nothing was handed in. To hand it in as it is, add --yes.")
        return 1
    config = None if as_file else exchange_settings(work)
    click.echo(send(work, config) if config else pack(work))
    if due := due_date(work, config):
        click.echo(f"The class's due date is {spelled_out(due)}.")
    return 0
