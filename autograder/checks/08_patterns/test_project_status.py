"""project_status: an aggregator over a project's tasks, budget and team."""

import threading

from mcplings.checking import (
    PARTS,
    STALL_SECONDS,
    Failure,
    Reply,
    check,
    common,
    faults,
    for_all,
    several,
    show,
    tagged,
    texts,
)
from visible import test_project_status as visible
from visible.test_project_status import expect_status

KEEP_THE_REST = "catch the failure of each request by itself, or pass return_exceptions=True to gather"

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def new_id(rng):
    return f"project-{rng.getrandbits(32):x}"


test_example = visible.test_example


def parts(rng):
    tasks = several(rng, lambda rng: {"title": rng.choice("AB"), "status": rng.choice(["todo", "doing", "done"])}, 1, 6)
    team = several(
        rng, lambda rng: {"name": rng.choice(["Ops", "design", "Backend"]), "people": rng.randint(0, 3)}, 1, 4
    )
    return {"tasks": tasks, "budget": {"total": rng.randint(1, 9000), "spent": rng.randint(0, 9000)}, "team": team}


EDGES = {
    "tasks": [{"title": "A", "status": status} for status in ("doing", "done", "done", "todo")],
    "budget": {"total": 100, "spent": 250.25},
    "team": [{"name": name, "people": people} for name, people in (("Ops", 0), (" art  & UX ", 5), ("Ops", 2))],
}
NOTHING_YET = EDGES | {"tasks": [{"title": "A", "status": "todo"}], "budget": {"total": 0, "spent": 0}}


LARGE = EDGES | {"tasks": EDGES["tasks"] * 300, "team": EDGES["team"] * 100}


MORE_FIELDS = {
    "tasks": [
        {"title": "Get it done", "status": "todo", "subtasks": [{"status": "done"}]},
        {"title": "", "status": "done"},
    ],
    "budget": {"total": 2**40 + 0.5, "spent": 0.25, "remaining": 7, "currency": "EUR"},
    "team": [{"name": "ops", "people": 1, "lead": "Kim"}, {"name": "Ops", "people": 9}, {"name": "", "people": 2}],
}


@check(gate=True, weight=1)
def test_other_project(server, projects, rng):
    """Another project has its own status."""
    project = projects.plant(rng, name := new_id(rng))
    expect_status(server.call("project_status", project_id=name), project)


@check(weight=2)
@for_all(project=parts, always=[EDGES, NOTHING_YET, LARGE, MORE_FIELDS], cases=0)
def test_any_project(server, projects, rng, project):
    """The status is what the tracker reports for the project asked."""
    projects.projects[name := new_id(rng)] = project
    had = "1,200 tasks and 300 groups" if project == LARGE else show(project)
    expect_status(server.call("project_status", project_id=name).given(f"the tracker had {had}"), project)


def test_id_is_escaped(server, projects, rng):
    """A project's id stays one piece of the URL."""
    for name in (f"R&D/{new_id(rng)} #2", *(texts.with_each(texts.ONE_LINE[start::2])(rng) for start in (0, 1))):
        project, call = projects.plant(rng, name), server.call("project_status", project_id=name)
        expect_status(call, project, next_step='escape it with quote(project_id, safe="")')


def call_with(server, projects, name, broken):
    """`broken` has a fault for some of the parts."""

    def respond(request):
        fault = broken.get(projects.part_of(request))
        return fault.reply(projects, request) if fault else projects.respond(request)

    with projects.answering(respond):
        call = server.call("project_status", project_id=name)
    return call.given(", and ".join(f"for {part} the tracker {fault}" for part, fault in broken.items()))


def test_empty_parts(server, projects, rng):
    """A project with no tasks and no team yet is not a failure."""
    project = projects.plant(rng, name := new_id(rng))
    project.update(tasks=[], team=[])
    expect_status(server.call("project_status", project_id=name).given("its tasks and team were []"), project)
    project["budget"] = {"total": 0, "spent": 0}
    for lost in (["tasks", "team"], ["tasks", "budget"], ["budget", "team"]):
        projects.projects[name := new_id(rng)] = project
        call = call_with(server, projects, name, dict.fromkeys(lost, faults.Fault(500)))
        advice = "test with `is None`, since an empty list is false too"
        expect_status(call.given("its tasks and team were []"), project, lost, advice)


