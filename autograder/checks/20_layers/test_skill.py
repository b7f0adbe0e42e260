"""skill: a SKILL.md that agents load when they need it, and that a person can use without one."""

import json
import re
from dataclasses import replace

from mcplings.checking import call, check, coined, show, tagged
from teams import expect_answer, expect_hidden, expect_shown, first_results
from visible import test_skill as visible
from visible.test_skill import IDENTITIES, Skill, ask, expect_catalogue

FRONTS = {
    "weather-report": "name: {name}\ndescription: >-\n  {folded}",
    "packing-list": "# Ours --- keep it.\ndescription: {quoted}\nname: {name}\nmetadata:\n  description: An old one.",
    "pay-invoices": "name: {name}\nlicense: MIT\ndescription: {quoted}",
}
OPENINGS = {"weather-report": "-5 is cold.", "packing-list": "# Packing:", "pay-invoices": "- description:"}
"""How each body begins: like something that a careless reader takes for a part of the front matter."""
MARKS = "$$ $name ${question} {{0}} {x} 5%% %s"
"""Plain text that changes if it is used as a template."""
FORMULA = rf"Copy {MARKS} \1 \n \\ &amp; as it is."


def invent(rng):
    def body(name):
        steps = f"# Steps\n\n1. Say {coined(rng)}.\n   - Then\t{{wait}}.  \n\n\n<!-- $HOME -->\n\n"
        steps += f"{FORMULA}\n\n| a | b |\n| --- | --- |"
        return f"{OPENINGS[name]} Say {coined(rng)}.", steps, f"{'And so on. ' * 2000}{coined(rng)} °C --"

    def description():
        return (
            f'Write the {coined(rng)} --- in full. Use for: a "café", {MARKS}, {"and so on, " * 78}or a {coined(rng)}.'
        )

    second_lines = {"packing-list": f"\nNever for a {coined(rng)}."}
    return [Skill(name, description() + second_lines.get(name, ""), body(name), FRONTS[name]) for name in FRONTS]


def expect_body(run, told, skill):
    if copied := re.search(r"-->\n\n(Copy .*)", told):
        run.expect(
            FORMULA in told,
            received=f"in its place: {show(copied[1])}",
            expected=f"this line of the body: {show(FORMULA)}",
            next_step=tagged(
                "body_is_a_template", "pass the body on as it is: not through format, %, Template, re.sub or an escape"
            ),
        )
    run.expect(
        all(part in told or json.dumps(part)[1:-1] in told for part in skill.body),
        received=f"the model was given {show(told)}",
        expected=f"the whole body of {skill.name}, which has a --- line in it: {show(skill.body)}",
        next_step=tagged(
            "body_ends_at_a_rule",
            'the body is all that follows the front matter: split only once, as in split("\\n---\\n", 1), '
            "and keep its dashes and tabs",
        ),
    )
    whole = "\n\n---\n\n".join(skill.body)
    is_whole = whole in told or json.dumps(whole)[1:-1] in told
    run.expect(is_whole, "the body with its --- lines and its blank lines", "split only once", show(told))
    alone = "return only what follows the second --- line"
    run.expect(f"name: {skill.name}\n" not in told, "the body without the front matter", alone, show(told))


test_forecaster = visible.test_forecaster


@check(weight=3)
def test_shared(agent, rng):
    """The travel agent has the same skill and one more, as they stand on disk."""
    *own, other = skills = invent(rng)
    answer, loaded = f"Pack a {coined(rng)}.", [*own, own[0]]
    agent.model.play([call("load_skill", name=skill.name) for skill in loaded], answer)
    run = ask(agent, skills, "travel-agent", f"What about {coined(rng)}?").given(
        "the model loaded both its skills, one twice"
    )
    expect_catalogue(run, "travel-agent", own, [other])
    expect_answer(run, answer, 'a body may have --- in it: split only once, as in split("\\n---\\n", 1)')
    for skill, told in zip(loaded, first_results(run), strict=True):
        expect_body(run, told, skill)


@check(weight=2)
def test_only_its_own(agent, rng):
    """An agent cannot load a skill that it was not given."""
    skills, answer = invent(rng), f"No {coined(rng)} for me."
    skills[0] = replace(skills[0], description="Word a report. For luggage, see packing-list instead.")
    names = ["packing-list", "weather-report/../pay-invoices", coined(rng), "", "weather", "weather-report-2"]
    names += ["pay-invoices", "packing-list/../weather-report", "../skills/packing-list", "Packing-List"]
    names += ["Weather-Report", "weather-report/", "weather_report", "/weather-report", " weather-report"]
    names += ["weather-report/SKILL.md"]
    agent.model.play(
        [call("load_skill", name=name) for name in names], call("load_skill", name="weather-report"), answer
    )
    run = ask(agent, skills, "forecaster", "What else can you do?").given(f"the model tried to load {show(names)}")
    next_step = 'if the name is not in agent["skills"], read nothing, and return a sentence that says so'
    for skill in skills:
        expect_hidden(run, run.prompts[:2], skill.body[0], f"the body of {skill.name}", next_step)
    expect_answer(run, answer, next_step)
    run.expect(all(map(str.strip, first_results(run))), "a refusal for each", next_step, "the model was told nothing")
    run.given("then it loaded weather-report")
    expect_shown(
        run, run.prompts[-1], skills[0].body[0], "that skill's body", "return the body of the agent's own skill"
    )


@check(weight=2)
def test_toolkit(agent, rng):
    """A skill can be used directly, with no agent and no tools."""
    skills, answer = invent(rng), f"That is {coined(rng)}.\n\n- Pay it  today."
    agent.model.play(answer)
    run = ask(agent, skills, f"/{skills[2].name}", f"What about {MARKS}, {'this, and ' * 500}{coined(rng)}?")
    expect_body(run, run.prompts[0].text, skills[2])
    for identity in IDENTITIES.values():
        expect_hidden(
            run,
            run.prompts,
            identity,
            "an agent's identity",
            tagged("toolkit_is_an_agent", "send only the body and the question"),
        )
    run.expect(not run.prompts[0].tools, "no tools", "leave tools= out", "a request that offers tools")
    expect_answer(run, answer, "return the content of the model's reply")
    run.expect(run.stdout.strip().endswith(answer), "the answer alone", "return the message's .content")


test_my_skill = visible.test_my_skill
