"""One module for each subcommand, holding a click command called `command`."""

import json

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))
