"""connectors: the checks that students get."""

import json

import pytest
from mcplings.checking import MUMBAI, Backend, check, show, tagged


@pytest.fixture
def files():
    with Backend("files") as backend:
        backend.add_tool("read_file", lambda _: "Buy milk.", file_path="string")
        backend.add_tool("write_file", lambda _: "Saved.", file_path="string", content="string")
        yield backend


def ask(agent, connectors, roles, role, question):
    tables = {"connectors": {name: backend.url for name, backend in connectors.items()}}
    tables |= {f"roles.{name}": grants for name, grants in roles.items()}
    text = "".join(
        f"[{title}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
        for title, table in tables.items()
    )
    others = [backend for backend in dict.fromkeys(connectors.values()) if backend is not agent.backend]
    run = agent.ask(role, question, backends=others, env={"MCP_URL": None}, files={"connectors.toml": text})
    return run.given(f"the role was granted {show(roles[role])}" if role in roles else "the file had no such role")


def expect_offered(run, names, next_step):
    offered = sorted(run.prompts[0].tools)
    received = f"the model was offered {', '.join(offered) or 'no tools'}"
    run.expect(offered == sorted(names), ", ".join(sorted(names)) or "no tools", next_step, received)


def expect_untouched(run, name, backend):
    run.expect(
        not backend.requests,
        received=tagged("connects_to_everything", f"the connector {name} was contacted"),
        expected="no request to a connector that the role has no entry for",
        next_step='go through the role\'s own table, not through CONFIG["connectors"]',
    )


@check(gate=True, visible=True)
def test_forecaster(agent, files):
    """The forecaster gets the weather tool, and no other."""
    roles = {"forecaster": {"weather": ["get_weather"]}, "clerk": {"files": ["read_file"]}}
    with agent.model.behaving(MUMBAI):
        run = ask(agent, {"weather": agent.backend, "files": files}, roles, "forecaster", MUMBAI.question)
    run.expect_asked(MUMBAI.question)
    expect_offered(run, ["get_weather"], "keep a tool only if its name is in the role's list for that connector")
    run.expect_journey(MUMBAI)
    expect_untouched(run, "files", files)
