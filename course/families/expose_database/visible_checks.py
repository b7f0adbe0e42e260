"""The database, and the checks that students get."""

import sqlite3
from contextlib import closing

import pytest
from mcplings.checking import Failure, as_objects, check, common, show, variant_of

V = variant_of(__file__)
ARGUMENT = "email" if V.lookup == "email" else "name"
KEY = {"page": "pages", "offset": "total", "after": "has_more", "cursor": "next_cursor"}[V.paging]
NUMBERS = ("id", "cents", "quantity", "released", "merged_into")


def plant(answer, tables):
    """In the same file each time, since an answer may keep its connection."""
    try:
        with closing(sqlite3.connect(answer.workspace / "data.db", timeout=2)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            for table, columns in V.schema.items():
                typed = (f"{column} {'INTEGER' if column.endswith(NUMBERS) else 'TEXT'}" for column in columns)
                db.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(typed)})")
                db.execute(f"DELETE FROM {table}")
                db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", tables.get(table, []))
    except sqlite3.DatabaseError as error:
        advice = "only read the file, and fetch all the rows of a query or close its cursor"
        raise Failure(received=f"SQLite said: {error}", expected="others can still write", next_step=advice) from None


@pytest.fixture
def server(answer):
    plant(answer, {})
    return answer.shared(env={"DATABASE": str(answer.workspace / "data.db")})


def expect_listed(server, world, asked, if_error="read the error, and compare your SQL with the tables"):
    """Page after page, as a model would."""
    listed, more = world["listed"], {}
    held = "; ".join(f"{table} {show(rows)}" for table, rows in world["tables"].items())
    for start in range(0, len(listed) or 1, V.size):
        call = server.call(V.tool, **{ARGUMENT: asked}, **more).given(f"the tables hold: {held}")
        page, wanted = call.expect_object("items", KEY, next_step=if_error), listed[start : (end := start + V.size)]
        items = as_objects(page["items"]) if isinstance(page["items"], list) else []
        ids, all_ids, expected = [row.get("id") for row in items], [row["id"] for row in listed], show(wanted)
        call.expect(items == page["items"], expected, 'make `items` a list of {"id": …, "cents": …}')
        advice = f"list only this {V.owner}'s rows, each once, without those that the task leaves out"
        call.expect(all(id in all_ids and ids.count(id) == 1 for id in ids), expected, advice)
        advice = f"give {V.size} rows to a page, and lose none: mind NULL in a comparison, and each row under Whose"
        call.expect(len(items) == len(wanted), expected, advice)
        for row in items:
            is_right = row.get("cents") == listed[all_ids.index(row["id"])]["cents"]
            call.expect(is_right, expected, "work out the cents as the task says, also with no rows to add, or NULL")
        advice = "sort all the rows as the task says, ties too, and only then cut out the page that was asked for"
        call.expect(ids == [row["id"] for row in wanted], expected, advice)

        is_last = end >= len(listed)
        if V.paging == "cursor":
            holds = page[KEY] is None if is_last else isinstance(page[KEY], str)
            value, following = "None" if is_last else "a text", page[KEY]
        else:
            value = {"page": -(-len(listed) // V.size), "offset": len(listed), "after": not is_last}[V.paging]
            following = {"page": end // V.size + 1, "offset": end, "after": ids[-1] if ids else None}[V.paging]
            holds = page[KEY] == value
        call.expect(holds, f"{value} for {KEY}", f"work `{KEY}` out from the rows that you list: see Pages in the task")
        more = {V.paging: following}


test_starts = common.starts
test_has_tool = common.has_tool(V.tool, ARGUMENT, V.paging)
test_has_tool.__doc__ = "There is the tool that the task names."


@check(gate=True, weight=1.5, visible=True)
def test_one_page(server, answer):
    """A short list has the right rows, amounts and order."""
    plant(answer, (world := V.examples["first"])["tables"])
    expect_listed(server, world, world["asked"][0])


@check(gate=True, weight=1, visible=True)
def test_two_pages(server, answer):
    """A longer list comes page by page."""
    plant(answer, (world := V.examples["pages"])["tables"])
    expect_listed(server, world, world["asked"][0])
