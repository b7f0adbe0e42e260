"""prompts: the checks that students get."""

import pytest
from contents import get_prompt, listed
from mcplings.checking import Failure, as_object, as_objects, check, common, show, tagged

NAME = "analyze-project"
CODE = "print(1 / 0)\n"
EMBED = tagged(
    "pastes_the_text",
    "wrap it as the lesson's `attached` does: Message(T.EmbeddedResource(resource=T.TextResourceContents(…)))",
)


@pytest.fixture(autouse=True)
def write(answer):
    def write(name, text):
        path = answer.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    write("app.py", CODE)
    write("app.log", "started\nZeroDivisionError\n")
    return write


def find(server):
    return listed(
        server,
        "prompts/list",
        "prompts",
        "name",
        NAME,
        tagged("pythons_name", f'put @mcp.prompt(name="{NAME}") above a function'),
    )


def expect_parts(got, next_step="read the error: it says what went wrong"):
    """Gives the request's text, the log's resource and the file's."""
    got.expect_result(next_step)
    messages = as_objects(got.result.get("messages"))
    blocks = [as_object(message.get("content")) for message in messages]
    kinds = [block.get("type") for block in blocks]
    wanted = ["text", "resource", "resource"]
    got.expect(kinds == wanted, f"three messages, with the content {show(wanted)}", EMBED, f"the content {show(kinds)}")
    roles = [message.get("role") for message in messages]
    got.expect(roles == ["user"] * 3, "the role user for all", "leave role= out", f"the roles {show(roles)}")
    return str(blocks[0].get("text") or ""), as_object(blocks[1].get("resource")), as_object(blocks[2].get("resource"))


def expect_text(got, what, resource, text, next_step):
    held = resource.get("text")
    right = isinstance(held, str) and held.rstrip("\n") == text.rstrip("\n")
    got.expect(right, f"as {what}, {show(text)}", next_step, f"as {what}, {show(held)}")


test_starts = common.starts


@check(gate=True, weight=0, visible=True)
def test_listed(server):
    """The prompt is listed, with a required path and an optional lines."""
    arguments = {str(each.get("name")): each for each in as_objects(find(server).get("arguments"))}
    required = [name for name, each in arguments.items() if each.get("required")]
    if required != ["path"] or "lines" not in arguments:
        raise Failure(
            sent="prompts/list",
            received=f"the arguments ({', '.join(arguments)}), of which these are required: ({', '.join(required)})",
            expected="path, which is required, and lines, which is not",
            next_step="name the function's parameters as the task does, and give lines its default",
        )


@check(gate=True, weight=0, visible=True)
def test_three_messages(server):
    """It gives a request, the log and the file."""
    got = get_prompt(server, NAME, path="app.py")
    _, log, file = expect_parts(got)
    expect_text(got, "the log", log, "started\nZeroDivisionError", 'embed app.log first, joining its lines with "\\n"')
    expect_text(got, "the file", file, CODE, "embed the text of ROOT / path last")
