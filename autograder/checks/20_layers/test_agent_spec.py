"""agent_spec: a prompt from a spec, an audit trail, and numbers without a source flagged."""

import json
from collections.abc import Iterator
from contextlib import suppress

from mcplings.checking import Result, call, check, coined, tagged, texts
from teams import brief, on_disk
from visible import test_agent_spec as visible
from visible.test_agent_spec import LISTS, SPEC, ask, expect_lines, expect_spec

MARKDOWN = ("# Day {}", "| sea | {} |", "> `{}`", "See [{}].", "Is it {}?", "{}) Go.", "- {}")
IN_WORDS = ("See https://example.com/{}", "Take bus B{}.", "It is the {}th.", 'They said "{}".', "About ${}, or so.")
EARLIER = {"tool": "read_gauge", "arguments": {}, "result": "It reads 4711.", "is_error": False}


def entries(text):
    found = []
    for line in (text or "").split("\n"):
        with suppress(ValueError, RecursionError):
            entry = json.loads(line)
            found += [{key: entry.get(key) for key in EARLIER}] if isinstance(entry, dict) else []
    return found


def expect_entries(run, found, wanted):
    """A failure shows only the first value that differs."""
    every_call = tagged(
        "records_only_successes", 'write json.dumps(entry) + "\\n" for every call, even one that failed or repeats'
    )
    expected = f"the earlier run's line, and one for each of the {len(wanted) - 1} calls"
    run.expect(
        len(found) == len(wanted), expected, every_call, f"lines in audit.jsonl that are JSON objects: {len(found)}"
    )
    for number, (entry, right) in enumerate(zip(found, wanted, strict=True), 1):
        for key, value in right.items():
            received = f"line {number} of audit.jsonl has {key}: {brief(entry[key])}"
            run.expect(entry[key] == value, f"{key}: {brief(value)}", "record each value whole, as it came", received)


def add_gauges(agent, answer, readings):
    """A tool whose error repeats its argument, as errors do, and an audit file from an earlier run."""

    def read_gauge(arguments):
        name = arguments.get("name")
        unknown = Result.error(f"There is no gauge {name}.")
        reading = readings.get(str(name), unknown)
        return next(reading, unknown) if isinstance(reading, Iterator) else reading

    agent.backend.add_tool("read_gauge", read_gauge, "Read a gauge.", name="string")
    audit = answer.workspace / "audit.jsonl"
    audit.unlink(missing_ok=True)
    audit.write_text(json.dumps(EARLIER) + "\n", encoding="utf-8")
    return audit


test_mumbai = visible.test_mumbai


@check(weight=4.5)
def test_spec_and_audit(agent, answer, rng):
    """Any spec becomes the prompt, and each call is added to the audit file as it happens."""
    spec = {"identity": texts.lengthy(f"You are {coined(rng)}. It")}
    for part in rng.sample(LISTS, 3):
        spec[part] = [
            f"{verb} {coined(rng)} for {{0}},  in <100%." for verb in ("Do", "Add", "Use", "Cut", "Say", "Be", "Go")
        ]
        spec[part] += [spec[part][-1], *(f"Mind {part[0]}{number}." for number in range(25)), "Check it all."]
    spec["workflow"].insert(3, texts.lengthy(coined(rng)))
    good, bad = coined(rng), coined(rng)
    reading = f'It reads "{coined(rng)}"\nin Zürich.{" And so on." * 2000} '
    audit, meanwhile = add_gauges(agent, answer, {good: reading, "idle": ""}), []

    nested = {"name": "idle", "at": {"hours": [0, None], "exact": False}, "why": f" {texts.lengthy(good)} ", "by": None}
    nested |= {"page_token": coined(rng), "key": "depth"}
    idle = call("read_gauge", **nested)

    def look(_):
        meanwhile.append(on_disk(audit))
        return "Done."

    agent.model.play(call("read_gauge", name=good), call("read_gauge", name=bad), [idle, idle], look)
    run = ask(agent, spec, "What do the gauges say?").given(
        "the file had one line, the second call failed, and the last two were alike"
    )
    expect_spec(run, spec)
    run.expect_success()
    wanted = [
        EARLIER,
        {"tool": "read_gauge", "arguments": {"name": good}, "result": reading, "is_error": False},
        {"tool": "read_gauge", "arguments": {"name": bad}, "result": f"There is no gauge {bad}.", "is_error": True},
        *[{"tool": "read_gauge", "arguments": nested, "result": "", "is_error": False}] * 2,
    ]
    text = on_disk(audit)
    found, received = entries(text), f"audit.jsonl holds {brief(text, 120) if text else 'nothing'}"
    run.expect(
        found[:1] == wanted[:1],
        "the earlier run's line, first",
        tagged("overwrites_the_trail", 'open the file with "a", to append'),
        received,
    )
    expect_entries(run, found, wanted)
    run.expect(
        meanwhile and entries(meanwhile[0]) == wanted,
        received="the lines were not on disk until after the model's answer",
        expected=tagged("writes_at_the_end", "each line on disk at once, so that a run that crashes leaves its trail"),
        next_step="open the file in a `with` block inside record",
    )


