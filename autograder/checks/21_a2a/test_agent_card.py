"""agent_card: the agent of lesson 17, published over A2A."""

import uuid

import pytest
from mcplings.checking import check, show
from mcplings.checking.agent import Agent, add_weather_and_search
from mcplings.checking.backend import Backend
from mcplings.checking.call import TRACEBACK
from mcplings.checking.listening import shared_site
from mcplings.runner.failure import shorten
from mcplings.runner.session import as_object, as_objects
from mcplings.standins import Reply
from mcplings.standins._places import coined
from peers import CARD_PATH, text_of

MAX_QUESTION = 2000
OPEN_IT = "begin execute by putting new_task(...) on the queue, and make every change to it with a TaskUpdater"


@pytest.fixture(scope="module")
def errands(answer, services):
    with Backend("weather-search") as backend:
        add_weather_and_search(backend, services)
        yield Agent(answer, services, backend)


@pytest.fixture
def site(answer, errands):
    return shared_site(answer, {"MCP_URL": errands.backend.url})


def get_card(site):
    return site.send("GET", CARD_PATH).expect_status(200, "keep create_agent_card_routes(card) among the routes")


def rpc(site, method, params, sent, headers=None):
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return site.send("POST", "/a2a", body, {"A2A-Version": "1.0"} | (headers or {}), sent)


def send(site, part, headers=None, **configuration):
    message = {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": [part]}
    sent = f"SendMessage with the part {shorten(show(part), 120)}"
    return rpc(site, "SendMessage", {"message": message, "configuration": configuration}, sent, headers)


def task_in(response):
    result = as_object(response.json.get("result"))
    return as_object(result.get("task", result))


def state_of(response):
    return as_object(task_in(response).get("status")).get("state")


def expect_state(response, state, next_step):
    actual = state_of(response)
    received = actual and f"a task in {actual}"
    response.expect(actual == f"TASK_STATE_{state}", f"a task in TASK_STATE_{state}", next_step, received)


def ending(method):
    return f'await task.{method}(task.new_agent_message([new_text_part("…")]))'


def expect_reason(response, method):
    response.expect(
        text_of(task_in(response)["status"].get("message")).strip(),
        received="a status with no message",
        expected="a status message that says why",
        next_step=f"pass one: {ending(method)}",
    )


def expect_answer(response, answer):
    response.expect(state_of(response), "a task", OPEN_IT)
    expect_state(
        response, "COMPLETED", "await ask(question), add its answer as an artifact, then await task.complete()"
    )
    texts = [text_of(artifact) for artifact in as_objects(task_in(response).get("artifacts"))]
    response.expect(
        any(answer in text for text in texts),
        received=f"the artifacts {show(texts)}",
        expected=f"an artifact with the agent's answer, {show(answer)}",
        next_step="pass the message's text to ask, and its answer to task.add_artifact([new_text_part(answer)])",
    )


def is_text(value):
    return isinstance(value, str) and value.strip()


@check(gate=True, weight=0, visible=True)
def test_listens(site):
    """The agent listens on loopback only, and refuses a foreign Origin."""
    site.expect_loopback_only()
    response = send(site, {"text": "Hello"}, {"Origin": "https://other.example"})
    response.given("the Origin https://other.example").expect_status(403, "keep the application's middleware")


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
            next_step=f'add AgentSkill(id="{name}", name="…", description="…", tags=["…"])',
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


@check(gate=True, weight=3)
def test_answers(site, errands, model, rng):
    """A question becomes a completed task, with the agent's answer as its artifact."""
    errand = errands.weather_errand(rng)
    with model.behaving(errand):
        response = send(site, {"text": errand.question})
    expect_answer(response, errand.answer)
    asked = model.prompts and model.prompts[0].holds(errand.question)
    response.expect(asked, "the question reaches the model", "pass context.get_user_input() to ask", "it never did")


def test_working(site, model, rng):
    """While the model thinks, a client that asks sees that the task is working."""
    with model.stalling(None):
        started = send(site, {"text": coined(rng)}, returnImmediately=True)
        started.expect(task_in(started).get("id"), "a task, at once", OPEN_IT)
        site.process.wait_until(lambda: model.requests, poll=0.01)
        for _ in range(20):  # The update is on a queue, and may be stored a moment later.
            response = rpc(site, "GetTask", {"id": task_in(started)["id"]}, "GetTask, before the model had replied")
            if state_of(response) == "TASK_STATE_WORKING":
                break
        rpc(site, "CancelTask", {"id": task_in(started)["id"]}, "CancelTask")
    site.process.wait_until(lambda: model.prompts, idle_seconds=1, poll=0.01)  # Leave no request for the next check.
    expect_state(response, "WORKING", "await task.start_work() before you call ask")


@check(weight=2)
def test_failure(site, model, rng):
    """When the agent fails, so does the task, with a reason and no internals."""
    secret = f"account-{coined(rng)}"
    refusal = {"error": {"message": f"No credit on {secret}.", "type": "invalid_request_error"}}
    with model.answering(lambda _: Reply.json(refusal, 400)):
        response = send(site, {"text": coined(rng)}).given("the model's service refused, so ask raised an exception")
    expect_state(response, "FAILED", f"catch the exception, {ending('failed')}, and return")
    response.expect(
        secret not in response.text and not TRACEBACK.search(text_of(task_in(response)["status"].get("message"))),
        received=f"the status {show(task_in(response)['status'])}",
        expected="a reason with no traceback, and none of the exception's text",
        next_step="log the exception, and send the caller a sentence of your own",
    )
    expect_reason(response, "failed")


def test_rejected(site, model, rng):
    """A message with no text, or too much, is rejected before the model is asked."""
    for part in ({"data": {"city": "Oslo"}}, {"text": "  "}, {"text": "x" * (MAX_QUESTION + 1)}):
        response = send(site, part)
        next_step = f"if the text is blank or longer than MAX_QUESTION, {ending('reject')} and return"
        expect_state(response, "REJECTED", next_step)
        response.expect(not model.requests, "no request to the model", next_step, "the model was asked")
        expect_reason(response, "reject")
    for length in (1, MAX_QUESTION):
        model.play(answer := coined(rng))
        response = send(site, {"text": "x" * length}).given(f"its length is {length}")
        expect_state(response, "COMPLETED", "accept any text of 1 to MAX_QUESTION characters")
        expect_answer(response, answer)
