"""skill: the checks that students get."""

import json
import re
from dataclasses import dataclass

import yaml
from mcplings.checking import call, check, show, tagged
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
    front: str = "name: {name}\ndescription: {quoted}"

    @property
    def text(self):
        """A description that runs over two lines has to be read as YAML."""
        folded = self.description.replace(". ", ".\n  ", 1).replace(" --- ", "\n  ---\n  ")
        front = self.front.format(name=self.name, folded=folded, quoted=json.dumps(self.description))
        return f"---\n{front}\n---\n" + "\n\n---\n\n".join(self.body) + "\n"


def ask(agent, skills, who, question):
    run = agent.ask(who, question, files={f"skills/{skill.name}/SKILL.md": skill.text for skill in skills})
    run.expect_asked(question)
    return run


def expect_catalogue(run, who, own, others):
    first = run.prompts[0]
    expect_shown(run, first, IDENTITIES[who], "the agent's identity", 'begin the prompt with agent["identity"]')
    for skill in own:
        expect_shown(run, first, skill.name, "the name of each of its skills", 'go through agent["skills"]')
        whole = tagged(
            "part_of_a_description",
            "read the description with yaml.safe_load, and keep all of it, even an indented ---",
        )
        for line in skill.description.splitlines():
            expect_shown(run, first, line, "the description", whole)
        expect_hidden(
            run,
            [first],
            skill.body[0],
            "a body before it is loaded",
            tagged("every_body_in_the_prompt", "list names and descriptions only"),
        )
    for skill in others:
        for text in (skill.name, skill.description):
            expect_hidden(
                run,
                [first],
                text,
                "another agent's skill",
                tagged("lists_every_skill", 'list only those in agent["skills"]'),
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
    run.expect(
        isinstance(front, dict),
        "front matter that is YAML",
        tagged("colon_in_the_description", "put quotes round a value that has a colon in it"),
    )
    name, description = front.get("name"), front.get("description")
    run.expect(
        isinstance(name, str) and len(name) <= 64 and VALID_NAME.fullmatch(name) and name == name.lower(),
        expected=tagged(
            "name_is_a_title", "a name of up to 64 lowercase letters and digits, with single hyphens between words"
        ),
        next_step="write it like storm-warning",
    )
    run.expect(
        isinstance(description, str) and 0 < len(description.strip()) <= 1024,
        expected="a description of 1 to 1,024 characters",
        next_step="say what the skill does and when to use it: an agent chooses by that alone",
    )
    run.expect(parts[2].strip(), "a body after the front matter", "write the instructions under the second ---")
