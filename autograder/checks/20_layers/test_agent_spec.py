"""agent_spec: a prompt from a spec, an audit trail, and numbers without a source flagged."""

import json
from contextlib import suppress

from mcplings.checking import Result, call, check, coined, show, tagged
from teams import on_disk
from visible import test_agent_spec as visible
from visible.test_agent_spec import LISTS, SPEC, ask, expect_lines, expect_spec

EARLIER = {"tool": "read_gauge", "arguments": {}, "result": "It reads 4711.", "is_error": False}


def entries(text):
    found = []
    for line in (text or "").splitlines():
        with suppress(ValueError, RecursionError):
            entry = json.loads(line)
            found += [{key: entry.get(key) for key in EARLIER}] if isinstance(entry, dict) else []
    return found


def add_gauges(agent, answer, readings):
    """A tool whose error repeats its argument, as errors do, and an audit file from an earlier run."""

    def read_gauge(arguments):
        name = arguments.get("name")
        return readings.get(str(name)) or Result.error(f"There is no gauge {name}.")

    agent.backend.add_tool("read_gauge", read_gauge, "Read a gauge.", name="string")
    audit = answer.workspace / "audit.jsonl"
    audit.unlink(missing_ok=True)
    audit.write_text(json.dumps(EARLIER) + "\n", encoding="utf-8")
    return audit


test_mumbai = visible.test_mumbai


@check(weight=4.5)
def test_spec_and_audit(agent, answer, rng):
    """Any spec becomes the prompt, and each call is added to the audit file as it happens."""
    spec = {"identity": f"You are {coined(rng)}."} | {part: [f"Do {coined(rng)}." for _ in "1234"] for part in LISTS}
    good, bad = coined(rng), coined(rng)
    reading = f'It reads "{coined(rng)}"\nin Zürich.'
    audit, meanwhile = add_gauges(agent, answer, {good: reading}), []

    def look(_):
        meanwhile.append(on_disk(audit))
        return "Done."

    agent.model.play(call("read_gauge", name=good), call("read_gauge", name=bad), look)
    run = ask(agent, spec, "What do the gauges say?").given("the file had one line, and one call of two failed")
    expect_spec(run, spec)
    run.expect_success()
    wanted = [
        EARLIER,
        {"tool": "read_gauge", "arguments": {"name": good}, "result": reading, "is_error": False},
        {"tool": "read_gauge", "arguments": {"name": bad}, "result": f"There is no gauge {bad}.", "is_error": True},
    ]
    text = on_disk(audit)
    found, received = entries(text), f"audit.jsonl holds {text or 'nothing'}"
    run.expect(
        found[:1] == wanted[:1],
        "the earlier run's line, first",
        tagged("overwrites_the_trail", 'open the file with "a", to append'),
        received,
    )
    run.expect(
        found == wanted,
        received=received,
        expected=f"two more lines: {show(wanted[1])} and {show(wanted[2])}",
        next_step=tagged(
            "records_only_successes", 'write json.dumps(entry) + "\\n" for every call, even one that failed'
        ),
    )
    run.expect(
        meanwhile and entries(meanwhile[0]) == wanted,
        received="the lines were not on disk until after the model's answer",
        expected=tagged("writes_at_the_end", "each line on disk at once, so that a run that crashes leaves its trail"),
        next_step="open the file in a `with` block inside record",
    )


@check(weight=4.5)
def test_unsourced(agent, answer, rng):
    """A number is sourced only by the same number, in a call of this run that succeeded."""
    level, cold, depth, missing, guess = rng.sample(range(100, 1000), 5)
    add_gauges(agent, answer, {"river": f"Level {level}0 cm, at -{cold}.5 degrees.", "lake": f"Depth {depth} m."})
    whole = tagged(
        "part_of_a_number_will_do",
        "compare complete numbers: NUMBER.findall on both sides, not `in` on the result's text",
    )
    lines = [
        ("Here is the report.", False, "a line with no number needs no source"),
        (f"The river is at {level}0 cm and -{cold}.5 degrees.", False, "gather the numbers of every result"),
        (f"The lake is {depth} m deep.", False, "gather the numbers of every result, and judge each line by itself"),
        (f"The river is at {level}0, -{cold}.5, and the lake at {depth}.", False, "a line may use every number"),
        (f"The sea is {guess} m deep.", True, "flag a line whose number is in no result"),
        (f"The lake went from {depth} m to {guess} m.", True, "every number in a line needs a source"),
        (f"The river is at {level} cm.", True, whole),
        (f"It is {cold}.5 degrees.", True, whole),
        (
            f"The pond is {missing} m deep.",
            True,
            tagged("an_error_is_a_source", "skip calls that failed: an error repeats what the model sent"),
        ),
        ("The gauge reads 4711.", True, "use `trail`, not the file, which has the calls of earlier runs too"),
    ]
    calls = [call("read_gauge", name=name) for name in ("river", "lake", str(missing))]
    agent.model.play(calls, "\n".join(line for line, _, _ in lines))
    run = ask(agent, SPEC, "How is the water?")
    run.given(f"results held {level}0, -{cold}.5 and {depth}; an error held {missing}; an earlier run's result, 4711")
    expect_lines(run, lines)
