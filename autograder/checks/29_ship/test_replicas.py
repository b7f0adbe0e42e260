"""replicas: a server that can run as several copies, and be stopped at any time."""

import http.client
import json
import os
import select
import signal
import socket
import sqlite3
import time
from contextlib import ExitStack, closing, contextmanager, suppress

import pytest
from mcplings.checking import (
    CLIENT_INFO,
    LEGACY,
    META,
    MODERN,
    Failure,
    Observation,
    check,
    for_all,
    history,
    joined,
    listen,
    several,
    tagged,
    texts,
)
from visible import test_replicas as visible
from visible.test_replicas import call, expect_notes, run_sql

OVER_HALF = 33
"""Of the patient copy's STOP_SECONDS, and of the tool's own timeout. The rest is for a slow machine."""
ODD_NAME = "notes #2 %41.db"
GRACE = 'pass uvicorn_config={"timeout_graceful_shutdown": STOP_SECONDS}'
END = tagged("never_ends", f"{GRACE}, and let the signal end the program")
UNBLOCKED = tagged(
    "lock_blocks_the_stop", "keep add_note and list_notes plain defs: in an async def, SQLite's wait stops everything"
)

database, running, clocks, copies = visible.database, visible.running, visible.clocks, visible.copies
test_listens = visible.test_listens
test_shared = visible.test_shared


def event(rng):
    """A copy, an order, and the note to add, or None to read."""
    return rng.randint(0, 1), rng.randint(0, 1), rng.choice([None, "same", texts.awkward(rng)])


BACK_AND_FORTH = [(1, 0, None), (0, 0, "z"), (1, 0, None), (1, 0, "a"), (0, 1, "O'Neil"), (0, 0, "z"), (1, 0, " ")]


@check(weight=2)
@for_all(events=lambda rng: several(rng, event, 1, 5), always=[BACK_AND_FORTH], cases=2)
def test_any_copy(copies, database, rng, events):
    """Whichever copies are asked, an order has all its notes, oldest first."""
    first = rng.randint(2000, 10**9)
    run_sql(database, "INSERT INTO notes (order_id, text) VALUES (?, 'there before')", first)
    notes = [["there before"], []]
    with history() as earlier:
        for copy, order, text in [*events, (0, 0, None), (1, 0, None), (1, 1, None)]:
            tool, more = ("list_notes", {}) if text is None else ("add_note", {"text": text})
            made = call(copies[copy], tool, order_id=first + order, **more).given(f"to copy {copy + 1}")
            if text is None:
                expect_notes(made, notes[order])
            else:
                made.expect_success()
                made.expect(made.text == "Saved.", "the text Saved., as before", "leave the return as it was")
                notes[order].append(text)
            earlier.append(made.sent.removeprefix("POST /mcp with "))


def test_many_notes(copies, database):
    """Every note comes back as it was, however many there are and however long."""
    notes = [f"Note {number % 7}" for number in range(1100)]
    run_sql(database, "INSERT INTO notes (order_id, text) SELECT 0, value FROM json_each(?)", json.dumps(notes))
    for text in ("", "", " Ring  twice.\r\n" * 1300):
        call(copies[0], "add_note", order_id=0, text=text).expect_success("take any text, as the starter does")
        notes.append(text)
    listed = call(copies[1], "list_notes", order_id=0).given("it has 1,100 notes, then two empty ones and a long one")
    advice = "store each text as it is, and read all the order's rows, with no LIMIT"
    listed.expect(listed.expect_object("notes")["notes"] == notes, "all 1,103 notes, unchanged", advice)


@check(weight=2)
def test_legacy_host(copies):
    """A legacy host can greet one copy and call the other."""
    hello = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": CLIENT_INFO}
    greeting = (
        copies[0].post({"id": 1, "method": "initialize", "params": hello}).expect_status(200, "keep FastMCP's /mcp")
    )
    session = {"Mcp-Session-Id": id_} if (id_ := greeting.headers.get("Mcp-Session-Id")) else {}
    message = {"id": 2, "method": "tools/call", "params": {"name": "list_notes", "arguments": {"order_id": 7}}}
    response = copies[1].post(message, {"MCP-Protocol-Version": LEGACY, **session})
    expect_notes(
        response.given("to the second copy, after initialize to the first").as_call("pass stateless_http=True"), []
    )


