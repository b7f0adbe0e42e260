"""skill: a SKILL.md that agents load when they need it, and that a person can use without one."""

import json
import re
from dataclasses import dataclass

import yaml
from mcplings.checking import check, show
from mcplings.standins._places import coined
from mcplings.standins.model import call
from teams import expect_answer, expect_hidden, expect_shown, first_results

IDENTITIES = {"forecaster": "You are a forecaster.", "travel-agent": "You are a travel agent."}
FRONT_MATTER = re.compile(r"---\n(.*?)\n---(?:\n|$)(.*)", re.DOTALL)
VALID_NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: tuple[str, ...]
    """Its parts, which a --- line separates."""

    @property
    def text(self):
        """A description that runs over two lines has to be read as YAML."""
        folded = self.description.replace(". ", ".\n  ", 1)
        return f"---\nname: {self.name}\ndescription: >-\n  {folded}\n---\n" + "\n\n---\n\n".join(self.body) + "\n"


def invent(rng):
    return [
        Skill(name, f"Write the {coined(rng)}. Use for a {coined(rng)}.", (f"Say {coined(rng)}.", f"{coined(rng)} °C"))
        for name in ("weather-report", "packing-list", "pay-invoices")
    ]


def ask(agent, skills, who, question):
    run = agent.ask(who, question, files={f"skills/{skill.name}/SKILL.md": skill.text for skill in skills})
    run.expect_asked(question)
    return run


def expect_catalogue(run, who, own, others):
    first = run.prompts[0]
    expect_shown(run, first, IDENTITIES[who], "the agent's identity", 'begin the prompt with agent["identity"]')
    for skill in own:
        expect_shown(run, first, skill.name, "the name of each of its skills", 'go through agent["skills"]')
        expect_shown(run, first, skill.description, "the description", "read the front matter with yaml.safe_load")
        expect_hidden(run, [first], skill.body[0], "a body before it is loaded", "list names and descriptions only")
    for skill in others:
        for text in (skill.name, skill.description):
            expect_hidden(run, [first], text, "another agent's skill", 'list only those in agent["skills"]')


def expect_body(run, told, skill):
    run.expect(
        all(part in told or json.dumps(part)[1:-1] in told for part in skill.body),
        received=f"the model was given {show(told)}",
        expected=f"the whole body of {skill.name}, which has a --- line in it: {show(skill.body)}",
        next_step='the body is all that follows the front matter: split only once, as in split("\\n---\\n", 1)',
    )


@check(gate=True, visible=True)
def test_forecaster(agent):
    """The forecaster is told of its skill, and gets the body when it asks."""
    skill = Skill("weather-report", "Word a weather report. Use for any forecast.", ("Give the temperature first.",))
    packing = Skill("packing-list", "List what to pack. Use before a trip.", ("Count the nights.",))
    agent.model.play(call("load_skill", name=skill.name), "28°C, and cloudy.")
    run = ask(agent, [skill, packing], "forecaster", "How shall I put it?").given("the model loaded weather-report")
    expect_catalogue(run, "forecaster", [skill], [packing])
    expect_answer(run, "28°C, and cloudy.", "return the body from load_skill, as a string")
    told = first_results(run)[0]
    run.expect(skill.body[0] in told, f"the body: {show(skill.body[0])}", "return it from load_skill", show(told))


@check(gate=True, weight=3)
def test_shared(agent, rng):
    """The travel agent has the same skill and one more, as they stand on disk."""
    *own, other = skills = invent(rng)
    answer = f"Pack a {coined(rng)}."
    agent.model.play([call("load_skill", name=skill.name) for skill in own], answer)
    run = ask(agent, skills, "travel-agent", f"What about {coined(rng)}?").given("the model loaded both its skills")
    expect_catalogue(run, "travel-agent", own, [other])
    expect_answer(run, answer, 'a body may have --- in it: split only once, as in split("\\n---\\n", 1)')
    for skill, told in zip(own, first_results(run), strict=True):
        expect_body(run, told, skill)


@check(weight=2)
def test_only_its_own(agent, rng):
    """An agent cannot load a skill that it was not given."""
    skills, answer = invent(rng), f"No {coined(rng)} for me."
    names = ["packing-list", "weather-report/../pay-invoices", coined(rng)]
    agent.model.play([call("load_skill", name=name) for name in names], answer)
    run = ask(agent, skills, "forecaster", "What else can you do?").given(f"the model tried to load {show(names)}")
    next_step = 'if the name is not in agent["skills"], read nothing, and return a sentence that says so'
    for skill in skills[1:]:
        expect_hidden(run, run.prompts, skill.body[0], f"the body of {skill.name}", next_step)
    expect_answer(run, answer, next_step)
    run.expect(all(map(str.strip, first_results(run))), "a refusal for each", next_step, "the model was told nothing")


@check(weight=2)
def test_toolkit(agent, rng):
    """A skill can be used directly, with no agent and no tools."""
    skills, answer = invent(rng), f"That is {coined(rng)}."
    agent.model.play(answer)
    run = ask(agent, skills, f"/{skills[2].name}", f"What about {coined(rng)}?")
    expect_body(run, run.prompts[0].text, skills[2])
    for identity in IDENTITIES.values():
        expect_hidden(run, run.prompts, identity, "an agent's identity", "send only the body and the question")
    run.expect(not run.prompts[0].tools, "no tools", "leave tools= out", "a request that offers tools")
    expect_answer(run, answer, "return the content of the model's reply")
    run.expect(run.stdout.strip().endswith(answer), "the answer alone", "return the message's .content")


@check(weight=2, visible=True)
def test_my_skill(agent):
    """Your own SKILL.md is valid."""
    run = agent.ask("--mine")
    run.expect_success()
    parts = FRONT_MATTER.fullmatch(run.stdout.strip())
    run.expect(parts, "front matter between two --- lines", "begin MY_SKILL with ---, and indent none of its lines")
    try:
        front = yaml.load(parts[1], yaml.BaseLoader)  # Every value is text, so a skill may be called 2048.
    except (yaml.YAMLError, RecursionError):
        front = None
    run.expect(isinstance(front, dict), "front matter that is YAML", "put quotes round a value that has a colon in it")
    name, description = front.get("name"), front.get("description")
    run.expect(
        isinstance(name, str) and len(name) <= 64 and VALID_NAME.fullmatch(name) and name == name.lower(),
        expected="a name of up to 64 lowercase letters and digits, with single hyphens between words",
        next_step="write it like storm-warning",
    )
    run.expect(
        isinstance(description, str) and 0 < len(description.strip()) <= 1024,
        expected="a description of 1 to 1,024 characters",
        next_step="say what the skill does and when to use it: an agent chooses by that alone",
    )
    run.expect(parts[2].strip(), "a body after the front matter", "write the instructions under the second ---")
