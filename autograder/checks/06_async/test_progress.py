"""progress: a long job says how far it has got, and stops cleanly when it is cancelled."""

import csv

from holding import BRIEFLY, asked, expect, holding
from mcplings.checking import check, common, show
from mcplings.runner.session import as_object

REPORT = "add the parameter ctx: Context, and after each city: await ctx.report_progress(done, len(cities))"

test_starts = common.starts
test_has_tool = common.has_tool("export_weather", "cities")


def plant(wttr, rng, count):
    """The rows of an export: cities, of which the second is unknown, and their temperatures."""
    rows = [[place.name, str(place.temp_c)] for place in (wttr.plant(rng) for _ in range(count - 1))]
    rows.insert(1, [wttr.unknown_city(rng), ""])
    return dict(rows)


def expect_export(server, answer, rows):
    call = server.call("export_weather", cities=list(rows))
    call.expect_success()
    file = answer.workspace / "weather.csv"
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines() if file.is_file() else []
    saved, wanted = [row for row in csv.reader(lines) if row], [list(row) for row in rows.items()]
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


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@check(gate=True, weight=0, visible=True)
def test_export(server, answer, wttr, rng):
    """weather.csv gets a row for each city."""
    expect_export(server, answer, {"Oslo": "-3", "Atlantis": "", "São Paulo": "25"})
    expect_export(server, answer, plant(wttr, rng, 3))


@check(gate=True, weight=0)
def test_one_at_a_time(server, wttr, rng):
    """It asks about one city at a time."""
    cities = list(plant(wttr, rng, 3))
    with holding(wttr, cities):
        pending = server.begin("export_weather", {"cities": cities})
        server.wait_until(lambda: wttr.requests)
        server.wait_until(lambda: len(wttr.requests) > 1, idle_seconds=0.1)
        seen = asked(wttr)
    pending.result().given("the service held back its replies").expect(
        seen == cities[:1],
        received=f"requests about {show(seen)}",
        expected=f"a request about {cities[0]} alone",
        next_step="keep the loop, with an await for each city: this job is meant to spare the service",
    )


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
    expect(
        so_far == wanted[:done],
        sent=f"{pending.sent}; {cities[1]} was unknown, and the service had answered about {done} of them",
        received=in_words(so_far),
        expected=in_words(wanted[:done]),
        next_step=REPORT,
    )
    call.expect(reports(server, token) == wanted, in_words(wanted), REPORT, in_words(reports(server, token)))


@check(weight=5)
def test_cancellation(server, answer, wttr, rng):
    """A cancelled call asks about no further city, and leaves the folder as it was."""
    file = answer.workspace / "weather.csv"
    for earlier in (b"Lima,20\r\n", None):
        file.write_bytes(earlier) if earlier else file.unlink(missing_ok=True)
        before, cities = files_in(answer.workspace), list(plant(wttr, rng, 5))
        wttr.requests.clear()
        sent = cancel_at(server, wttr, cities, cities[2])
        expect(
            cities[3] not in asked(wttr),
            sent=sent,
            received=f"a request about {cities[3]} all the same",
            expected="no further request",
            next_step="only an async def that awaits can be cancelled: not a thread, nor a task that it left running",
        )
        after = files_in(answer.workspace)
        changed = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
        expect(
            not changed,
            sent=sent + ("; there was an earlier weather.csv" if earlier else "; there was no weather.csv"),
            received=f"a change to {', '.join(changed)}",
            expected="the folder as it was",
            next_step="keep the rows in a list, and open the file only after the loop; "
            "and use no bare `except:`, which swallows the cancellation",
        )
    expect_export(server, answer, plant(wttr, rng, 2))


def cancel_at(server, wttr, cities, city):
    """Cancel an export while it waits for this city, and let the server settle. Says what was sent."""
    with holding(wttr, [city]):
        pending = server.begin("export_weather", {"cities": cities})
        server.wait_until(lambda: city in asked(wttr))
        pending.cancel()
        # Messages are read in order, so once this one is answered the cancellation has been seen.
        after = server.session.send("tools/list")
        server.wait_until(lambda: server.session.has_reply(after), BRIEFLY)
    server.wait_until(lambda: cities[-1] in asked(wttr), idle_seconds=0.2)
    return f"{pending.sent}, cancelled while it waited for {city}"


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
