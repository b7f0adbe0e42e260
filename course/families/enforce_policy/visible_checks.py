"""The backend, and the checks that students get."""

import secrets

import pytest
from mcplings.checking import Reply, StandIn, check, common, history, show, variant_of

V = variant_of(__file__)


class Office(StandIn):
    """It answers each call with a new receipt, which an answer cannot guess."""

    name = "office"
    title = "the backend"
    url_variable = "BACKEND_URL"
    receipt = ""

    def respond(self, request):
        self.receipt = f"receipt-{secrets.token_hex(6)}"
        return Reply.text(self.receipt)


@pytest.fixture(scope="module")
def backend():
    with Office() as running:
        yield running


@pytest.fixture
def server(answer, backend):
    return answer.shared(env=backend.env)


def play(server, backend, calls, next_step):
    """Each call comes with the arguments that must reach the backend, or with None."""
    with history() as earlier:
        for tool, arguments, arrives in calls:
            backend.requests.clear()
            call = server.call(tool, **arguments)
            if "result" not in call.reply and call.raised:
                advice = "fix that line: in a middleware, only ToolError becomes a tool error"
                raise call.failure("a result or a tool error", advice, f"your code raised {call.raised.text}")
            seen = [(request.path[1:], request.json) for request in backend.requests]
            saw = f"the backend saw {' and '.join(f'{name} with {show(got)}' for name, got in seen) or 'no call'}"
            if arrives is None:
                advice = "decide before you await call_next" if seen and call.is_error else next_step
                call.expect(not seen, "a tool error, and no call at the backend", advice, saw)
                call.expect_error()
            else:
                call.expect_success(next_step)
                call.expect(seen == [(tool, arrives)], f"one call at the backend, with {show(arrives)}", next_step, saw)
                call.expect(call.holds(backend.receipt), "the backend's own result", "return what call_next returns")
            if tool != V.send:
                earlier.append(f"{call.sent}, which {'was refused' if arrives is None else 'went on'};")


test_starts = common.starts


@check(gate=True, weight=0, visible=True)
def test_good_call(server, backend):
    """A call that breaks no rule reaches the backend, and its result comes back."""
    server.tool(V.read)
    play(server, backend, [(V.read, {"id": "z"}, {"id": "z"})], "end with: return await call_next(context)")


@check(weight=0.7, visible=True)
def test_addresses(server, backend):
    """Only the addresses that the policy allows are written to."""
    play(server, backend, V.examples["addresses"], "split `to` at its @, and compare its parts as rule 1 says")


@check(weight=0.7, visible=True)
def test_text(server, backend):
    """The text is rewritten as the policy says."""
    play(server, backend, V.examples["text"], 'set arguments["text"] to what rule 2 makes of it, before call_next')


@check(weight=0.7, visible=True)
def test_amounts(server, backend):
    """Payments stay within the policy."""
    play(server, backend, V.examples["amounts"], "remember what each account was paid, and hold that to rule 3")


@check(weight=0.7, visible=True)
def test_order(server, backend):
    """A deletion depends on the calls before it."""
    play(server, backend, V.examples["order"], "remember for each id what rule 4 asks about, outside the method")
