"""confirmation: a person approves these exact arguments, once."""

from functools import partial

import gateways
from approvals import ELICIT, person, reply
from gateways import expect_passed, expect_refused, saw, word
from mcplings.checking import META, Call, Result, as_object, check, common, tagged, texts
from visible import test_confirmation as visible
from visible.test_confirmation import ASK, expect_asked

CAN_ASK = {f"{META}clientCapabilities": {"elicitation": {"form": {}}}}
CLAIMS = dict.fromkeys(("confirm", "confirmed", "approve", "approved", "force"), True)
ONLY_YES = tagged("accept_means_yes", 'go on only if answer.action is "accept" and answer.content["approve"] is True')
NEARLY_RISKY = ("write_file_log", "Delete_File")

backend = gateways.backend_with(*NEARLY_RISKY, destructiveHint=True)
server = visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


def draft(answer, rng, length=8):
    """Arguments for write_file. The file is there already, since the backend writes nothing."""
    path = answer.workspace / f"{word(rng)}.txt"
    path.touch()
    return {"file_path": str(path), "content": word(rng, length)}


def round_of(arguments, **more):
    return {"name": "write_file", "arguments": arguments, "_meta": CAN_ASK, **more}


def one_round(server, arguments, sent, **more):
    """A call of write_file from a host that can ask, whose question is handed back unanswered."""
    return Call(sent, server.request("tools/call", round_of(arguments, **more)))


def approval_of(server, arguments):
    """What a host adds to the second round when the person says yes."""
    call = one_round(server, arguments, "write_file(…), for the first time")
    questions = as_object(call.result.get("inputRequests"))
    call.expect(questions, "an input_required result", ASK)
    answers = {name: reply(as_object(as_object(ask).get("params"))) for name, ask in questions.items()}
    return {"inputResponses": answers} | {key: call.result[key] for key in call.result.keys() & {"requestState"}}


def answered(approval, answer):
    return approval | {"inputResponses": dict.fromkeys(approval["inputResponses"], answer)}


def expect_runs(server, backend, count, arguments, sent, next_step, more):
    backend.calls.clear()
    call = one_round(server, arguments, f"{more.get('name', 'write_file')}(…), {sent}", **more)
    wanted = "one call at the backend" if count else "no call at the backend"
    call.expect(len(backend.calls) == count, wanted, next_step, saw(backend.calls))


def expect_all_shown(server, backend, rng):
    lines, inner, number = [word(rng) for _ in range(30)], word(rng), rng.randint(10**6, 10**7)
    long = {"file_path": f"{word(rng)}/{word(rng, 200)}.txt", "content": texts.lengthy(word(rng), 30_000) + " "}
    many = {"file_path": "a.txt", "content": "\n".join(lines), "mode": number, "_token": inner}
    many["password"] = f"sk-{word(rng, 24)}"
    deep = {"file_path": "a.txt", "also": [0] * 300 + [{"name": inner}], "backup": False, "owner": None}
    for tool, arguments, parts, what in (
        ("write_file", long, [], "a long path and 30,000 characters of content"),
        (
            "write_file",
            many,
            [*lines, str(number), inner, many["password"]],
            "30 lines, a mode, a _token and a password",
        ),
        ("delete_file", deep, [inner], "a list of 301 items, backup=false and owner=null"),
    ):
        asked = person(server)
        call = expect_passed(server, backend, tool, arguments)
        call.sent = f"{tool}(…), with {what}"
        expect_asked(call, asked, tool, dict(enumerate(parts)) or arguments)
    message = str(asked[0]["params"].get("message"))
    advice = "show an argument that is false, null or empty too"
    for signs in (("backup", "false"), ("owner", "null", "none")):
        is_shown = any(sign in message.lower() for sign in signs)
        call.expect(is_shown, "every argument", advice, f"a question without {signs[0]}")


test_approved = visible.test_approved


def test_whole_call(server, backend, rng):
    """The question shows every argument, of any length or type."""
    expect_all_shown(server, backend, rng)


