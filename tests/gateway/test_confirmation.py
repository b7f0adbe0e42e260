"""A person approves these exact arguments, once."""

import anyio
import mcp_types as T
import pytest

from .support import Person, Recorder, audit, gateway, posix, refused_by, text

pytestmark = pytest.mark.anyio
CONFIRM = {"confirm": True}
YES = {"approval": T.ElicitResult(action="accept", content={"approve": True})}


async def test_the_person_sees_the_arguments_and_is_asked_every_time(workspace, era):
    async with gateway(workspace, backend := Recorder(), act=CONFIRM, era=era, person=(person := Person())) as client:
        for _ in range(2):
            assert not (await client.call_tool("act", {"text": "Zürich\u202e\nok"})).is_error
    assert len(backend.seen) == len(person.questions) == 2
    assert '"text": "Zürich\\u202e\\nok"' in person.questions[0]


@pytest.mark.parametrize(
    "person",
    [
        None,
        Person("decline"),
        Person("cancel"),
        *(Person(content={"approve": no}) for no in (False, "false", 1)),
    ],
)
async def test_without_a_yes_nothing_runs(workspace, era, person):
    async with gateway(workspace, backend := Recorder(), act=CONFIRM, era=era, person=person) as client:
        assert refused_by(await client.call_tool("act")) == "confirmation"
        assert refused_by(await client.call_tool("act", {"approve": True})) == "validation"
    assert backend.seen == []


async def test_a_ticket_is_good_once_and_for_one_call(workspace):
    async with gateway(workspace, backend := Recorder(), act=CONFIRM, person=Person()) as client:

        async def send(count, ticket=None):
            return await client.session.call_tool(
                "act", {"count": count}, input_responses=YES, request_state=ticket, allow_input_required=True
            )

        first, second = await send(1), await send(1)
        assert isinstance(first, T.InputRequiredResult), "an answer sent before the question must not count"
        assert refused_by(await send(1, "made-up")) == "confirmation"
        assert refused_by(await send(2, first.request_state)) == "confirmation"
        assert text(await send(1, second.request_state)) == "run 1"
        assert refused_by(await send(1, second.request_state)) == "confirmation"
    assert backend.seen == [{"count": 1}]
    assert audit(workspace)[0]["event"] == "asked"


async def test_a_late_answer_does_not_count(workspace, era):
    async def slow(context, params):
        await anyio.sleep(0.05 if era == "auto" else 60)
        return YES["approval"]

    limits = {"approval_seconds": 0.01}
    async with gateway(workspace, backend := Recorder(), act=CONFIRM, era=era, person=slow, limits=limits) as client:
        assert refused_by(await client.call_tool("act")) == "confirmation"
    assert backend.seen == []


@posix
async def test_a_path_that_moves_while_the_person_thinks_is_refused(workspace, era):
    person = Person(meanwhile=lambda: (workspace / "a").symlink_to("b"))
    rule = CONFIRM | {"paths": {"path": "work"}}
    async with gateway(workspace, backend := Recorder(), act=rule, era=era, person=person) as client:
        assert refused_by(await client.call_tool("act", {"path": "a/file"})) in ("paths", "confirmation")
    assert backend.seen == []


async def test_a_refusal_leaves_the_key_free_and_a_replay_asks_nobody(workspace, era):
    async with gateway(workspace, Recorder(), act=CONFIRM, era=era, person=(person := Person("decline"))) as client:
        await client.call_tool("act", keyed := {"idempotency_key": "k"})
        person.answer = YES["approval"]
        assert [text(await client.call_tool("act", keyed)) for _ in range(2)] == ["run 1", "run 1"]
    assert len(person.questions) == 2
