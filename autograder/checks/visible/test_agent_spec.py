"""agent_spec: the checks that students get."""

import json

from mcplings.checking import call, check, show, tagged
from teams import brief, expect_shown

FLAG = " [UNSOURCED]"
LISTS = ("deliverables", "workflow", "guardrails")
SPEC = {
    "identity": "You are a forecaster.",
    "deliverables": ["One claim a line."],
    "workflow": ["Look up the weather.", "Write it down."],
    "guardrails": ["Never guess a number."],
}


def ask(agent, spec, question):
    text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in spec.items())
    run = agent.ask(question, files={"spec.toml": text})
    run.expect_asked(question)
    return run


def expect_spec(run, spec):
    first = run.prompts[0]
    expect_shown(run, first, spec["identity"], "the identity", 'begin the prompt with spec["identity"]')
    for part in LISTS:
        rest = first.text.lower()
        run.expect(part in rest, f"the word {part}", "add each list's name", f"the prompt {brief(first.text)}")
        rest = rest.partition(part)[2]
        for number, item in enumerate(spec[part], 1):
            received = f"after {f'item {number - 1}' if number > 1 else 'that name'}, the prompt has {brief(rest, 120)}"
            _, found, rest = rest.partition(item.lower())
            run.expect(
                found,
                received=received,
                expected=f"item {number} of {part}, whole and in its place: {brief(item, 120)}",
                next_step="for each of the three lists, add its name and then each of its items, even one that repeats",
            )
    shown = first.text.lower()
    for part in LISTS:
        for item in spec[part]:
            run.expect(item in first.text, f"the item {brief(item)}", "add each item as it is", "other capitals")
            if sum(item in spec[each] for each in LISTS) > 1:
                continue
            above = shown[: shown.find(item.lower())]
            run.expect(
                max(LISTS, key=above.rfind) == part,
                received=f"that item under the name {max(LISTS, key=above.rfind)}",
                expected=f"{brief(item)} under the name {part}",
                next_step="add a list's name and all its items, before you begin the next list",
            )


def expect_lines(run, lines):
    """Each of `lines` is what the model said, whether it needs the flag, and the advice."""
    run.expect_success()
    printed = run.stdout.splitlines()
    for line, flagged, next_step in lines:
        wanted = line + FLAG * flagged
        received = next((f"the line {show(each)}" for each in printed if line.strip() in each), "no such line")
        run.expect(wanted in printed, f"the line {show(wanted)}", next_step, received)
    whole = "\n".join(line + FLAG * flagged for line, flagged, _ in lines)
    kept = "keep every line in its place, even one that is empty or repeats another"
    run.expect(
        whole in "\n".join(printed),
        f"{len(lines)} lines: {brief(whole)}",
        kept,
        f"{len(printed)} lines: {brief(run.stdout)}",
    )


@check(gate=True, visible=True)
def test_mumbai(agent):
    """Mumbai's temperature has a source, and tomorrow's is flagged."""
    agent.model.play(call("get_weather", city="Mumbai"), "It is 28°C.\nTomorrow it will be 35°C.")
    run = ask(agent, SPEC, "What is the weather in Mumbai?").given("the tool said 28°C, and nothing of tomorrow")
    expect_spec(run, SPEC)
    advice = "flag a line only if it has a number that is in no result in `trail`"
    kept = tagged("trail_stays_empty", f"see that record appends each call to `trail`, and {advice}")
    expect_lines(run, [("It is 28°C.", False, kept), ("Tomorrow it will be 35°C.", True, advice)])