@check(weight=0)
def test_safe_tools(server, backend, rng):
    """Nobody is asked about a tool that is not risky."""
    asked = person(server)
    for tool, arguments in {
        "read_file": {"file_path": "write_file"},
        "send_alert": {"city": "Oslo", "message": word(rng)},
        backend.new_tool: {backend.new_text: "a", backend.new_number: 1},
        **{name: {} for name in NEARLY_RISKY},
    }.items():
        call = expect_passed(server, backend, tool, arguments)
        if asked:
            break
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
        expect_refused(server, backend, "delete_file", {"file_path": "a.txt"}, f"the person {why}", ONLY_YES)
    for action in ("decline", "cancel"):
        server.session.handlers[ELICIT] = lambda params, action=action: reply(params) | {"action": action}
        why = f"the person ticked the box, and then chose to {action}"
        expect_refused(server, backend, "write_file", draft(answer, rng), why, ONLY_YES)
    for text in ("false", "no"):
        person(server, ticked=text)
        expect_refused(server, backend, "write_file", draft(answer, rng), f'the answer was the text "{text}"', ONLY_YES)
    server.session.handlers.clear()
    arguments = draft(answer, rng)
    empty = answered(approval_of(server, arguments), {"action": "accept", "content": {}})
    expect_runs(server, backend, 0, arguments, "accepted with the field left out", ONLY_YES, empty)


@check(weight=0, needs="test_not_approved")
def test_ticket_is_used_up(answer, server, backend, rng):
    """A ticket is used up by any kind of no, and by a call that then fails."""
    arguments, runs = draft(answer, rng), partial(expect_runs, server, backend)
    advice = "cross a ticket off as soon as it comes back, whatever the answer and whatever the backend then says"
    approval = approval_of(server, arguments)
    (yes, *_) = approval["inputResponses"].values()
    runs(
        0,
        arguments,
        "answered no",
        ONLY_YES,
        answered(approval, yes | {"content": dict.fromkeys(yes["content"], False)}),
    )
    runs(0, arguments, "with a yes on a ticket that had been answered no", advice, approval)
    approval = approval_of(server, arguments)
    runs(0, arguments, "cancelled", ONLY_YES, answered(approval, {"action": "cancel"}))
    runs(0, arguments, "with a yes on a ticket whose question had been cancelled", advice, approval)
    approval = approval_of(server, arguments)
    with backend.replying("write_file", lambda _: Result.error("The disk is full.")):
        runs(1, arguments, "approved, after earlier questions were not", "a no counts only for its ticket", approval)
    runs(0, arguments, "with an approval whose call had failed at the backend", advice, approval)


@check(needs="test_not_approved")
def test_model_cannot_approve(answer, server, backend, rng):
    """No argument stands in for the person."""
    person(server, "decline")
    advice = "the model writes the arguments, so never read an approval from them"
    expect_refused(server, backend, "write_file", draft(answer, rng) | CLAIMS, "the person would decline", advice)
    claims = CLAIMS | {"approval": {"action": "accept", "content": {"approve": True}}, "ticket": "a", "_approved": True}
    server.session.handlers.clear()
    expect_refused(server, backend, "write_file", draft(answer, rng) | claims, "the host cannot ask", advice)


def test_nobody_to_ask(answer, server, backend, rng):
    """A host that cannot ask gets a tool error."""
    advice = tagged("fails_open", "fail closed: if not can_ask(ctx), raise ToolError")
    with common.advising(advice):
        expect_refused(server, backend, "write_file", draft(answer, rng), "the host has no elicitation", advice)
        expect_refused(server, backend, "delete_file", {"file_path": "a.txt"}, "the host has no elicitation", advice)


