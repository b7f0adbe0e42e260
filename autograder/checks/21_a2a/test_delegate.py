"""delegate: an MCP tool that hands a question to another agent."""

import threading
import time
from functools import partial

import pytest
from mcplings.checking import STALL_SECONDS, Clock, Reply, check, coined, common, faults, show, tagged, texts
from peers import Peer, error, interface, message, task, text_of
from visible import test_delegate as visible
from visible.test_delegate import SEND, expect_reply

running_peer = visible.running_peer
peer = visible.peer
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_one_question = visible.test_one_question


@pytest.fixture(scope="module")
def clock(answer):
    return Clock(answer)


@pytest.fixture
def server(answer, peer, clock):
    return answer.shared(env=peer.env | clock.env | {"UPSTREAM_TIMEOUT": "900"})


def lengthy(word):
    """Long enough to show a careless cut. A generous limit, such as the finished tool has, is no mistake."""
    return texts.lengthy(word, 8_800)


def expect_without(call, others, next_step):
    for other in others:
        call.expect(other not in call.text, f"a text without {show(other)}", next_step)


@check(gate=True)
def test_any_question(server, peer, rng):
    """Any question reaches the agent, and its answer comes back."""
    question, answer = f"Where is {coined(rng)}?", f"It is near {coined(rng)}."
    peer.result = {"task": task("COMPLETED", artifacts=[[answer]])}
    call = server.call("ask_agent", text=question)
    arrived = question in map(text_of, peer.messages)
    call.expect(arrived, "a message with that text", SEND, f"the agent got {show(peer.messages)}")
    expect_reply(call, "completed", [answer], "join get_artifact_text(artifact) for each of task.artifacts")


@check(weight=2)
def test_completed(server, peer, rng):
    """The question is sent once, and the answer has the text of every artifact."""
    question, parts = f"Où est\r\n{lengthy(coined(rng))}", [f"{coined(rng)} {number}." for number in range(4)]
    parts[1] = f"Plan:\n\n  {lengthy(parts[1])}"
    peer.result = {"task": task("COMPLETED", "Done.", [parts[:2], parts[2:3], parts[3:]])}
    for artifact, name in zip(peer.result["task"]["artifacts"], ("plan", "tips", "costs"), strict=True):
        artifact.update(artifactId=name, name="answer", description="Made by the planner")
    peer.result["task"]["history"] = [message("Let me think.")]
    call = server.call("ask_agent", text=question).given("the task had three artifacts, and the first had two parts")
    call.expect_success(SEND)
    got = [(text_of(each), each.get("taskId") or None) for each in peer.messages]
    received = f"the agent got {show(peer.messages)}"
    call.expect(got == [(question, None)], "one message, with that text and no task id", SEND, received)
    expect_reply(
        call, "completed", parts, "join get_artifact_text(artifact) for each of task.artifacts, and do not sort them"
    )
    alone = "of a completed task, return only the artifacts' text"
    expect_without(call, ["Done.", "Let me think.", "Made by the planner"], alone)

    peer.result = {"task": task("COMPLETED", artifacts=[[parts[2]], [parts[0]], *[[parts[2]] * 2] * 60])}
    peer.result["task"]["artifacts"][1]["parts"].insert(0, {"data": {"price": 9}})
    peer.result["task"]["artifacts"].append({"artifactId": "costs", "parts": [{"data": {"price": 9}}]})
    call = server.call("ask_agent", text=question)
    call.given("one artifact began with data, one was only data, and 61 repeated one text")
    reply = expect_reply(call, "completed", [parts[2], parts[0]], "get_artifact_text finds every text part")
    call.expect(str(reply["text"]).count(parts[2]) == 121, "that text 121 times", "keep every part of every artifact")
    expect_without(call, ["price"], "take only the text parts, as get_artifact_text does")

    peer.result = {"task": task("COMPLETED", "Done.")}
    call = server.call("ask_agent", text=question).given("the task was completed, with no artifact")
    expect_reply(call, "completed", [], "a task with no artifacts is completed all the same")


