"""The state file: what reaches the disk before a call runs, and files from earlier releases."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from gateway import state

from .support import Person, Recorder, audit, gateway, text

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("rule", "arguments", "durable"),
    [({}, {"idempotency_key": "k"}, True), ({"confirm": True}, {}, True), ({}, {}, False)],
    ids=["key", "approval", "neither"],
)
async def test_a_key_or_an_approval_is_on_disk_before_the_call_and_before_its_answer(
    workspace, monkeypatch, rule, arguments, durable
):
    statements, connect = [], state.connect

    def traced(file):
        (db := connect(file)).set_trace_callback(statements.append)
        return db

    def last_write_waited():
        last = max(n for n, statement in enumerate(statements) if statement.startswith(("INSERT", "UPDATE")))
        return [each for each in statements[:last] if "synchronous =" in each][-1:] == ["PRAGMA synchronous = FULL"]

    class Backend(list):
        def append(self, arguments):
            super().append(last_write_waited())

    monkeypatch.setattr(state, "connect", traced)
    (backend := Recorder()).seen = Backend()
    async with gateway(workspace, backend, act=rule, person=Person()) as client:
        await client.call_tool("act", arguments)
        assert (backend.seen, last_write_waited()) == ([durable], durable)
        await client.call_tool("admin")
        assert not last_write_waited()


async def test_a_version_1_file_keeps_its_keys_and_its_audit_log(workspace):
    file = shutil.copy(Path(__file__).with_name("fixtures") / "state-v1.db", workspace.parent / "state.sqlite3")
    with closing(sqlite3.connect(file)) as db:
        stored = [(event, json.loads(record)) for event, record in db.execute("SELECT event, record FROM audit")]
    async with gateway(workspace, backend := Recorder(), limits={"key_days": 1e6}) as client:
        paid, failed, stalled = [
            await client.call_tool("act", {"text": key, "idempotency_key": key}) for key in ("pay", "fail", "stall")
        ]
    assert (text(paid), paid.structured_content, paid.is_error) == ("paid 東京", {"receipt": 7}, False)
    assert failed.is_error and text(failed) == "paid 東京"
    assert "outcome is unknown" in text(stalled) and backend.seen == []
    assert len(stored) == 7
    for (event, record), now in zip(stored, audit(workspace)[:7], strict=True):
        assert now["event"] == event and record.items() <= now.items()


def test_a_migration_is_all_or_nothing_and_a_later_file_is_left_alone(tmp_path, monkeypatch):
    file = Path(shutil.copy(Path(__file__).with_name("fixtures") / "state-v1.db", tmp_path))

    def dump():
        with closing(sqlite3.connect(file)) as db:
            return list(db.iterdump())

    before = dump()
    with monkeypatch.context() as patch, pytest.raises(sqlite3.Error):
        patch.setattr(state, "MIGRATION", state.MIGRATION + "; SELECT a_fault")
        state.connect(file)
    assert dump() == before
    with closing(state.connect(file)) as db:
        assert db.execute("SELECT count(*) FROM keys").fetchone()[0] == 3
        db.execute(f"PRAGMA user_version = {state.VERSION + 1}")
    before = dump()
    with pytest.raises(sqlite3.Error, match="a later release"):
        state.connect(file)
    assert dump() == before