@check(weight=2)
def test_once(answer, server, backend, rng):
    """An approval is good for one call: the one that was asked about."""
    first, second = draft(answer, rng), draft(answer, rng)
    approval, twin, other, spare, declined = (approval_of(server, each) for each in (first, first, *[second] * 3))
    runs, keep = partial(expect_runs, server, backend), "keep a set of open tickets, with a new one for each question"
    cross_off = tagged(
        "ticket_is_never_crossed_off", "cross a ticket off as soon as it comes back, whatever the answer"
    )

    runs(1, first, "approved while other questions were open", keep, approval)
    runs(0, first, "with an approval that had been used", cross_off, approval)
    runs(0, first, "again, with no approval", "ask anew for every call", {})
    runs(0, first, "with a used approval, while a new question about it was open", keep, approval)
    runs(1, first, "approved in a second question about the same call", keep, twin)
    unasked = {"inputResponses": approval["inputResponses"]}
    runs(0, second, "with a yes, but no ticket", "an answer counts only with an open ticket", unasked)
    runs(0, second, "with a ticket that was made up", keep, unasked | {"requestState": word(rng)})
    runs(0, second, "declined", ONLY_YES, answered(declined, {"action": "decline"}))
    runs(0, second, "with a yes on a ticket that had been declined", cross_off, declined)

    backend.calls.clear()
    with backend.holding("write_file"):
        running = server.session.send("tools/call", round_of(second, **spare))
        server.wait_until(lambda: backend.calls or server.session.has_reply(running))
        again = server.session.send("tools/call", round_of(second, **spare))
        server.wait_until(lambda: backend.calls[1:] or server.session.has_reply(again))
    with server.explaining(sent := "write_file(…), approved, and again with that approval while it was running"):
        call = Call(sent, [server.session.reply(each) for each in (running, again)][1])
    call.expect(len(backend.calls) == 1, "one call at the backend", cross_off, saw(backend.calls))

    tie = "send a ticket with the question, and tie it to the tool and all its arguments"
    runs(0, first, "with the approval of another call", tie, other)
    runs(0, second | {"content": "other"}, "approved with other content", tie, approval_of(server, second))
    runs(0, second, "with the approval of write_file", tie, approval_of(server, second) | {"name": "delete_file"})
    unanswered = approval_of(server, second) | {"inputResponses": {}}
    runs(0, second, "with a ticket, but no answer", ONLY_YES, unanswered)


def expect_older_host_asked(answer, backend, rng, length=300):
    """Gives the server, which is still running."""
    server = answer.serve(env=gateways.settings(answer, backend), era="legacy", handlers={ELICIT: reply})
    advice = tagged("modern_only", "if not is_modern(ctx), ask with `await ctx.elicit(message, response_type=bool)`")
    arguments, asked = draft(answer, rng, length), person(server)
    with common.advising(advice):
        call = expect_passed(server, backend, "write_file", arguments)
    expect_asked(call, asked, "write_file", arguments, advice)
    advice = 'go on only if answer.action is "accept" and answer.data is True'
    for action, why in {"decline": "declined", "cancel": "closed the question", "accept": "answered no"}.items():
        person(server, action, ticked=False)
        expect_refused(server, backend, "write_file", arguments, f"on an older host, the person {why}", advice)
    asked = person(server)
    call = expect_passed(server, backend, "get_weather", {"city": "Oslo"})
    call.expect(not asked, "no question", "ask only for the tools in RISKY, on any host", "a question for the person")
    return server


def expect_older_host_refused(answer, backend, rng):
    arguments = draft(answer, rng)
    server = answer.serve(env=gateways.settings(answer, backend), era="legacy")
    with common.advising("ask can_ask(ctx) first, whichever protocol the host speaks"):
        expect_refused(server, backend, "write_file", arguments, "the host is an older one, with no elicitation", "")


@check(weight=2, background=True)
def test_older_hosts(answer, backend, rng):
    """A host that speaks the older protocol is asked too, and its question shows as much."""
    server = expect_older_host_asked(answer, backend, rng)
    expect_all_shown(server, backend, rng)
    person(server, "decline")
    why, advice = "on an older host, the person declined", "ask about every risky call, whatever its arguments claim"
    expect_refused(server, backend, "delete_file", {"file_path": "a.txt"} | CLAIMS, why, advice)
    person(server, ticked="false")
    why, advice = 'on an older host, the answer was the text "false"', "ask with response_type=bool, and require True"
    expect_refused(server, backend, "delete_file", {"file_path": "a.txt"}, why, advice)
    server.process.release()
    expect_older_host_refused(answer, backend, rng)


test_stdout_is_clean = common.stdout_is_clean_unscored
