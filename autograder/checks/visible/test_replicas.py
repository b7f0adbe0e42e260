"""replicas: the checks that students get."""

import sqlite3
from contextlib import closing

import pytest
from mcplings.checking import Clock, check, listen, show

TABLE = "CREATE TABLE notes (id INTEGER PRIMARY KEY, order_id INTEGER, text TEXT)"


def run_sql(path, sql, *values):
    with closing(sqlite3.connect(path, timeout=30)) as db, db:
        return db.execute(sql, values).fetchall()


@pytest.fixture(scope="module")
def database(answer):
    path = answer.new_folder() / "the notes.db"
    run_sql(path, TABLE)
    return path


@pytest.fixture(scope="module")
def running():
    return {}


@pytest.fixture(scope="module")
def clocks(answer):
    """By each copy's STOP_SECONDS."""
    return {"60": Clock(answer), "1": Clock(answer)}


@pytest.fixture
def copies(answer, database, running, clocks):
    """Two, which differ in how long they may take to stop."""
    for seconds, clock in clocks.items():
        if seconds not in running or not running[seconds].process.alive:
            running[seconds] = listen(answer, {"NOTES_DB": str(database), "STOP_SECONDS": seconds} | clock.env)
            answer.lasting.append(running[seconds].process)
    return list(running.values())


def call(site, tool, **arguments):
    return site.call(tool, arguments).as_call('serve Streamable HTTP at /mcp, with transport="http"')


def expect_notes(listed, notes):
    advice = "keep the notes only in the database: commit each at once, and read them anew in each call, ORDER BY id"
    listed.expect(listed.expect_object("notes")["notes"] == notes, show({"notes": notes}), advice)


@check(gate=True, weight=0, visible=True)
def test_listens(copies):
    """Two copies start, each on its own PORT."""


@check(gate=True, weight=2, visible=True)
def test_shared(copies):
    """A note that one copy saves, the other can read."""
    call(copies[0], "add_note", order_id=1001, text="Leave it with the neighbour").expect_success()
    listed = call(copies[1], "list_notes", order_id=1001).given("to the second copy, after add_note to the first")
    expect_notes(listed, ["Leave it with the neighbour"])