def test_plain_message(server, peer, rng):
    """An agent that answers with a message, and makes no task, is understood."""
    peer.result = {"message": message(*(parts := [lengthy(coined(rng)), coined(rng)]))}
    peer.result["message"] |= {"taskId": coined(rng), "contextId": coined(rng)}
    peer.result["message"]["parts"].insert(0, {"data": {"price": 9}})
    call = server.call("ask_agent", text="Hello").given("the agent answered with a message of data and two texts")
    expect_reply(
        call,
        "completed",
        parts,
        tagged("expects_a_task", 'if reply.HasField("message"), return get_message_text(reply.message)'),
    )
    peer.result = {"message": message("")}
    call = server.call("ask_agent", text="Hello").given("the agent answered with a message whose text was empty")
    expect_reply(call, "completed", [], 'go by reply.HasField("message"), and not by its text')


@check(weight=2)
def test_input_required(server, peer, rng):
    """A question from the other agent is passed on, and the reply goes to the same task."""
    question, reply, answer = lengthy(coined(rng)), coined(rng).title(), coined(rng)
    peer.result = {"task": (waiting := task("INPUT_REQUIRED", ["One more thing.", question], [["A draft"]]))}
    waiting["id"] = f"Task/{coined(rng)}+%41="
    call = server.call("ask_agent", text="Book a room").given("the task stopped in TASK_STATE_INPUT_REQUIRED")
    every_part = "return that state, with get_message_text(task.status.message), which joins all its parts"
    asked = expect_reply(call, "input_required", ["One more thing.", question], every_part)
    call.expect(asked.get("task_id") == waiting["id"], f"task_id: {show(waiting['id'])}", "return task.id with it")
    call.expect("A draft" not in str(asked["text"]), "no artifact in the text", "return only the status message's text")

    ids = {"id": waiting["id"], "contextId": waiting["contextId"]}
    peer.result = {"task": task("COMPLETED", artifacts=[[answer]]) | ids}
    peer.messages.clear()
    call = server.call("ask_agent", text=reply, task_id=waiting["id"])
    call.expect(
        [(text_of(each), each.get("taskId")) for each in peer.messages] == [(reply, waiting["id"])],
        received=f"the agent got {show(peer.messages)}",
        expected="one message, with that text and that taskId",
        next_step=tagged(
            "starts_a_new_task", "pass task_id= to new_text_message; without it the agent starts a new task"
        ),
    )
    expect_reply(call, "completed", [answer], "treat the second reply as you did the first")

    peer.result = {"task": task("INPUT_REQUIRED", answer) | ids}
    call = server.call("ask_agent", text=reply, task_id=waiting["id"]).given("the task required input once more")
    asked = expect_reply(call, "input_required", [answer], "treat every reply as you did the first")
    call.expect(asked.get("task_id") == waiting["id"], f"task_id: {show(waiting['id'])}", "return task.id with it")

    peer.result = {"task": (waiting := task("INPUT_REQUIRED", artifacts=[["A draft"]]))}
    peer.messages.clear()
    call = server.call("ask_agent", text="Book another").given("the new task required input, and had no message")
    asked = expect_reply(call, "input_required", [], "go by task.status.state, with or without a message")
    call.expect(asked.get("task_id") == waiting["id"], f"task_id: {show(waiting['id'])}", "return task.id with it")
    expect_without(call, ["A draft"], "return only the status message's text, even if that is empty")
    fresh = not any(each.get("taskId") for each in peer.messages)
    call.expect(fresh, "a message with no task id", "remember nothing between calls", show(peer.messages))