@check(weight=2)
def test_fetched_together(server, projects, rng):
    """The three requests are in flight at once."""
    project = projects.plant(rng, name := new_id(rng))
    with projects.stalling(None):
        pending = server.begin("project_status", {"project_id": name})
        together = server.wait_until(lambda: set(map(projects.part_of, projects.requests)) >= set(PARTS))
        seen = ", ".join(map(str, projects.requests)) or "no request"
        other_project = projects.plant(rng, other_name := new_id(rng))
        other = server.begin("project_status", {"project_id": other_name})
        if together:
            server.wait_until(lambda: len(projects.requests) >= 2 * len(PARTS), idle_seconds=0.1)
    other_call = other.result().given("another call was running")
    call = pending.result().given("the tracker held its replies until it had all three requests")
    call.expect(
        together,
        received=f"the tracker saw only {seen}",
        expected="three requests before the first reply",
        next_step=tagged(
            "one_after_another",
            "start all three with asyncio.gather, on an httpx.AsyncClient: httpx.get would block the others",
        ),
    )
    advice = "keep the client and the results inside the tool, so that each call has its own"
    expect_status(call.given("a second call ran meanwhile"), project, next_step=advice)
    expect_status(other_call, other_project, next_step=advice)


def broken_parts(rng):
    kinds = [faults.failure(rng), rng.choice(faults.NOT_JSON)]
    return {part: rng.choice(kinds) for part in several(rng, lambda rng: rng.choice(PARTS), 1, 2)}


class Latin1Page:
    """A fault on which .json() raises UnicodeDecodeError."""

    def __str__(self):
        return "answered 200 with a web page in Latin-1"

    def reply(self, service, request):
        return Reply(200, "<p>Accès refusé</p>".encode("latin-1"), {"Content-Type": "text/html; charset=iso-8859-1"})


LATIN_1 = Latin1Page()
NOT_UTF_8 = tagged("not_utf8", "catch ValueError from .json(): a body that is not UTF-8 raises no JSONDecodeError")
BROKEN = [
    {"tasks": faults.Fault(500)},
    {"budget": faults.DROPS[0]},
    {"team": faults.NOT_JSON[0], "tasks": faults.NOT_JSON[1]},
    {"tasks": faults.Fault(404), "team": faults.DROPS[1]},
    {"budget": faults.Fault(503, "good"), "team": faults.Fault(403, "good")},
    {"budget": LATIN_1},
    {"budget": faults.Fault(404), "team": faults.Fault(429)},
]


@check(weight=2)
@for_all(broken=broken_parts, always=BROKEN, cases=0)
def test_a_part_fails(server, projects, rng, broken):
    """A part that fails is None and is named, and the others are kept."""
    project = projects.plant(rng, name := new_id(rng))
    advice = NOT_UTF_8 if LATIN_1 in broken.values() else KEEP_THE_REST
    expect_status(call_with(server, projects, name, broken), project, list(broken), advice)


def test_every_part_fails(server, projects, rng):
    """When all three parts fail, as for an unknown project, the call is a tool error."""
    advice = "raise ToolError when no part arrived: a report of nothing is not a success"
    server.call("project_status", project_id=new_id(rng)).given("the tracker answered 404 three times").expect_error(
        advice
    )
    projects.plant(rng, name := new_id(rng))
    broken = dict(zip(PARTS, (faults.Fault(500), faults.DROPS[0], faults.NOT_JSON[0]), strict=True))
    call_with(server, projects, name, broken).expect_error(advice)
    call = server.call("project_status", project_id=name).given("the tracker had failed, and was now well again")
    expect_status(call, projects.projects[name], next_step="keep nothing from a failed call")
    projects.requests.clear()
    call = call_with(server, projects, name, broken)
    if projects.requests:  # A cache may answer without asking.
        call.expect_error("a part that failed is None, even if an earlier call had it")


@check(needs="test_every_part_fails", background=True)
def test_stalled_tracker(answer, projects, rng):
    """A request that stalls has failed after UPSTREAM_TIMEOUT."""
    slow = rng.choice(PARTS)

    def attempt(timeout):
        server, over = answer.serve(env={"UPSTREAM_TIMEOUT": str(timeout)}), threading.Event()
        gates = iter([late := threading.Event()])  # Only the first request for that part is answered just too late.

        def respond(request):
            if projects.part_of(request) == slow:
                next(gates, over).wait(timeout + STALL_SECONDS)
            return projects.respond(request)

        project = projects.plant(rng, name := new_id(rng))
        with projects.answering(respond):
            before = len(projects.requests)
            pending = server.begin("project_status", {"project_id": name})
            server.wait_until(lambda: slow in map(projects.part_of, projects.requests[before:]) or pending.done)
            server.wait_until(lambda: pending.done, idle_seconds=timeout * 1.25)
            late.set()
            call = pending.result()
        over.set()
        call.given(f"UPSTREAM_TIMEOUT was {timeout}, and {slow} took longer")
        call.expect_waited(timeout)
        call.expect_success(KEEP_THE_REST)
        with common.advising(f"pass timeout=TIMEOUT to the client, and {KEEP_THE_REST}"):
            expect_status(call, project, [slow])

    try:
        attempt(0.2)
    except Failure:  # On a busy machine, the other parts can be too slow for that as well.
        attempt(1.5)


test_stdout_is_clean = common.stdout_is_clean
