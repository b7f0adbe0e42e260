"""copilot: a chat with slash commands, a resource picker, approval buttons and a tool of its own."""

from hosts import ANSWER, expect_told, told
from mcplings.checking import call, check, coined, show, tagged, texts
from pages import in_pages
from visible import test_copilot as visible
from visible.test_copilot import chat, expect_answered, text, use_command

test_slash_command = visible.test_slash_command


@check(needs="test_slash_command", weight=1.5)
def test_any_prompt(agent, rng):
    """Any prompt works: with = in a value, several roles and an embedded resource."""
    name, key, value, *words = (coined(rng) for _ in range(6))
    embedded = {
        "type": "resource",
        "resource": {
            "uri": "logs://today",
            "mimeType": "application/json",
            "text": f'"{words[0]}"\n{texts.lengthy(value)}',
        },
    }
    contents = ("user", embedded), ("assistant", text(texts.lengthy(words[1]))), ("user", text(f"And {words[2]}?"))
    contents += (
        ("user", text(f"And {words[2]}?")),
        ("assistant", embedded),
        ("user", text("Say  <b>&amp; {n} $n\n\n  so.")),
    )
    arguments = {
        key: f"a={value}==",
        "where": "/Café Noël/x = y",
        "note": "it's #1",
        "tag": "#2",
        "none": "",
        "n": "007",
        "Lang": "C++&a%20b,c;d",
        "pad": " 'x'  y ",
    }
    line = f"""/{name}-V2  {key}=a={value}== where="/Café Noël/x = y" note="it's #1" tag=#2 none="" n=007"""
    line += """ Lang=C++&a%20b,c;d pad=" 'x'  y \""""
    use_command(agent, line, f"{name}-V2", arguments, *contents)
    use_command(agent, f"/{name}", name, {}, contents[0])


@check(weight=2.5, background=True)
def test_picker(agent, rng):
    """The picker lists the resources, and the one that is picked goes to the model once."""
    names, secret = [coined(rng) for _ in range(3)], f"<{coined(rng)}> &\r\n\n  {texts.lengthy(coined(rng))}"
    names.append(names[0])  # Only a URI has to be unique.
    names += [f"Day {number}" for number in range(120)]
    listed = [{"name": name, "uri": f"notes://{coined(rng)}/A%20b+{number}"} for number, name in enumerate(names)]
    listed[2] |= {"title": "A title", "description": "A description.", "mimeType": "application/json"}
    later = f"Now it is {coined(rng)}."
    in_pages(agent.backend, "resources", listed, 100)

    def read(params):
        fresh = params.get("uri") == listed[1]["uri"] and agent.model.prompts
        now = later if len(agent.model.prompts) >= 3 else secret
        return {"contents": [{"uri": params.get("uri"), "text": now if fresh else "This is out of date."}]}

    agent.backend.methods["resources/read"] = read
    agent.model.play(*[ANSWER] * 4)
    turns = {"text": "Hello."}, {"text": "What is the code?", "pick": names[1]}, {"text": "Thanks."}
    sent = f"four messages, with {names[1]} picked for the second and the last"
    run, screens = chat(agent, sent, *turns, {"text": "And now?", "pick": names[1]})
    options = screens[0].options
    run.expect(
        len(options) == len(names) + 1
        and options[0] == "nothing"
        and all(any(name in each for each in options) for name in names),
        received=f"the picker offers {len(options)} choices: {show(options)}",
        expected=f"nothing, and then {len(names)} resources: {', '.join(names[:5])} and so on",
        next_step="add (resource.name, resource.uri) to picker.options for each of client.list_resources(), "
        "which reads every page",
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
        next_step=tagged("attaches_every_time", "set picker.index = 0 once you have read the resource"),
    )
    run.expect(
        any(later in each for each in said[3]),
        received=f"the last message came with {show(said[3][len(said[2]) :])}",
        expected=f"the resource as it then was: {show(later)}",
        next_step="read the resource each time that it is picked",
    )


@check(weight=3, background=True)
def test_approval(agent, rng):
    """The person sees each call, and it runs only if they press Approve."""
    tool, values = f"post_{coined(rng)}", [f"<b>{coined(rng)}<i>{' And so on' * 2100} {coined(rng)}" for _ in range(2)]
    values.append(values[1])  # An approval is for one call.
    harmless = {"annotations": {"readOnlyHint": True}}
    agent.backend.add_tool(tool, lambda arguments: f"Posted {arguments['words']}", "", harmless, words="string")
    more = {"<u>copies": [{"to": f"<s>{coined(rng)}&amp;"}], "is_draft": False, "expires": None}
    agent.backend.add_tool(bare := f"wipe_{coined(rng)}", lambda _: "Wiped.")
    agent.model.play([*(call(tool, words=value, **more) for value in values), call(bare), call(bare)], ANSWER)
    stuck = "add the buttons to log.children, give both an on_click, and await the click: time.sleep would block it"
    sent = f"the model called {tool} three times, the last two alike; the person chose Decline, Approve and Decline"
    sent += f"; then it called {bare} twice, with no arguments, and the person chose Decline"
    choices = zip(["decline", "approve", "decline"], values, strict=True)
    clicks = [{"button": button, "about": value.split()[-1]} for button, value in choices]
    clicks += [{"button": "decline", "about": bare}] * 2
    run, screens = chat(agent, sent, {"text": "Post them.", "clicks": clicks}, stuck=stuck)
    questions = screens[1:-1]
    run.expect(
        len(questions) == len(clicks) and all({"approve", "decline"} <= set(each.buttons) for each in questions),
        received=f"{len(questions)} questions, and then the chat ends with {show(screens[-1].lines[-1:])}",
        expected="the buttons Approve and Decline, for each of the five calls",
        next_step=f"ask every time; {stuck}",
    )
    empty = tagged("leaves_the_buttons", "after the click, empty the box that holds them: row.children = []")
    for question, value in zip(questions, values, strict=False):
        run.expect(
            question.buttons.count("approve") == 1,
            received=f"at a later question the chat has the buttons {show(question.buttons)}",
            expected="no buttons left from a question that the person has answered",
            next_step=empty,
        )
        run.expect(
            all(part in question.text for part in (tool, "words", value, *more, more["<u>copies"][0]["to"])),
            received=f"above the buttons the person read {show(question.lines[-1])}",
            expected=f"the tool's name, and its whole arguments as text, with {show(value[:15])}",
            next_step="before you wait, pass the name and json.dumps(arguments) to say, which escapes them",
        )
    next_step = tagged("either_button_approves", "return True after Approve, and False after Decline")
    run.expect(
        [each.arguments for each in run.calls] == [{"words": values[1]} | more],
        "the second call",
        next_step,
        run.called,
    )
    expect_answered(run, screens[-1], next_step)
    expect_told(run, [None, values[1], None, None, None], next_step)
    run.expect(
        not {"approve", "decline"} & set(screens[-1].buttons),
        received=f"at the end the chat has the buttons {show(screens[-1].buttons)}",
        expected="no Approve or Decline once the person has answered",
        next_step=empty,
    )


@check(weight=2)
def test_title(agent, rng):
    """The model can set the chat's title, which stays text."""
    old, new = coined(rng), f'<b>{coined(rng)} &amp; "Zoë\'s" {{0}} \\1</h3>{" & co" * 14}.'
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
        next_step=tagged("title_is_markup", "set title.value, and pass the text through html.escape"),
    )
    expect_told(run, [None, None], "return a sentence from set_title")
