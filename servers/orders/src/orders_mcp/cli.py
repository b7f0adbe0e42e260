"""The `orders-mcp` command."""

import sqlite3
import tempfile
from pathlib import Path
from typing import Any

import click

from orders_mcp import __version__, database, web
from orders_mcp.server import create_server


@click.command()
@click.version_option(__version__)
@click.option("--db", envvar="ORDERS_DB", type=click.Path(path_type=Path), help="The shop's SQLite file.")
@click.option("--sample", is_flag=True, help="Use sample data in its place, and throw that away afterwards.")
@click.option("--http", is_flag=True, help="Listen on HTTP, and not on stdio.")
@click.option("--host", envvar="MCP_HOST", default="127.0.0.1", show_default=True)
@click.option("--port", envvar="PORT", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--public-url", envvar="PUBLIC_URL", default="", help="The address that hosts use, without /mcp.")
@click.option("--issuer", envvar="OAUTH_ISSUER", default="", help="The authorization server.")
@click.option("--jwks-url", envvar="OAUTH_JWKS_URL", default="", help="Its public keys.")
@click.option("--no-auth", is_flag=True, help="Ask for no token.")
@click.pass_context
def main(context: click.Context, db: Path | None, sample: bool, http: bool, **listening: Any) -> None:
    """An MCP server for a shop's orders."""
    if sample:
        db = database.create_sample(Path(context.with_resource(tempfile.TemporaryDirectory()), "sample.db"))
    if db is None:
        raise click.UsageError("Name the shop's database with --db or ORDERS_DB, or try --sample.")
    try:
        database.check(db)
    except sqlite3.Error as error:
        raise click.UsageError(f"{db.absolute()} is not the shop's database: {error}.") from None
    if http:
        web.serve(create_server(db), **listening)
    else:
        create_server(db).run(show_banner=False)
