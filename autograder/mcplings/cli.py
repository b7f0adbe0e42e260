"""The `mcplings` command. Each module of `commands` is one subcommand, imported only when it is used."""

import ast
import importlib
import io
import pkgutil
import sys
from pathlib import Path

import click

from mcplings import commands
from mcplings.base.errors import McplingsError, UsageError, unknown
from mcplings.base.imports import skip_iri_grammar

INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.list_commands(ctx):
            raise unknown("command", cmd_name, self.list_commands(ctx))
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(name)) for name in self.list_commands(ctx)])


def _summary(name: str) -> str:
    """The first line of a command's help, read from its source: importing every command takes seconds."""
    module = ast.parse(Path(commands.__path__[0], f"{name}.py").read_bytes())
    (function,) = (node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "command")
    return (ast.get_docstring(function) or "").partition("\n")[0]


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mcplings")
def mcplings() -> None:
    """Learn the Model Context Protocol. Begin with `mcplings start`."""


def main() -> None:
    skip_iri_grammar()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # Windows pipes default to a code page.
    try:
        sys.exit(mcplings(prog_name="mcplings", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(UsageError.exit_status)
    except click.ClickException as error:
        _stop(UsageError(" ".join(error.format_message().split())))
    except McplingsError as error:
        _stop(error)
    except click.Abort:
        sys.exit(INTERRUPTED)


def _stop(error: McplingsError) -> None:
    click.echo(f"mcplings: {error}", err=True)
    sys.exit(error.exit_status)
