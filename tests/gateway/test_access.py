"""Visibility, validation and limits: the bad call is refused, the backend never sees it, a good one works."""

import pytest

from .support import SCHEMA, Person, Recorder, audit, gateway, refused_by, text, verdicts

pytestmark = pytest.mark.anyio
BOTH = {"act": {"backend": "b"}, "admin": {"backend": "b"}}


@pytest.mark.parametrize("policy", [{}, {"tools": BOTH, "role": "r", "roles": {"r": ["act"], "s": ["admin"]}}])
async def test_a_hidden_tool_is_like_one_that_does_not_exist(workspace, era, policy):
    async with gateway(workspace, backend := Recorder(), era=era, **policy) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["act"]
        hidden, absent = await client.call_tool("admin"), await client.call_tool("nobody")
        assert refused_by(hidden) == "visibility"
        assert text(hidden).replace("admin", "nobody") == text(absent)
        assert backend.seen == []
        assert text(await client.call_tool("act")) == "run 1"


async def test_a_renamed_tool_has_only_its_new_name(workspace):
    async with gateway(workspace, Recorder(), tools={"mine": {"backend": "b", "name": "act"}}) as client:
        assert refused_by(await client.call_tool("act")) == "visibility"
        assert text(await client.call_tool("mine")) == "run 1"


async def test_bad_arguments_are_named(workspace):
    cases = [
        ({"count": "10"}, "count"),
        ({"count": True}, "count"),
        ({"count": 1, "colour": "red"}, "colour"),
        ({"count": 1, "options": {"depe": True}}, "depe"),
        ({"count": 1, "options": '{"deep": true}'}, "options"),
        ({"count": 1, "idempotency_key": 7}, "idempotency_key"),
        ({}, "count"),
        ({"count": 1, "text": "é" * 600}, "the limit is 1,000"),
    ]
    backend = Recorder(schema=SCHEMA | {"required": ["count"]})
    async with gateway(workspace, backend, limits={"argument_bytes": 1000}) as client:
        for arguments, named in cases:
            result = await client.call_tool("act", arguments)
            assert refused_by(result) == "validation" and named in text(result)
        await client.call_tool("act", good := {"count": 10, "options": {"deep": True}})
    assert backend.seen == [good]
    assert [record["event"] for record in audit(workspace)] == ["refused"] * len(cases) + [
        "started",
        "succeeded",
    ]


@pytest.mark.parametrize("part", [{"additionalProperties": True}, {"allOf": [{"properties": {"more": {}}}]}])
async def test_keys_that_the_schema_allows_get_through(workspace, part):
    async with gateway(workspace, backend := Recorder(schema=SCHEMA | part)) as client:
        await client.call_tool("act", {"more": 1})
    assert backend.seen == [{"more": 1}]


async def test_a_schema_that_cannot_be_applied_fails_closed(workspace):
    backend = Recorder(schema={"type": "object", "properties": {"text": {"$ref": "#/$defs/missing"}}})
    async with gateway(workspace, backend) as client:
        assert refused_by(await client.call_tool("act", {"text": "a"})) == "gateway"
    assert backend.seen == []


async def test_the_backend_gets_the_path_that_was_checked(workspace):
    async with gateway(workspace, backend := Recorder(), act={"paths": {"path": "work"}}) as client:
        for path in ("../x", ["a", "../x"], ".env"):
            assert refused_by(await client.call_tool("act", {"path": path})) == "paths"
        assert refused_by(await client.call_tool("act", {"path": [["../x"]]})) == "validation"
        await client.call_tool("act", {"path": "a/../b"})
        await client.call_tool("act", {"path": ["~"]})
    assert backend.seen == [{"path": str(workspace / "b")}, {"path": [str(workspace / "~")]}]


async def test_a_default_path_is_checked_too(workspace):
    backend = Recorder(schema={"type": "object", "properties": {"path": {"type": "string", "default": ".."}}})
    async with gateway(workspace, backend, act={"paths": {"path": "work"}}) as client:
        assert refused_by(await client.call_tool("act")) == "paths"
    assert backend.seen == []


async def test_a_limit_on_a_misspelt_argument_withholds_the_tool(workspace):
    async with gateway(workspace, backend := Recorder(), act={"paths": {"pth": "work"}}) as client:
        assert (await client.list_tools()).tools == []
        assert "tools.act: paths.pth" in text(await client.call_tool("act", {"path": "../x"}))
    assert backend.seen == []


async def test_urls_are_checked(workspace):
    async with gateway(workspace, backend := Recorder(), act={"urls": {"text": "docs"}}) as client:
        assert refused_by(await client.call_tool("act", {"text": "https://other.test/"})) == "domains"
        await client.call_tool("act", good := {"text": "https://docs.example.test/a"})
    assert backend.seen == [good]


async def test_commands_are_allowed_asked_or_denied(workspace):
    backend, person = Recorder(), Person()
    table = {"allow": ["one"], "deny": ["three"]}
    async with gateway(workspace, backend, act={"commands": {"text": "work"}}, person=person, commands=table) as client:
        allowed, asked, denied = [await client.call_tool("act", {"text": c}) for c in ("one", "two", "one; three")]
    assert ("confirmation", "passed") in set(verdicts(asked)) - set(verdicts(allowed))
    assert refused_by(denied) == "commands"
    assert backend.seen == [{"text": "one"}, {"text": "two"}] and len(person.questions) == 1