@contextmanager
def damaged(database):
    """In place, so that a connection that is kept open meets it too."""
    run_sql(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    with database.open("r+b", buffering=0) as file:
        header = file.read(100)
        try:
            file.seek(0)
            file.write(b"?" * len(header))
            yield
        finally:
            file.seek(0)
            file.write(header)


@check(weight=2)
def test_health(copies, database):
    """/health says 503 for as long as the table cannot be read."""
    advice = "read from the table for each request to /health, and answer 503 if that raises sqlite3.Error"
    copies[0].send("GET", "/health").expect_status(200, advice)
    run_sql(database, "INSERT INTO notes (order_id, text) VALUES (2, 'Fragile')")
    with closing(sqlite3.connect(database, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        busy = copies[0].send("GET", "/health").given("another program is about to write, and the table can be read")
    busy.expect_status(200, "in /health, only SELECT: take no lock for writing")
    run_sql(database, "ALTER TABLE notes RENAME TO away")
    try:
        copies[0].send("GET", "/health").given("the table is gone").expect_status(503, advice)
        lost = call(copies[0], "add_note", order_id=1, text="Ring").given("the table is gone")
        lost.expect_error("let the error through: a note that is not in the table has not been saved")
        listed = call(copies[0], "list_notes", order_id=2).given("the order has a note, and the table is gone")
        listed.expect(listed.is_error or listed.holds("Fragile"), "a tool error", "let the error through: [] is untrue")
    finally:
        run_sql(database, "DROP TABLE IF EXISTS notes")
        run_sql(database, "ALTER TABLE away RENAME TO notes")
    with damaged(database):
        copies[0].send("GET", "/health").given("the file is no longer a database").expect_status(503, advice)
    copies[0].send("GET", "/health").given("the table is back").expect_status(200, advice)
    run_sql(database, "DELETE FROM notes")
    copies[0].send("GET", "/health").given("the table is there, with no rows").expect_status(200, advice)


@check(background=True)
def test_uses_the_file(answer):
    """It uses the file as it finds it, whatever its name, makes no table, and can stop while it is locked."""
    path = answer.new_folder() / ODD_NAME
    env, site = {"NOTES_DB": str(path), "STOP_SECONDS": "1"}, None
    run_sql(path, "CREATE TABLE other (id INTEGER)")
    with suppress(Failure):  # It may refuse to start.
        site = listen(answer, env)
        site.send("GET", "/health")
    made = run_sql(path, "SELECT name FROM sqlite_master WHERE lower(name) = 'notes'")
    advice = tagged("makes_the_table", "leave out CREATE TABLE: a copy with the wrong file would then look healthy")
    look = Observation("a start and GET /health, with a NOTES_DB that has no table notes")
    look.expect(not made, "no new table", advice, "the table was created")
    run_sql(path, visible.TABLE)
    site = site if site and site.process.alive else listen(answer, env)
    advice = tagged("odd_name", "pass NOTES_DB to sqlite3.connect as it is, or make a URI of it with Path.as_uri()")
    call(site, "add_note", order_id=1, text="Ring").given(f"the file is called {ODD_NAME}").expect_success(advice)
    site.send("GET", "/health").given(f"the file is called {ODD_NAME}").expect_status(200, advice)
    expect_health_follows_the_tools(site, path)
    if os.name != "nt":  # Windows has no SIGTERM.
        path.with_name("moved.db").replace(path)
        expect_end_while_reading(site, path)


def expect_health_follows_the_tools(site, path):
    """A connection that is kept open can still read a file that has been moved."""
    with suppress(PermissionError):  # Windows moves no open file.
        path.rename(path.with_name("moved.db"))
    if call(site, "list_notes", order_id=1).is_error:
        advice = tagged("kept_probe", "in /health, open the database in the same way as the tools do")
        site.send("GET", "/health").given("the file has been moved, and list_notes fails").expect_status(503, advice)


def expect_end_while_reading(site, path):
    """Apart from test_stop's add_note, since an answer may share one connection, where only one call can wait."""
    with closing(sqlite3.connect(path, timeout=60)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with closing(begin(site, MODERN, "list_notes", order_id=1)):
            site.process.wait_until(lambda: False, idle_seconds=0.05)  # So that list_notes has met the lock.
            os.kill(site.process.pid, signal.SIGTERM)
            sent = "SIGTERM, with STOP_SECONDS=1 and a list_notes that met a lock"
            expect_end(site, sent, advice=joined(END, UNBLOCKED))


def begin(site, version, tool="text_the_warehouse", **arguments):
    """A call whose reply is not read yet."""
    params = {"name": tool, "arguments": arguments or {"text": "Hold order 1001"}}
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    headers |= {"MCP-Protocol-Version": version, "Mcp-Method": "tools/call", "Mcp-Name": params["name"]}
    if version == MODERN:
        params["_meta"] = {f"{META}protocolVersion": MODERN, f"{META}clientCapabilities": {}}
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=120)
    connection.request(
        "POST", "/mcp", json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}), headers
    )
    return connection


def is_answered(connection):
    try:
        return b"Sent." in connection.getresponse().read(1_000_000)
    except (OSError, http.client.HTTPException):
        return False


def is_over(connection):
    """Whether the call has been answered or dropped. The start of an event stream is neither."""
    if not select.select([connection.sock], [], [], 0)[0]:
        return False
    try:
        reply = connection.sock.recv(4096, socket.MSG_PEEK)
    except OSError:
        return True
    return not reply or b"content-length:" in reply.lower()


@check(weight=3, needs="test_legacy_host")
def test_stop(copies, database, clocks, alerts):
    """After SIGTERM, calls in flight finish, for up to STOP_SECONDS."""
    if os.name == "nt":
        pytest.skip("Windows has no SIGTERM")
    patient, hasty = copies
    with ExitStack() as stack:
        with alerts.stalling(None), closing(sqlite3.connect(database, timeout=60)) as other:
            calls = [(patient, MODERN), (patient, LEGACY), (hasty, MODERN)]
            modern, legacy, endless = (stack.enter_context(closing(begin(*each))) for each in calls)
            if all(site.process.wait_until(lambda: len(alerts.requests) >= 3, poll=0.01) for site in copies):
                raise Observation("three calls of text_the_warehouse").failure(
                    "three requests to the text service",
                    "leave that tool as it was",
                    f"{len(alerts.requests)} requests",
                )
            other.execute("BEGIN IMMEDIATE")
            stack.enter_context(closing(begin(hasty, MODERN, "add_note", order_id=1, text="Ring")))
            os.kill(patient.process.pid, signal.SIGTERM)
            hasty.process.wait_until(lambda: False, idle_seconds=0.05)  # So that add_note has met the lock.
            halfway, early = time.monotonic() + 0.5, []
            os.kill(hasty.process.pid, signal.SIGTERM)

            def watch():  # A slow machine only makes the end later.
                early.append(is_over(endless) and time.monotonic() < halfway)

            patient.process.wait_until(watch, idle_seconds=0.35, poll=0.02)  # Uvicorn takes 0.2 to begin its wait.
            clocks["60"].advance(OVER_HALF)
            clocks["1"].advance(0.5)
            patient.process.wait_until(lambda: False, idle_seconds=0.25)
            sent = "SIGTERM, with STOP_SECONDS=1, a call that goes on for minutes, and an add_note that met a lock"
            expect_end(hasty, sent, 2.5, joined(END, UNBLOCKED))
        look = Observation("SIGTERM, with STOP_SECONDS=60 and a call that needs 34 more seconds")
        look.expect(is_answered(modern), "its result", tagged("cut_off", GRACE), "the call was cut off")
        advice = tagged("stream_cut_off", "pass json_response=True: at SIGTERM, every event stream is closed at once")
        look.given("from a legacy host").expect(is_answered(legacy), "its result", advice, "the call was cut off")
    Observation("SIGTERM, with STOP_SECONDS=1 and a call in flight").expect(
        not any(early),
        "the call gets most of that second",
        tagged("margin", f"{GRACE}, and take no margin off it"),
        "the call was cut off in less than half a second",
    )
    expect_end(patient, "SIGTERM, and then the last call finished")


def expect_end(site, sent, idle_seconds=3.5, advice=END):
    if site.process.finish(idle_seconds):
        raise Failure(sent=sent, received="the program went on running", expected="it ends", next_step=advice)


def test_setting(answer):  # Last, so that test_stop need not wait for the check in the background.
    """Without NOTES_DB, it ends and says why."""
    advice = 'test for it before mcp.run(), and call sys.exit("Set NOTES_DB to …")'
    _, process = answer.launch(env={"NOTES_DB": None, "PORT": "0"})
    ended = process.finish(idle_seconds=2) is None
    look = Observation("python replicas.py, with no NOTES_DB")
    look.expect(ended, "the program ends", advice, "it goes on running")
    look.expect(process.status, "a status other than 0", advice, "status 0")
    look.expect("notes_db" in process.stderr.lower(), "NOTES_DB on stderr", advice, process.stderr[-300:] or "nothing")