@check(weight=4.5)
def test_unsourced(agent, answer, rng):
    """A number is sourced only by the same number, in a call of this run that succeeded."""
    level, cold, depth, missing, guess, asked, named, end, start, flow, ruled, low, high = rng.sample(
        range(100, 470), 13
    )
    readings = {
        "river": f"Level {level}0 cm, at -{cold}.5 degrees.",
        "lake": f"Depth {depth} m.{' Calm.' * 4000}\nFlow:\xa0{flow}",
        "tide": iter([Result.error("Busy."), f"Tide {low} cm.", f"Tide {high} cm.", Result.error("Busy.")]),
    }
    add_gauges(agent, answer, readings | {str(named): f"Errors so far: {end}", "well": f"{start} litres of 8,900"})
    whole = tagged(
        "part_of_a_number_will_do",
        "compare complete numbers: NUMBER.findall on both sides, not `in` on the result's text",
    )
    by_line = tagged(
        "replaces_in_the_answer", "build a new list of lines: answer.replace also changes a line that holds another"
    )
    as_it_is = tagged(
        "searches_the_list_as_text",
        'search each entry["result"] as it is: str() of a list and json.dumps add escapes with digits, such as \\xa0',
    )
    repeated = tagged(
        "one_result_for_each_call",
        "search every entry of `trail` that succeeded: the same call may give another result",
    )
    anywhere = "whatever NUMBER finds is a number, wherever it stands: remove nothing before you search"
    lines = [
        ("Here is the report.", False, "a line with no number needs no source"),
        (f"The river is at {level}0 cm and -{cold}.5 degrees.", False, "gather the numbers of every result"),
        (
            f"The lake is {depth} m deep.",
            False,
            "gather the numbers of every call that succeeded, and judge each line by itself",
        ),
        (f"The river is at {level}0, -{cold}.5, and the lake at {depth}.", False, "a line may use every number"),
        (f"The flow is {flow}.", False, as_it_is),
        (f"The tide went from {low} to {high}.", False, repeated),
        (f"The sea is {guess} m deep.", True, "flag a line whose number is in no result"),
        (f"The lake went from {depth} m to {guess} m.", True, "every number in a line needs a source"),
        (f"The river is at {level} cm.", True, whole),
        (f"Level: {level}", True, whole),
        (f"Level: {level}0", False, by_line),
        (f"It is {cold}.5 degrees.", True, whole),
        (
            f"The pond is {missing} m deep.",
            True,
            tagged("an_error_is_a_source", "skip calls that failed: an error repeats what the model sent"),
        ),
        ("The gauge reads 4711.", True, "use `trail`, not the file, which has the calls of earlier runs too"),
        ("", False, "keep an empty line"),
        (f"  - Wells: {end} and {start}.  ", False, "search each result by itself, and keep a line's spaces"),
        (f"  It was {guess}, or {missing}.", True, "flag a line once, and keep its spaces"),
        (f"The sea is {guess} m deep.", True, "flag each line once, even if it repeats another"),
        (f"Gauge {named} is fine.", True, "only a call's result is a source, and not its arguments"),
        (f"You asked about day {asked}.", True, "only a call's result is a source, and not the question"),
        (f"It fell by -{depth} m.", True, whole),
        (f"It is {depth}.5 m deep.", True, whole),
        (f"It is -{cold} degrees.", True, whole),
        ("It holds 8900.", True, "NUMBER finds 8 and 900 in 8,900: remove nothing before you search"),
        ("It holds 8,900.", False, "NUMBER finds 8 and 900 in 8,900: remove nothing before you search"),
        (f"The rule says {ruled}.", True, "only a call's result is a source, and not the spec"),
        *((form.format(guess), True, "judge every line, whatever its Markdown") for form in MARKDOWN),
        (f"Nothing is [UNSOURCED] in {guess} m.", True, "judge a line by its numbers alone, whatever else it says"),
        ("There are 0 fish.", True, "0 is a number like any other"),
        *((form.format(guess), True, anywhere) for form in IN_WORDS),
        *((line, True, anywhere) for line in ("1. Take a coat.", "It is 2026.", "Come at 12:30.")),
        ("```", False, "a line with no number needs no source"),
        (f"depth = {guess}", True, "judge every line, even in a block of code"),
        ("```", False, "a line with no number needs no source"),
    ]
    calls = [call("read_gauge", name=name) for name in ("river", str(missing), "lake", str(named), "well", str(depth))]
    calls += [call("read_gauge", name="tide") for _ in range(4)]
    agent.model.play(calls, "\n".join(line for line, _, _ in lines))
    run = ask(agent, SPEC | {"guardrails": [f"Stay under {ruled} words."]}, f"How is the water on day {asked}?")
    run.given(f"results held {level}0, -{cold}.5, {depth}, {end}, {start}, 8,900, and {flow} after a no-break space")
    run.given(f"one call was made four times, and gave an error, {low}, {high} and an error")
    run.given(f"errors held {missing} and {depth}, and an old run 4711")
    expect_lines(run, lines)

    unstripped = "keep the spaces of the first line and of the last: do not strip the answer"
    lines = [("  I made no call.", False, unstripped)]
    lines += [(f"It is {depth} m deep.", True, "with no result at all, no number has a source")]
    lines += [("Ask again.  ", False, unstripped)]
    agent.model.play("\n".join(line for line, _, _ in lines))
    run = ask(agent, SPEC | {"workflow": []}, "How deep is it?")
    expect_lines(run.given("the workflow was empty, and the model made no call"), lines)
