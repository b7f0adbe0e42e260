"""sampling: the checks that students get."""

import pytest
from mcplings.checking import check, common, show, tagged

TOOL = "summarize_search"
SAMPLE = "sampling/createMessage"
ROUNDS = tagged(
    "older_tutorial",
    "return T.InputRequiredResult(input_requests={…}) in round one, and read ctx.input_responses in round two",
)


class Host:
    """Its model writes `words`, and sends the block `other` instead while that is None."""

    def __init__(self):
        self.words = "It is a protocol."
        self.other = {"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgo="}
        self.stop = {"stopReason": "endTurn"}
        self.handlers = {SAMPLE: self.sample}

    def sample(self, params):
        content = self.other if self.words is None else {"type": "text", "text": self.words}
        return {"role": "assistant", "content": content, "model": "scripted"} | self.stop


@pytest.fixture(scope="module")
def host():
    return Host()


@pytest.fixture
def server(answer, host):
    server = answer.shared(handlers=host.handlers)
    server.session.asked.clear()
    return server


def expect_outcome(call, hits, summary, next_step):
    call.expect(call.result.get("resultType") != "input_required", "a finished call", next_step, "another question")
    outcome = call.expect_object("results", "summary", next_step=next_step)
    got = outcome["summary"]
    call.expect(got == summary, f"the summary {show(summary)}", next_step, f"the summary {show(got)}")
    got = outcome["results"]
    call.expect(hits is None or got == hits, f"the results {show(hits)}", next_step, f"the results {show(got)}")


test_starts = common.starts
test_has_tool = common.has_tool(TOOL, "query")


@check(gate=True, weight=0, visible=True)
def test_summary(server, host):
    """With a modern host, the summary is what its model wrote."""
    host.words = "It is a protocol."
    call = server.call(TOOL, query="model context protocol").given(f"the host's model would say {show(host.words)}")
    expect_outcome(call, None, host.words, ROUNDS)
