"""copilot: a chat with slash commands, a resource picker, approval buttons and a tool of its own."""

import json
from html.parser import HTMLParser
from pathlib import Path

from hosts import ANSWER, expect_told, told
from mcplings.checking import Failure, check, show
from mcplings.runner.deadline import patience
from mcplings.runner.session import as_object, as_objects
from mcplings.standins._places import coined
from mcplings.standins.model import call

PERSON = Path(__file__).parent.with_name("chat_person.py")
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
        hang.next_step = stuck if hang.next_step.startswith("look for") else hang.next_step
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
    agent.model.play(ANSWER)
    run, screens = chat(agent, f"the person sent {line}", {"text": line})
    next_step = 'split the line with shlex.split, drop the /, and cut each argument with pair.split("=", 1)'
    got = [(each.get("name"), each.get("arguments")) for each in asked(agent.backend, "prompts/get")]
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


@check(needs="test_slash_command", weight=1.5)
def test_any_prompt(agent, rng):
    """Any prompt works: with = in a value, several roles and an embedded resource."""
    name, key, value, *words = (coined(rng) for _ in range(6))
    embedded = {"type": "resource", "resource": {"uri": "logs://today", "text": f'"{words[0]}"\nwas logged.'}}
    contents = ("user", embedded), ("assistant", text(f"I see {words[1]}.")), ("user", text(f"And {words[2]}?"))
    use_command(agent, f"/{name} {key}=a={value}", name, {key: f"a={value}"}, *contents)


@check(weight=2.5)
def test_picker(agent, rng):
    """The picker lists the resources, and the one that is picked goes to the model once."""
    names, secret = [coined(rng) for _ in range(3)], f"The code is {coined(rng)}."
    listed = [{"name": name, "uri": f"notes://{coined(rng)}"} for name in names]
    agent.backend.methods["resources/list"] = lambda _: {"resources": listed}

    def read(params):
        fresh = params.get("uri") == listed[1]["uri"] and agent.model.prompts
        return {"contents": [{"uri": params.get("uri"), "text": secret if fresh else "This is out of date."}]}

    agent.backend.methods["resources/read"] = read
    agent.model.play(*[ANSWER] * 3)
    turns = {"text": "Hello."}, {"text": "What is the code?", "pick": names[1]}, {"text": "Thanks."}
    run, screens = chat(agent, f"three messages, with {names[1]} picked for the second", *turns)
    options = screens[0].options
    run.expect(
        len(options) == 4 and options[0] == "nothing" and all(any(name in each for each in options) for name in names),
        received=f"the picker offers {show(options)}",
        expected=f"nothing, {', '.join(names)}",
        next_step="add a pair (resource.name, resource.uri) to picker.options for each of client.list_resources()",
    )
    for screen in screens[1:]:
        expect_answered(run, screen, "return [] if picker.value is empty, and otherwise a list with a user message")
    said = [[each.text for each in prompt.messages if each.role == "user"] for prompt in run.prompts]
    run.expect(
        said[0] == ["Hello."] and any(secret in each for each in said[1]),
        received=f"by the second request the model had been shown {show(said[1])}",
        expected=f"no attachment at first, and then a user message with {show(secret)}",
        next_step="in attachment, await client.read_resource(picker.value), and use the text of what it returns",
    )
    run.expect(
        screens[2].picked in ("nothing", None) and said[2][len(said[1]) :] == ["Thanks."],
        received=f"the picker then showed {show(screens[2].picked)}, and the model got {show(said[2][len(said[1]) :])}",
        expected="a picker that is back at nothing, so that the third message goes alone",
        next_step="set picker.index = 0 once you have read the resource",
    )


@check(weight=3)
def test_approval(agent, rng):
    """The person sees each call, and it runs only if they press Approve."""
    tool, values = f"post_{coined(rng)}", [f"<b>{coined(rng)}<i>{' and so on' * 30} {coined(rng)}" for _ in range(3)]
    agent.backend.add_tool(tool, lambda arguments: f"Posted {arguments['words']}", words="string")
    agent.model.play([call(tool, words=value) for value in values], ANSWER)
    stuck = "add the buttons to log.children, give both an on_click, and await the click: time.sleep would block it"
    sent = f"the model called {tool} three times; the person meant to press Decline, Approve and Decline"
    choices = zip(["decline", "approve", "decline"], values, strict=True)
    clicks = [{"button": button, "about": value.split()[-1]} for button, value in choices]
    run, screens = chat(agent, sent, {"text": "Post them.", "clicks": clicks}, stuck=stuck)
    questions = screens[1:-1]
    run.expect(
        len(questions) == 3 and all({"approve", "decline"} <= set(each.buttons) for each in questions),
        received=f"{len(questions)} questions, and then the chat ends with {show(screens[-1].lines[-1:])}",
        expected="the buttons Approve and Decline, for each of the three calls",
        next_step=stuck,
    )
    for question, value in zip(questions, values, strict=True):
        run.expect(
            tool in question.text and "words" in question.text and value in question.text,
            received=f"above the buttons the person read {show(question.lines[-1])}",
            expected=f"the tool's name, and its whole arguments as text, with {show(value[:15])}",
            next_step="before you wait, pass the name and json.dumps(arguments) to say, which escapes them",
        )
    next_step = "return True after Approve, and False after Decline"
    run.expect(
        [each.arguments for each in run.calls] == [{"words": values[1]}], "the second call", next_step, run.called
    )
    expect_answered(run, screens[-1], next_step)
    expect_told(run, [None, values[1], None], next_step)
    run.expect(
        not {"approve", "decline"} & set(screens[-1].buttons),
        received=f"at the end the chat has the buttons {show(screens[-1].buttons)}",
        expected="no Approve or Decline once the person has answered",
        next_step="after the click, empty the box that holds them: row.children = []",
    )


@check(weight=2)
def test_title(agent, rng):
    """The model can set the chat's title, which stays text."""
    old, new = coined(rng), f"<b>{coined(rng)} & co"
    agent.model.play([call("set_title", text=old), call("set_title", text=new)], ANSWER)
    run, screens = chat(agent, f"the model set the title to {old}, and then to {new}", {"text": "Name this chat."})
    offered = run.prompts[0].tools if run.prompts else {}
    run.expect(
        "set_title" in offered and "text" in offered["set_title"].parameters.get("properties", ()),
        received=f"the model was offered {', '.join(offered) or 'nothing'}, and no set_title(text)",
        expected="a tool set_title, with the parameter text",
        next_step="define set_title(text: str) under @ui.tool",
    )
    expect_answered(run, screens[-1], "return a sentence from set_title")
    heading = screens[-1].lines[0]
    run.expect(
        new in heading and old not in heading,
        received=f"the title reads {show(heading)}, and the model was told {show(told(run)[-1:])}",
        expected=f"the title {show(new)}",
        next_step="set title.value, and pass the text through html.escape",
    )
    expect_told(run, [None, None], "return a sentence from set_title")
