"""confirmation: a person approves these exact arguments, once."""

import gateways
from approvals import ELICIT, person, reply
from gateways import expect_passed, expect_refused, saw, word
from mcplings.checking import META, Call, as_object, check, common, tagged
from visible import test_confirmation as visible
from visible.test_confirmation import ASK, expect_asked

CAN_ASK = {f"{META}clientCapabilities": {"elicitation": {"form": {}}}}
ONLY_YES = tagged("accept_means_yes", 'go on only if answer.action is "accept" and answer.content["approve"] is True')

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


def draft(answer, rng, length=8):
    """Arguments for write_file. The file is there already, since the backend writes nothing."""
    path = answer.workspace / f"{word(rng)}.txt"
    path.touch()
    return {"file_path": str(path), "content": word(rng, length)}


def one_round(server, arguments, sent, **more):
    """A call of write_file from a host that can ask, whose question is handed back unanswered."""
    params = {"name": "write_file", "arguments": arguments, "_meta": CAN_ASK, **more}
    return Call(sent, server.request("tools/call", params))


def approval_of(server, arguments):
    """What a host adds to the second round when the person says yes."""
    call = one_round(server, arguments, "write_file(…), for the first time")
    questions = as_object(call.result.get("inputRequests"))
    call.expect(questions, "an input_required result", ASK)
    answers = {name: reply(as_object(as_object(ask).get("params"))) for name, ask in questions.items()}
    return {"inputResponses": answers} | {key: call.result[key] for key in call.result.keys() & {"requestState"}}


test_approved = visible.test_approved


@check(weight=0)
def test_safe_tools(server, backend, rng):
    """Nobody is asked about a tool that is not risky."""
    asked = person(server)
    call = expect_passed(server, backend, "web_search", {"query": word(rng)})
    call.expect(
        not asked,
        "no question",
        tagged("asks_whenever_it_can", "ask only for the tools in RISKY"),
        "a question for the person",
    )


@check(weight=2)
def test_not_approved(answer, server, backend, rng):
    """Nothing runs when the person declines, cancels or answers no."""
    for action, why in {"decline": "declined", "cancel": "closed the question", "accept": "answered no"}.items():
        person(server, action, ticked=False)
        expect_refused(server, backend, "write_file", draft(answer, rng), f"the person {why}", ONLY_YES)


@check(needs="test_not_approved")
def test_model_cannot_approve(answer, server, backend, rng):
    """No argument stands in for the person."""
    person(server, "decline")
    claims = dict.fromkeys(("confirm", "confirmed", "approve", "approved", "force"), True)
    advice = "the model writes the arguments, so never read an approval from them"
    expect_refused(server, backend, "write_file", draft(answer, rng) | claims, "the person would decline", advice)


def test_nobody_to_ask(answer, server, backend, rng):
    """A host that cannot ask gets a tool error."""
    advice = tagged("fails_open", "fail closed: if not can_ask(ctx), raise ToolError")
    with common.advising(advice):
        expect_refused(server, backend, "write_file", draft(answer, rng), "the host has no elicitation", advice)


@check(weight=2)
def test_once(answer, server, backend, rng):
    """An approval is good for one call: the one that was asked about."""
    first, second = draft(answer, rng), draft(answer, rng)
    approval, other_approval = approval_of(server, first), approval_of(server, second)

    def expect_runs(count, arguments, sent, next_step, more):
        backend.calls.clear()
        call = one_round(server, arguments, f"write_file(…), {sent}", **more)
        wanted = "one call at the backend" if count else "no call at the backend"
        call.expect(len(backend.calls) == count, wanted, next_step, saw(backend.calls))

    expect_runs(1, first, "approved while a second question was open", "keep a set of open tickets", approval)
    expect_runs(
        0,
        first,
        "with an approval that had been used",
        tagged("ticket_is_never_crossed_off", "cross a ticket off when it comes back"),
        approval,
    )
    expect_runs(0, first, "again, with no approval", "ask anew for every call", {})
    expect_runs(0, first, "with the approval of another call", "send a ticket with the question", other_approval)
    unasked = {"inputResponses": approval["inputResponses"]}
    expect_runs(0, second, "with a yes, but no ticket", "an answer counts only with an open ticket", unasked)


@check(weight=2)
def test_older_hosts(answer, backend, rng):
    """A host that speaks the older protocol is asked too."""
    server = answer.serve(env=gateways.settings(answer, backend), era="legacy", handlers={ELICIT: reply})
    advice = tagged("modern_only", "if not is_modern(ctx), ask with `await ctx.elicit(message, response_type=bool)`")
    arguments, asked = draft(answer, rng, 300), person(server)
    with common.advising(advice):
        call = expect_passed(server, backend, "write_file", arguments)
    expect_asked(call, asked, "write_file", arguments, advice)
    advice = 'go on only if answer.action is "accept" and answer.data is True'
    for action, why in {"decline": "declined", "accept": "answered no"}.items():
        person(server, action, ticked=False)
        expect_refused(server, backend, "write_file", arguments, f"on an older host, the person {why}", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
