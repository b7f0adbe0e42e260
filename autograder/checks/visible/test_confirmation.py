"""confirmation: the checks that students get."""

import gateways
from approvals import person
from gateways import expect_passed
from mcplings.checking import as_object, check, common, properties, show, tagged

ASK = "for a risky tool with no ticket yet, return question(message, ticket) in place of calling the backend"
SHOWN = 60

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def brief(text):
    return show(text) if len(text) <= SHOWN else f"{show(text[:SHOWN] + '…')} ({len(text)} characters)"


def expect_asked(call, asked, tool, arguments, next_step=ASK):
    call.expect(len(asked) == 1, "one question for the person", next_step, f"{len(asked)} questions")
    message = str(asked[0]["params"].get("message"))
    for part in (tool, *arguments.values()):
        call.expect(
            part in message or show(part)[1:-1] in message or repr(part) in message,
            received=f"the question {brief(message)}, which does not hold all of {brief(part)}",
            expected=tagged("shows_only_the_start", "a question that shows the tool's name and every argument in full"),
            next_step="a person can approve only what they see: put the name and json.dumps(arguments) in the message",
        )
    form = as_object(asked[0]["params"].get("requestedSchema"))
    fields = properties(form)
    call.expect(
        [as_object(field).get("type") for field in fields.values()] == ["boolean"]
        and form.get("required") in (None, [], list(fields)),
        received=f"the form {show(form)}",
        expected=tagged("asks_for_text", "a form with one yes-or-no field"),
        next_step="send FORM as it is, and ask an older host with response_type=bool",
    )


@check(gate=True, weight=2, visible=True)
def test_approved(server, backend):
    """A risky call is shown to the person, and runs when they approve."""
    for tool, arguments in {
        "delete_file": {"file_path": "old.txt"},
        "write_file": {"file_path": "notes.txt", "content": "Buy milk"},
    }.items():
        asked = person(server)
        expect_asked(expect_passed(server, backend, tool, arguments), asked, tool, arguments)