@check(weight=2)
def test_unfinished(server, peer, rng):
    """A task that ends in any other state is a tool error, with the agent's reason."""
    for state in ("FAILED", "REJECTED", "CANCELED", "AUTH_REQUIRED", "WORKING", "SUBMITTED", "UNSPECIFIED"):
        reasons = [lengthy(coined(rng)), f"Try {coined(rng)}."]
        peer.result = {"task": task(state, reasons, [["Half of an answer"]])}
        # An answer that waits for the task to end finds the same reason.
        peer.later = peer.result["task"] | {"status": task("FAILED", reasons)["status"]}
        peer.messages.clear()
        call = server.call("ask_agent", text="Plan a trip").given(f"the reply was a task in TASK_STATE_{state}")
        once = "never send it again: the agent may have acted on it"
        call.expect(len(peer.messages) <= 1, "one message", once, f"{len(peer.messages)} messages")
        call.expect_error("return only if task.status.state is completed or requires input, and raise for all others")
        is_whole = all(reason in call.text for reason in reasons)
        call.expect(
            is_whole, f"an error that holds {show(reasons)}", "add all of get_message_text(task.status.message)"
        )
    peer.result, peer.later = {"task": task("FAILED")}, None
    call = server.call("ask_agent", text="Plan a trip").given("the task failed, and the agent gave no reason")
    call.expect_error("begin the error with words of your own")


def test_broken_agent(server, peer, rng):
    """An agent that is down is a tool error that hides its address, and the next call works."""
    secret, statuses = coined(rng), (429, 503, rng.choice(faults.SERVER_ERRORS))
    for responder, what in (
        (lambda _: Reply.text(secret, 503), "answered 503"),
        (peer.hang_up, "dropped the connection"),
        (lambda asked: internal_error(peer, asked, secret), "answered with a JSON-RPC error"),
        (lambda asked: internal_error(peer, asked, secret, -32001), "answered with the JSON-RPC error -32001"),
        (lambda asked: internal_error(peer, asked, secret, -32050), "answered with the JSON-RPC error -32050"),
        *(
            (after_the_card(peer, fault), f"sent its card, and then {fault}")
            for fault in (*(faults.Fault(status, "page") for status in statuses), *faults.DROPS)
        ),
    ):
        peer.forget_requests()
        with peer.answering(responder):
            task_id = coined(rng) if "-32001" in what else ""  # That code means that there is no such task.
            call = server.call("ask_agent", text="Hello", task_id=task_id).given(f"the agent {what}")
        sent = sum(each.method == "POST" for each in peer.requests)
        call.expect(sent <= 1, "one message", "never send it again: the agent may have acted on it", f"{sent} messages")
        call.expect_error("catch A2AError, and raise ToolError", without=[peer.url.removeprefix("http://"), secret])
    call = server.call("ask_agent", text="Hello").given("the agent had recovered")
    expect_reply(call, "completed", ["Hello."], "make a new client for each call")


def after_the_card(peer, fault):
    return lambda request: peer.respond(request) if request.method == "GET" else fault.reply(peer, request)


def internal_error(peer, request, secret, code=-32603):
    if request.method == "GET":
        return peer.respond(request)
    return Reply.json({"jsonrpc": "2.0", "id": None} | error(code, f"KeyError: {secret}"))


def trickle(peer, method, request):
    """By what is asked, and not by its turn: an answer may have the card already."""
    reply = peer.respond(request)
    if request.method != method:
        return reply

    def pieces():
        for _ in range(50):
            time.sleep(STALL_SECONDS / 50)
            yield b" "
        yield reply.body

    return Reply(reply.status, b"", reply.headers, pieces())


