"""One key, one run; and no run without its audit record."""

import asyncio
import sqlite3
from collections import Counter
from contextlib import closing

import anyio
import pytest

from .support import SCHEMA, Recorder, answering, audit, gateway, refused_by, reply, text, until, verdicts

pytestmark = pytest.mark.anyio
KEYED = {"count": 1, "text": "a", "idempotency_key": "k"}


async def test_200_retries_at_once_through_two_gateways_run_once(workspace):
    async def slow(ctx, arguments):
        await anyio.sleep(0.2)
        return reply("paid")

    backend = Recorder(slow)
    async with gateway(workspace, backend) as one, gateway(workspace, backend) as two:
        results = await asyncio.gather(*(client.call_tool("act", KEYED) for client in [one, two] * 100))
    assert backend.seen == [{"count": 1, "text": "a"}]
    assert {text(result) for result in results} == {"paid"}
    assert Counter(record["event"] for record in audit(workspace)) == {
        "started": 1,
        "succeeded": 1,
        "replayed": 199,
    }


async def test_a_key_outlives_the_gateway_and_belongs_to_one_call(workspace):
    backend, tools = Recorder(), {"act": {"backend": "b"}, "admin": {"backend": "b"}}
    async with gateway(workspace, backend) as client:
        await client.call_tool("act", KEYED)
    async with gateway(workspace, backend, tools=tools) as client:
        again = await client.call_tool("act", {"text": "a", "count": 1}, meta={"gateway/idempotency_key": "k"})
        assert text(again) == "run 1" and verdicts(again)[-1] == ("idempotency", "replayed")
        assert refused_by(await client.call_tool("act", KEYED | {"count": 2})) == "idempotency"
        assert refused_by(await client.call_tool("admin", KEYED)) == "idempotency"
        assert text(await client.call_tool("act", KEYED | {"idempotency_key": "other"})) == "run 2"


async def test_an_error_is_replayed_as_an_error(workspace):
    async with gateway(workspace, backend := answering(reply("no funds", is_error=True))) as client:
        results = [await client.call_tool("act", KEYED) for _ in range(2)]
    assert [(r.is_error, text(r)) for r in results] == [(True, "no funds")] * 2 and len(backend.seen) == 1


async def test_a_required_key_also_reaches_a_backend_that_wants_it(workspace):
    backend = Recorder(schema=SCHEMA | {"properties": {"idempotency_key": {"type": "string"}}})
    async with gateway(workspace, backend, act={"idempotency": "required"}) as client:
        assert refused_by(await client.call_tool("act")) == "validation"
        await client.call_tool("act", {"idempotency_key": "k"})
    assert backend.seen == [{"idempotency_key": "k"}]


@pytest.mark.parametrize("ending", ["timeout", "cancelled"])
async def test_interrupted_work_stops_and_is_not_run_again(workspace, ending):
    stopped = []

    async def stall(ctx, arguments):
        try:
            return await anyio.sleep_forever() if arguments else reply()
        finally:
            stopped.append(arguments)

    rule = {"call_seconds": 1 if ending == "timeout" else 60}
    async with gateway(workspace, backend := Recorder(stall), act=rule) as client:
        call = asyncio.ensure_future(client.call_tool("act", KEYED))
        if ending == "timeout":
            assert refused_by(await call) == "timeout"
        else:
            await until(lambda: backend.seen)
            call.cancel()
        await until(lambda: stopped)
        assert "outcome is unknown" in text(await client.call_tool("act", KEYED))
        assert text(await client.call_tool("act", {})) == "done"
    assert len(backend.seen) == 2
    assert audit(workspace)[1]["event"] == {"timeout": "unknown", "cancelled": "cancelled"}[ending]


async def test_a_call_that_cannot_be_audited_does_not_run(workspace):
    async with gateway(workspace, backend := Recorder()) as client:
        with closing(sqlite3.connect(workspace.parent / "state.sqlite3", isolation_level=None)) as db:
            db.execute("CREATE TRIGGER broken BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'disk full'); END")
            assert refused_by(await client.call_tool("act", KEYED)) == "gateway"
            assert backend.seen == []
            db.execute("DROP TRIGGER broken")
        assert text(await client.call_tool("act", KEYED)) == "run 1"
