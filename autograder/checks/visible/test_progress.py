"""progress: the checks that students get."""

import csv

from holding import BRIEFLY, asked, holding
from mcplings.checking import Observation, as_object, check, common, show

REPORT = "add the parameter ctx: Context, and after each city: await ctx.report_progress(done, len(cities))"

test_starts = common.starts
test_has_tool = common.has_tool("export_weather", "cities")


def plant(wttr, rng, count):
    """The rows of an export: cities, of which the second is unknown, and their temperatures."""
    rows = [[place.name, str(place.temp_c)] for place in (wttr.plant(rng) for _ in range(count - 1))]
    rows.insert(1, [wttr.unknown_city(rng), ""])
    return dict(rows)


def expect_export(server, answer, rows, cities=None):
    call = server.call("export_weather", cities=cities or list(rows))
    call.expect_success()
    file = answer.workspace / "weather.csv"
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines() if file.is_file() else []
    saved, wanted = [row for row in csv.reader(lines) if row], [[city, rows[city]] for city in cities or rows]
    advice = "write a row for each city, as the starter does, in place of what the file held"
    call.expect(saved == wanted, f"these rows in weather.csv: {show(wanted)}", advice, f"it holds {show(saved)}")


def reports(server, token):
    """Progress and total of each report so far. One that says 0, at the start, is welcome and left out."""
    notes = [note for note in server.session.notifications if note["method"] == "notifications/progress"]
    mine = [params for note in notes if (params := as_object(note.get("params"))).get("progressToken") == token]
    found = [(params.get("progress"), params.get("total")) for params in mine]
    return found[1:] if found and found[0][0] == 0 else found


def in_words(reports):
    def number(value):
        return f"{value:g}" if isinstance(value, float) else show(value)

    return ", ".join(f"{number(done)} of {number(total)}" for done, total in reports) or "no report"


@check(gate=True, weight=0, visible=True)
def test_export(server, answer, wttr, rng):
    """weather.csv gets a row for each city."""
    expect_export(server, answer, {"Oslo": "-3", "Atlantis": "", "São Paulo": "25"})
    expect_export(server, answer, plant(wttr, rng, 2))


@check(weight=5, visible=True)
def test_progress_is_reported(server, wttr, rng):
    """Each city is reported as soon as it is done."""
    cities, token = list(plant(wttr, rng, rng.randint(3, 5))), rng.randbytes(4).hex()
    wanted = [(done, len(cities)) for done in range(1, len(cities) + 1)]
    with holding(wttr, cities) as gates:
        pending = server.begin("export_weather", {"cities": cities}, meta={"progressToken": token})
        for done, city in enumerate(cities):
            server.wait_until(lambda city=city: city in asked(wttr))
            server.wait_until(lambda done=done: len(reports(server, token)) >= done, BRIEFLY)
            if (so_far := reports(server, token)) != wanted[:done]:
                break
            gates[city].set()
    call = pending.result()
    Observation(f"{pending.sent}; {cities[1]} was unknown, and the service had answered about {done} of them").expect(
        so_far == wanted[:done],
        received=in_words(so_far),
        expected=in_words(wanted[:done]),
        next_step=REPORT,
    )
    call.expect(reports(server, token) == wanted, in_words(wanted), REPORT, in_words(reports(server, token)))

    for cities in (["Oslo", "Oslo", "Atlantis", "Oslo", "Atlantis"], ["Atlantis"]):
        token, wanted = rng.randbytes(4).hex(), [(done, len(cities)) for done in range(1, len(cities) + 1)]
        call = server.begin("export_weather", {"cities": cities}, meta={"progressToken": token}).result()
        call.expect(reports(server, token) == wanted, in_words(wanted), REPORT, in_words(reports(server, token)))