@check(background=True)
def test_stalled_agent(answer, peer):
    """An agent that stalls is given up on after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=peer.env | common.SHORT_TIMEOUT)
    advice = tagged(
        "no_deadline",
        "await both the card and the reply inside one asyncio.timeout(TIMEOUT): "
        "the timeout of httpx only limits a silence",
    )
    server.tools()  # By now, an answer that reads the card as it starts has done so.
    peer.forget_requests()
    with peer.answering(partial(trickle, peer, "GET")):
        call = common.reaching(peer.requests, lambda: server.call("ask_agent", text="Hello"))
    if any(each.method == "GET" for each in peer.requests):
        call.given("UPSTREAM_TIMEOUT was 0.2, and the agent took over ten times as long to send its card, bit by bit")
        call.expect_error(advice)
        call.expect_waited()
    for slowly, what in (
        (peer.stalling(), "answer at all"),
        (peer.answering(partial(trickle, peer, "POST")), "send its reply, a space at a time"),
    ):
        with slowly:
            call = common.reaching(peer.requests, lambda: server.call("ask_agent", text="Hello"))
        call.given(f"UPSTREAM_TIMEOUT was 0.2, and the agent took over ten times as long to {what}")
        call.expect_error(advice, without=[peer.url.removeprefix("http://")])
        call.expect_waited()


def test_slow_agent(server, peer, clock):
    """An agent that is slow, but within UPSTREAM_TIMEOUT, is waited for."""
    advice = "httpx gives up after 5 seconds unless you pass timeout=TIMEOUT; set no shorter limit anywhere"
    for method, what in (("GET", "its card"), ("POST", "its reply")):
        call = call_slowly(server, peer, clock, method)
        call.given(f"UPSTREAM_TIMEOUT was 900, and the agent took 400 seconds over {what}")
        expect_reply(call, "completed", ["Hello."], advice)


def call_slowly(server, peer, clock, method):
    arrived, released = threading.Event(), threading.Event()

    def respond(request):
        if request.method == method:
            arrived.set()
            released.wait()
        return peer.respond(request)

    with peer.answering(respond):
        try:
            pending = server.begin("ask_agent", {"text": "Hello"})
            server.wait_until(lambda: arrived.is_set() or pending.done)
            clock.advance(400)
            server.begin("no_such_tool", {})  # This wakes its loop, and needs no reply from a program that blocks.
            server.wait_until(lambda: pending.done, idle_seconds=0.03)
        finally:
            released.set()
        return pending.result()


def test_several_interfaces(server, peer):
    """A card may list several interfaces, if all are on the agent's own server."""
    peer.listed_last = [interface(f"{peer.url}/grpc", "GRPC")]
    call = server.call("ask_agent", text="Hello").given("the card also listed an interface for GRPC, at another path")
    expect_reply(call, "completed", ["Hello."], "compare only the scheme, host and port of each interface")


def tell_a_secret(answer, server, peer):
    """Twice, since a refused card must stay refused. An answer that has kept an earlier card gets a new server."""
    secret = "My booking code is 4711"
    peer.forget_requests()
    first = server.call("ask_agent", text=secret)
    if any(each.method == "GET" for each in peer.requests):
        return [first, server.call("ask_agent", text=secret)]
    with answer.stopping_new():
        fresh = answer.serve(env=peer.env)
        return [fresh.call("ask_agent", text=secret) for _ in range(2)]


def test_card_points_elsewhere(answer, server, peer):
    """A card that names another server is a tool error, and nothing is sent there."""
    next_step = (
        "each time that you read the card, compare urlsplit(url)[:2] of every interface with that of AGENT_URL, "
        "before you keep the card or make the client"
    )

    def expect_refusal(circumstance, received="the message was sent there"):
        for call in tell_a_secret(answer, server, peer):
            call.given(circumstance).expect(not other.requests, "no request to that address", next_step, received)
            call.expect_error(next_step)

    with Peer() as other:
        # What stands before an @ is a user name, so this address only looks like the agent's.
        peer.endpoint = f"{peer.url}@{other.endpoint.removeprefix('http://')}"
        expect_refusal(
            f"AGENT_URL was {peer.url}, and its card gave the address {peer.endpoint}",
            tagged("compares_first_letters", "the message was sent there"),
        )

        peer.endpoint, peer.listed_first = other.endpoint, [interface(peer.url, "GRPC")]
        second = f"AGENT_URL was {peer.url}, and the second interface on its card was at {peer.endpoint}"
        expect_refusal(tagged("looks_at_the_first_interface", second))

        own = peer.endpoint = peer.url + peer.path
        peer.listed_first = [interface(other.endpoint)]
        expect_refusal(f"AGENT_URL was {peer.url}, and the first of its card's two interfaces was at {other.endpoint}")

        peer.listed_first = []
        # Nothing can listen on port 0, and a test such as `port or …` takes it for a port that was left out.
        no_port = f"http://127.0.0.1:0{peer.path}"
        for address in (own.replace("http:", "https:"), own.replace("127.0.0.1", "localhost"), no_port):
            peer.listed_last = [interface(address, "GRPC")]
            expect_refusal(f"AGENT_URL was {peer.url}, and its card's last interface, for GRPC, was at {address}")


test_stdout_is_clean = common.stdout_is_clean
