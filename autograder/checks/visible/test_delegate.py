"""delegate: the checks that students get."""

import pytest
from mcplings.checking import check, common, show, tagged
from peers import Peer, task

SEND = tagged(
    "speaks_as_the_agent",
    "read the card at AGENT_URL, make a client from it with streaming=False, "
    "and send new_text_message(text, role=Role.ROLE_USER)",
)


@pytest.fixture(scope="module")
def running_peer():
    with Peer() as peer:
        yield peer


@pytest.fixture
def peer(running_peer):
    running_peer.reset()
    return running_peer


@pytest.fixture
def server(answer, peer):
    return answer.shared(env=peer.env)


test_starts = common.starts
test_has_tool = common.has_tool("ask_agent", "text", "task_id")


def expect_reply(call, state, texts, next_step):
    reply = call.expect_object("state", "text", next_step=next_step)
    call.expect(reply["state"] == state, f"the state {show(state)}", next_step)
    places = [str(reply["text"]).find(text) for text in texts]
    call.expect(-1 not in places and places == sorted(places), f"a text with {show(texts)}, in that order", next_step)
    return reply


@check(gate=True, weight=0, visible=True)
def test_one_question(server, peer):
    """The other agent gets the question, and the tool returns its answer."""
    peer.result = {"task": task("COMPLETED", artifacts=[["Take the night train."]])}
    call = server.call("ask_agent", text="How do I get to Oslo?")
    call.expect_success(SEND)
    advice = tagged(
        "unset_field_is_true",
        'return the text of the artifacts, unless reply.HasField("message"); reply.message is always true',
    )
    expect_reply(call, "completed", ["Take the night train."], advice)
