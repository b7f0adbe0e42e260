"""agent_card: the checks that students get."""

import uuid

import pytest
from mcplings.checking import (
    Agent,
    Backend,
    add_weather_and_search,
    as_objects,
    check,
    shared_site,
    shorten,
    show,
    tagged,
)
from peers import CARD_PATH


@pytest.fixture(scope="module")
def scenarios(answer, services):
    with Backend("weather-search") as backend:
        add_weather_and_search(backend, services)
        yield Agent(answer, services, backend)


@pytest.fixture
def site(answer, scenarios):
    return shared_site(answer, {"MCP_URL": scenarios.backend.url})


def get_card(site):
    return site.send("GET", CARD_PATH).expect_status(200, "keep create_agent_card_routes(card) among the routes")


def rpc(site, method, params, sent, headers=None):
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return site.send("POST", "/a2a", body, {"A2A-Version": "1.0"} | (headers or {}), sent)


def send(site, part, headers=None, **configuration):
    """`part` is one part, or a list of them."""
    parts = part if isinstance(part, list) else [part]
    message = {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": parts}
    sent = f"SendMessage with the parts {shorten(show(parts), 120)}"
    return rpc(site, "SendMessage", {"message": message, "configuration": configuration}, sent, headers)


def is_text(value):
    return isinstance(value, str) and value.strip()


@check(gate=True, weight=0, visible=True)
def test_listens(site):
    """The agent listens on loopback only, and refuses a foreign Origin."""
    site.expect_loopback_only()
    response = send(site, {"text": "Hello"}, {"Origin": "https://other.example"})
    response.given("the Origin https://other.example").expect_status(
        403, tagged("no_guard", "keep the application's middleware")
    )


@check(gate=True, weight=2, visible=True)
def test_card(site):
    """The card says what the agent is, and has the skills weather and search."""
    page = get_card(site)
    card = page.json
    for key in ("name", "description", "version"):
        page.expect(is_text(card.get(key)), f"a card with a {key}", f"give AgentCard a {key}")
    page.expect("capabilities" in card, "a card with capabilities", "pass capabilities=AgentCapabilities()")
    for way in ("input", "output"):
        modes = card.get(f"default{way.title()}Modes")
        takes_text = isinstance(modes, list) and "text/plain" in modes
        page.expect(takes_text, f"text/plain as an {way} mode", f'pass default_{way}_modes=["text/plain"]')
    for name in ("weather", "search"):
        skill = next((each for each in as_objects(card.get("skills")) if each.get("id") == name), {})
        page.expect(
            is_text(skill.get("name")) and is_text(skill.get("description")) and skill.get("tags"),
            received=f"the skills {show(card.get('skills', []))}",
            expected=f"a skill with the id {name}, a name, a description and a tag",
            next_step=tagged(
                "skill_without_tags", f'add AgentSkill(id="{name}", name="…", description="…", tags=["…"])'
            ),
        )


@check(visible=True)
def test_interface(site):
    """The card tells a client where to send messages, and how."""
    page = get_card(site)
    listed = as_objects(page.json.get("supportedInterfaces"))
    ways = [(each.get("url"), each.get("protocolBinding"), each.get("protocolVersion")) for each in listed]
    page.expect(
        any((f"http://{host}:{site.port}/a2a", "JSONRPC", "1.0") in ways for host in ("127.0.0.1", "localhost")),
        received=f"the interfaces {show(listed)}",
        expected=f"one at {site.url}/a2a, with the binding JSONRPC and the version 1.0",
        next_step='list AgentInterface(url=f"{URL}/a2a", protocol_binding="JSONRPC", protocol_version="1.0")',
    )
