"""A gradebook that we make is the one that nbgrader would have made."""

import sqlite3
import sysconfig
from contextlib import closing

from mcplings.classroom.gradebook.opening import open_gradebook
from nbgrader.api import Gradebook


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        schema = database.execute("SELECT name, sql FROM sqlite_master WHERE tbl_name != 'alembic_version'")
        rows = [database.execute(f"SELECT * FROM {table}").fetchall() for table in ("alembic_version", "course")]
        return dict(schema), rows


def test_it_has_nbgraders_tables_and_version_and_needs_no_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    Gradebook(f"sqlite:///{tmp_path}/theirs.db", "mcp").close()
    monkeypatch.setenv("PATH", "")
    for _ in range(2):
        open_gradebook(f"sqlite:///{tmp_path}/ours.db", "mcp").close()
        assert contents(tmp_path / "ours.db") == contents(tmp_path / "theirs.db")
