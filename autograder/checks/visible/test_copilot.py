"""copilot: the checks that students get."""

import json
from html.parser import HTMLParser
from pathlib import Path

from hosts import ANSWER
from mcplings.checking import Failure, as_object, as_objects, check, patience, show, tagged

PERSON = Path(__file__).with_name("chat_person.py")
STUCK_SECONDS = 6


class Screen(HTMLParser):
    """What the person could see at one moment."""

    def __init__(self, seen):
        super().__init__()
        self.buttons, self.options, self.picked = seen["buttons"], seen["options"], seen["picked"]
        self.lines = []
        for is_markup, value in seen["texts"]:
            self.lines.append("" if is_markup else str(value))
            if is_markup:
                self.feed(value)
                self.close()
                self.reset()
        self.text = "\n".join(self.lines)

    def handle_data(self, data):
        self.lines[-1] += data


def chat(agent, sent, *turns, stuck="await whatever takes time, so that the turn can end"):
    """The run, and the screen at the start, at each question and after each turn."""
    agent.backend.methods.setdefault("resources/list", lambda _: {"resources": []})
    files = {"person.py": PERSON.read_text(encoding="utf-8")}
    try:
        run = agent.ask(stdin=json.dumps(turns), files=files, idle_seconds=STUCK_SECONDS * patience())
    except Failure as hang:
        hang.sent = sent
        hang.advise(stuck)
        raise
    run.sent = sent
    try:
        screens = [Screen(each) for each in as_objects(run.expect_object("screens")["screens"])]
    except (LookupError, TypeError, ValueError, AssertionError):
        screens = []
    run.expect(len(screens) > 1, "the chat, as person.py saw it", "leave the last lines as they were")
    return run, screens


def expect_answered(run, screen, next_step):
    """The given code shows an exception in the chat, so its last line is the best clue."""
    last = "".join(screen.lines[-1:])
    run.expect(
        ANSWER in last, "a turn that ends with the model's answer", next_step, f"the chat ends with {show(last)}"
    )


def asked(backend, method):
    return [as_object(message.get("params")) for message in backend.messages if message.get("method") == method]


def use_command(agent, line, name, arguments, *contents):
    """`contents` are the prompt's messages, each a role and a block. Gives what the model was then shown."""
    listed = {"name": name, "arguments": [{"name": each} for each in arguments]}
    agent.backend.methods["prompts/list"] = lambda _: {"prompts": [listed]}
    messages = [{"role": role, "content": block} for role, block in contents]
    agent.backend.methods["prompts/get"] = lambda _: {"messages": messages}
    agent.backend.messages.clear()
    agent.model.play(ANSWER)
    run, screens = chat(agent, f"the person sent {line}", {"text": line})
    next_step = tagged(
        "splits_at_every_space",
        'split the line with shlex.split, drop the /, and cut each argument with pair.split("=", 1)',
    )
    got = [(each.get("name"), each.get("arguments") or {}) for each in asked(agent.backend, "prompts/get")]
    run.expect(
        got == [(name, arguments)],
        received=f"the server was asked for {show(got)}"
        if got
        else f"the chat ends with {show(screens[-1].lines[-1:])}",
        expected=f"one prompts/get, for {name} with {show(arguments)}",
        next_step=next_step,
    )
    next_step = "return a dict for each message, with its role, and .content.text or .content.resource.text"
    expect_answered(run, screens[-1], next_step)
    shown = [(each.role, each.text) for each in run.prompts[0].messages if each.role in ("user", "assistant")]
    wanted = [(role, block.get("resource", block)["text"]) for role, block in contents]
    run.expect(
        len(shown) == len(wanted)
        and all(role == to and text in whole for (role, text), (to, whole) in zip(wanted, shown, strict=True)),
        received=f"the model was shown {show(shown)}",
        expected=f"the prompt's messages: {show(wanted)}",
        next_step=next_step,
    )


def text(words):
    return {"type": "text", "text": words}


@check(visible=True)
def test_slash_command(agent):
    """/pack city="New York" days=3 sends the model the server's prompt."""
    line, arguments = '/pack city="New York" days=3', {"city": "New York", "days": "3"}
    use_command(agent, line, "pack", arguments, ("user", text("What should I pack for 3 days in New York?")))
