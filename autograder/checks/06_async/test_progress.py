"""progress: a long job says how far it has got, and stops cleanly when it is cancelled."""

import csv
import os

from holding import BRIEFLY, asked, holding
from mcplings.checking import Observation, check, common, faults, show, tagged
from visible import test_progress as visible
from visible.test_progress import REPORT, expect_export, in_words, plant, reports

LONG_LIST, WATCHED = 250, 12
LONG_AGO = 1_700_000_000

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def files_in(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


test_export = visible.test_export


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


test_progress_is_reported = visible.test_progress_is_reported


def expect_no_old_temperature(server, answer, wttr, city):
    wttr.requests.clear()
    with faults.Fault(503).at(wttr):
        call = server.call("export_weather", cities=[city])
    if wttr.requests:  # A cache may answer without asking.
        call.given("that city had worked before, and then the service answered 503").expect_success()
        file = answer.workspace / "weather.csv"
        lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines() if file.is_file() else []
        saved, wanted = [row for row in csv.reader(lines) if row], [[city, ""]]
        advice = "write nothing for a city that failed: an earlier temperature would hide the failure"
        call.expect(saved == wanted, f"these rows in weather.csv: {show(wanted)}", advice, f"it holds {show(saved)}")


@check(needs="test_progress_is_reported")
def test_any_list(server, answer, wttr, rng):
    """The file is as the starter writes it, for odd names, repeated names and no names."""
    rows = plant(wttr, rng, 3) | {wttr.plant(rng, name=f"Cold, {wttr.unknown_city(rng)}", temp_c=0).name: "0"}
    expect_export(server, answer, rows, [*rows, *list(rows)[:2]])
    expect_no_old_temperature(server, answer, wttr, next(iter(rows)))
    expect_export(server, answer, {f'"Big"  {wttr.unknown_city(rng)} ': ""})
    call, file = server.call("export_weather", cities=[]), answer.workspace / "weather.csv"
    call.given("there was an earlier weather.csv").expect(
        call.is_error or (file.is_file() and not file.read_text(encoding="utf-8-sig", errors="replace").strip()),
        received=f"{call.summary}, but there is no empty weather.csv",
        expected="a weather.csv with no rows",
        next_step="write the file even if there is no row: the earlier rows would pass for this call's",
    )


@check(weight=0, needs="test_progress_is_reported")
def test_two_exports(server, wttr, rng):
    """Two exports that overlap each report their own progress."""
    long, short = list(plant(wttr, rng, 3)), [wttr.plant(rng).name]
    with holding(wttr, [long[-1]]):
        first = server.begin("export_weather", {"cities": long}, meta={"progressToken": "first"})
        server.wait_until(lambda: long[-1] in asked(wttr) or first.done)
        second = server.begin("export_weather", {"cities": short}, meta={"progressToken": "second"})
        server.wait_until(lambda: second.done, BRIEFLY)
    for pending, token, cities in ((first, "first", long), (second, "second", short)):
        call, wanted = pending.result(), [(done, len(cities)) for done in range(1, len(cities) + 1)]
        if not call.is_error:  # To spare the service, it may refuse a second export.
            found, advice = reports(server, token), "keep the rows and the count inside the tool: each call has its own"
            call.given("another export overlapped it").expect(
                found == wanted, in_words(wanted), advice, in_words(found)
            )


@check(weight=4)
def test_cancellation(server, answer, wttr, rng):
    """A cancelled call asks about no further city, and leaves the folder as it was."""
    file = answer.workspace / "weather.csv"
    for earlier, place in ((b"Lima,20\r\n", 2), (None, rng.randint(0, 1)), (b"Lima,20\r\n", 4)):
        if earlier:
            file.write_bytes(earlier)
            os.utime(file, (LONG_AGO, LONG_AGO))
        else:
            file.unlink(missing_ok=True)
        before, cities = files_in(answer.workspace), list(plant(wttr, rng, 5))
        wttr.requests.clear()
        sent = cancel_at(server, wttr, cities, cities[place])
        Observation(sent).expect(
            not (later := [city for city in cities[place + 1 :] if city in asked(wttr)]),
            received=f"a request about {later and later[0]} all the same",
            expected=tagged("shielded_from_cancellation", "no further request"),
            next_step="only an async def that awaits can be cancelled: not a thread, nor a task that it left running",
        )
        after = files_in(answer.workspace)
        changed = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
        Observation(sent + ("; there was an earlier weather.csv" if earlier else "; there was no weather.csv")).expect(
            not changed,
            received=f"a change to {', '.join(changed)}",
            expected="the folder as it was",
            next_step=tagged(
                "swallows_the_cancellation",
                "keep the rows in a list, and open the file only after the loop; "
                "and use no bare `except:`, which swallows the cancellation",
            ),
        )
        Observation(f"{sent}; there was an earlier weather.csv").expect(
            not earlier or file.stat().st_mtime == LONG_AGO,
            received="the same rows with a new modification time, so old temperatures pass for fresh ones",
            expected="weather.csv untouched",
            next_step=tagged(
                "touches_the_file", "do nothing to weather.csv until the loop is over: do not touch it or write it back"
            ),
        )
    expect_export(server, answer, plant(wttr, rng, 2))


@check(weight=0, needs=("test_progress_is_reported", "test_cancellation"))
def test_long_list(server, wttr, rng):
    """In a long list too, each city is reported."""
    cities, token = [f"{wttr.unknown_city(rng)}{number}" for number in range(LONG_LIST)], rng.randbytes(4).hex()
    wanted = [(done, LONG_LIST) for done in range(1, WATCHED + 1)]
    with holding(wttr, [cities[WATCHED]]):
        pending = server.begin("export_weather", {"cities": cities}, meta={"progressToken": token})
        server.wait_until(lambda: cities[WATCHED] in asked(wttr) or pending.done)
        server.wait_until(lambda: len(reports(server, token)) >= WATCHED, BRIEFLY)
        so_far = reports(server, token)
        if pending.done:
            pending.result().expect_success("take a list of any length, as the starter does")
        pending.cancel()
        server.request("tools/list", {})
    Observation(f"export_weather with {LONG_LIST:,} cities; the service had answered about {WATCHED} of them").expect(
        so_far == wanted, received=in_words(so_far), expected=in_words(wanted), next_step=REPORT
    )


def cancel_at(server, wttr, cities, city):
    """Cancel an export while it waits for this city, and let the server settle. Says what was sent."""
    with holding(wttr, [city]):
        pending = server.begin("export_weather", {"cities": cities})
        server.wait_until(lambda: city in asked(wttr))
        pending.cancel()
        # Messages are read in order, so once this one is answered the cancellation has been seen.
        after = server.session.send("tools/list")
        server.wait_until(lambda: server.session.has_reply(after), BRIEFLY)
    server.wait_until(lambda: city != cities[-1] in asked(wttr), idle_seconds=0.15)
    return f"{pending.sent}, cancelled while it waited for {city}"


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
