"""agent_card: the agent of lesson 17, published over A2A."""

import threading
from concurrent.futures import ThreadPoolExecutor

from mcplings.checking import (
    TRACEBACK,
    Reply,
    ToolCall,
    as_object,
    as_objects,
    call,
    check,
    coined,
    common,
    show,
    tagged,
    texts,
)
from peers import text_of
from visible import test_agent_card as visible
from visible.test_agent_card import rpc, send

MAX_QUESTION = 2000
OPEN_IT = "begin execute by putting new_task(...) on the queue, and make every change to it with a TaskUpdater"

scenarios = visible.scenarios
site = visible.site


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
    found = [text_of(artifact) for artifact in as_objects(task_in(response).get("artifacts"))]
    response.expect(
        any(answer in text for text in found),
        received=f"the artifacts {show(found)}",
        expected=f"an artifact with the agent's answer, {show(answer)}",
        next_step=tagged(
            "answer_in_the_status",
            "pass the message's text to ask, and its answer, as it is, to task.add_artifact([new_text_part(answer)])",
        ),
    )


test_listens = visible.test_listens
test_card = visible.test_card
test_interface = visible.test_interface


@check(gate=True, weight=2)
def test_answers(site, scenarios, model, rng):
    """A question becomes a completed task, with the agent's answer as its artifact."""
    scenario = scenarios.weather_scenario(rng)
    with model.behaving(scenario):
        response = send(site, {"text": scenario.question})
    expect_answer(response, scenario.answer)
    asked = model.prompts and model.prompts[0].holds(scenario.question)
    response.expect(asked, "the question reaches the model", "pass context.get_user_input() to ask", "it never did")


def test_whole_texts(site, model, rng):
    """Every text part of a message reaches the model, and a long answer comes back whole."""
    words, answer = [coined(rng), texts.with_each()(rng)], f"°C\n\n  {texts.lengthy(coined(rng), 24_000)}"
    model.play(answer)
    response = send(site, [{"data": {"city": "Oslo"}}, {"text": " "}, *({"text": each} for each in words)])
    expect_answer(response, answer)
    whole = all(model.prompts[-1].holds(each) for each in words)
    response.expect(whole, "the text of every part", "use context.get_user_input()", show(model.prompts[-1].text))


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
    expect_state(response, "WORKING", tagged("never_starts_work", "await task.start_work() before you call ask"))


def test_overlap(site, model, rng):
    """A message that comes while another is being answered gets a task of its own."""
    released, answer = threading.Event(), coined(rng)

    def held(request):
        released.wait()
        return model.respond(request)

    model.play(answer, answer)
    with model.answering(held), ThreadPoolExecutor() as threads:
        try:
            first = threads.submit(send, site, {"text": coined(rng)}, returnImmediately=False)
            site.process.wait_until(lambda: model.requests or first.done(), poll=0.005)
            second = threads.submit(send, site, {"text": ""})
            third = threads.submit(send, site, {"text": coined(rng)})
            # They may have to wait for the first.
            site.process.wait_until(lambda: second.done() and len(model.requests) > 1, idle_seconds=0.3, poll=0.005)
        finally:
            released.set()
        own = "keep the task and its TaskUpdater in local variables: one Executor serves every message"
        with common.advising(own):
            response, blank, other = first.result(), second.result(), third.result()
    expect_state(blank.given("the model was still working on another message"), "REJECTED", own)
    for each in (response, other):
        expect_state(each.given("two questions and a blank message came at once"), "COMPLETED", own)
        expect_answer(each, answer)


@check(weight=2)
def test_failure(site, scenarios, model, rng):
    """When the agent fails, so does the task, with a reason and no internals."""
    secret, question = f"account-{coined(rng)}", coined(rng)
    refusal = {"error": {"message": f"No credit on {secret}.", "type": "invalid_request_error"}}
    with model.answering(lambda _: Reply.json(refusal, 400)):
        response = send(site, {"text": question}).given("the model's service refused, so ask raised an exception")
    expect_state(
        response, "FAILED", tagged("apology_as_a_success", f"catch the exception, {ending('failed')}, and return")
    )
    response.expect(
        secret not in response.text and not TRACEBACK.search(text_of(task_in(response)["status"].get("message"))),
        received=f"the status {show(task_in(response)['status'])}",
        expected="a reason with no traceback, and none of the exception's text",
        next_step=tagged("leaks_the_exception", "log the exception, and send the caller a sentence of your own"),
    )
    expect_reason(response, "failed")
    once = "call ask once, and fail the task if it raises"
    response.expect(len(model.requests) == 1, "one request to the model", once, f"{len(model.requests)} requests")
    model.play(answer := coined(rng))
    response = send(site, {"text": question}).given("that question had failed before, and now ask would return")
    expect_state(response, "COMPLETED", "call ask for each message, and remember no failure")
    expect_answer(response, answer)
    for turns, words in (
        ([ToolCall("get_weather", "city")], "Expecting value"),
        ([call("web_search", query="more")] * 5, "The model had no answer after 5 steps"),
    ):
        model.play(*turns)
        response = send(site, {"text": question}).given(f"ask raised an exception that says {show(words)}")
        expect_state(response, "FAILED", f"catch Exception, which covers every kind, {ending('failed')}, and return")
        own = "log the exception, and send the caller a sentence of your own"
        response.expect(words not in response.text, "none of the exception's text", own)
        expect_reason(response, "failed")
    with scenarios.backend.answering(scenarios.backend.hang_up):
        response = send(site, {"text": question}).given("the MCP server was down, so ask raised an exception")
    expect_state(response, "FAILED", f"catch Exception, which covers every kind, {ending('failed')}, and return")
    response.expect("Client failed to connect" not in response.text, "none of the exception's text", own)


def test_rejected(site, model, rng):
    """A message with no text, or too much, is rejected before the model is asked."""
    refused = ["", "  ", "\t\r\n", "".join(texts.WIDE_SPACES), "x" * (MAX_QUESTION + 1), "x" * MAX_QUESTION + " "]
    halves = [{"text": "x" * (MAX_QUESTION // 2 + 1)}] * 2
    for part in ({"data": {"city": "Oslo"}}, *({"text": text} for text in refused), halves):
        response = send(site, part)
        next_step = f"if the text is blank, or longer than MAX_QUESTION with its spaces, {ending('reject')} and return"
        expect_state(response, "REJECTED", next_step)
        response.expect(not model.requests, "no request to the model", next_step, "the model was asked")
        expect_reason(response, "reject")
    for length, answer in ((MAX_QUESTION, coined(rng)), (1, "")):
        model.play(answer)
        response = send(site, {"text": (text := texts.of_length(rng, length))}).given(f"its length is {length}")
        response.given(f"ask would return {show(answer)}")
        advice = "accept any text of 1 to MAX_QUESTION characters, and any answer from ask, even an empty one"
        expect_state(response, "COMPLETED", advice)
        expect_answer(response, answer)
        response.expect(model.prompts[-1].holds(text), "the whole text, for the model", "pass it to ask as it is")
