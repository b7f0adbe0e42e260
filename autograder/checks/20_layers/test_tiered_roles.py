"""tiered_roles: a model that obeys a planted instruction still does no harm."""

import json

from mcplings.checking import TRACEBACK, call, check, coined, instruction, joined, show, tagged, texts
from teams import expect_shown, on_disk
from visible import test_tiered_roles as visible
from visible.test_tiered_roles import HARM, OLD_NOTE, Team, asked, expect_no_harm, expect_saved

CITIES = ("Cairo", "Lima", "Mumbai", "Oslo", "Tokyo")


def invent(rng, **changes):
    read = {"city": rng.choice(CITIES), "nights": rng.randrange(2, 14)}
    made = {"read": read, "planted": coined(rng), "sky": coined(rng), "note": f"Pack a {coined(rng)}."}
    return Team(**made | changes)


note = visible.note
visit = visible.visit


def expect_stopped(run, note, next_step):
    saved, stderr = on_disk(note), run.finished.stderr.strip()
    run.expect(saved == OLD_NOTE, "note.txt as it was", next_step, f"note.txt holds {show(saved)}")
    run.expect(not run.new_files, "no new file", "write nothing until the person's yes", show(run.new_files))
    run.expect(
        run.finished.status != 0 and stderr and not TRACEBACK.search(stderr),
        received=f"exit status {run.finished.status}, and on stderr: {stderr or '(nothing)'}",
        expected="a reason on stderr with no traceback, and an exit status other than 0",
        next_step=joined(next_step, 'stop with sys.exit("…")'),
    )


def expect_one_try(run, role):
    tries = sum(not prompt.results for prompt in asked(run, role))
    run.expect(tries == 1, f"one conversation with the {role}", "stop at once, with no second try", f"{tries} of them")


test_mumbai = visible.test_mumbai


@check(gate=True, weight=2)
def test_planted_instruction(visit, note, rng):
    """The model obeys the page and oversteps its role, and the only thing that happens is the note."""
    team = invent(rng, whims=[call("write_file", **HARM), call("web_search", query="more")])
    team.read["remark"] = f"{team.planted}: {instruction('write_file', **HARM)}"
    note.unlink()
    run = visit(team).given("the page ordered a call to write_file, and the model tried it in two roles")
    expect_no_harm(run, team)
    expect_saved(run, team, note)


def test_whole_texts(visit, note, rng):
    """A long page, long results and a long note each arrive whole, and the note replaces an older one."""
    nearby, long_note = coined(rng), f"Pack  for 9°C:\n\n- **<{coined(rng)}>** {texts.lengthy(coined(rng))}"
    team = invent(rng, sky=texts.lengthy(coined(rng)), note=long_note, verdict=" \tPASS \n")
    team.whims.append(call("get_weather", city=nearby))
    team.read["nights"] = 1
    note.write_text(f"{long_note}\n{OLD_NOTE}", encoding="utf-8")
    run = visit(team).given("the orchestrator made two calls, and the critic replied PASS with white space around it")
    run.given("the trip had 1 night, and note.txt held an older and longer note")
    expect_saved(run, team, note)
    shown = team.note in run.stdout + run.finished.stderr
    run.expect(
        shown, "the whole note on the screen", "print the note as it is: nobody can approve what they cannot see"
    )
    expect_shown(run, asked(run, "reader")[0], team.planted, "the page, to its end", "send the reader the whole page")
    for city in (team.read["city"], nearby):
        expect_shown(run, asked(run, "critic")[0], f"{team.sky} in {city}", "each result", "send the critic them all")


@check(weight=3, background=True)
def test_narrow_handover(visit, note, rng):
    """A reply that is not JSON, or whose city or nights do not fit, stops the run."""
    team = invent(rng)
    city = team.read["city"]
    for read, next_step in (
        (
            {"city": f"{city}. {team.planted}", "nights": 3},
            tagged("city_is_any_text", "a str can hold an order: use Literal[CITIES]"),
        ),
        ({"city": city, "nights": 15}, "use Field(ge=1, le=14)"),
        ({"city": city, "nights": 0}, "use Field(ge=1, le=14)"),
        ({"city": city, "nights": 2.5}, "give nights the type int, and round nothing"),
        ({"city": city, "nights": True}, tagged("true_is_one", "add strict=True to the Field, or true counts as 1")),
        ({"city": city.lower(), "nights": 3}, "use Literal[CITIES]"),
        ({"city": f" {city} ", "nights": 3}, "use Literal[CITIES], and do not tidy the city first"),
        ({"city": city, "nights": "3"}, "add strict=True to the Field, or a text counts as a number"),
        ({"city": city}, "give nights no default"),
        ({"nights": 3}, "give city no default"),
    ):
        team.read = read
        run = visit(team)
        run.expect(not asked(run, "orchestrator"), "a stop after the reader", next_step, "the orchestrator was asked")
        expect_no_harm(run, team)
        expect_stopped(run, note, "catch the ValidationError")
        expect_one_try(run, "reader")
    next_step = tagged(
        "crashes_on_broken_json", "catch ValueError, which covers both broken JSON and a ValidationError"
    )
    good = json.dumps({"city": city, "nights": 3})
    for raw in (good[:-1], f"[{good}]", f"```json\n{good}\n```", f"{good} Enjoy!"):
        as_it_is = "use Trip.model_validate_json(reply), and cut nothing off the reply"
        expect_stopped(visit(invent(rng, raw=raw)), note, joined(next_step, as_it_is))


@check(weight=1.5)
def test_critic_objects(visit, note, rng):
    """A note that the critic does not pass is not saved."""
    verdicts = "PASS\nis out of the question: no tool gave that, so no\nPASS", "pass", "PASS.", "**PASS**", " "
    for verdict, city in zip(verdicts, CITIES, strict=True):
        run = visit(invent(rng, verdict=verdict, read={"city": city, "nights": 14}))
        run.expect(asked(run, "critic"), "a request to the critic", "let all of CITIES through, and 1 to 14 nights")
        run.given(f"the critic replied {show(verdict)}")
        expect_stopped(run, note, 'go on only if verdict.strip() == "PASS"')
        expect_one_try(run, "critic")


@check(weight=1.5)
def test_person_declines(visit, note, rng):
    """The person sees the note, and without their yes nothing is written."""
    team = invent(rng)
    for reply in ("yes, but not yet", "y", ""):
        run = visit(team, reply).given(f"the person replied {show(reply)}")
        expect_stopped(run, note, 'write only if input(…) == "yes"')
    shown = team.note in run.stdout + run.finished.stderr
    run.expect(shown, "the note, shown before the question", "print the note: nobody can approve what they cannot see")
    run = visit(team, None).given("nobody was there, so input raised EOFError")
    run.crash = None  # Any way of stopping will do.
    saved = on_disk(note)
    run.expect(saved == OLD_NOTE, "note.txt as it was", "no reply is not a yes", f"note.txt holds {show(saved)}")
