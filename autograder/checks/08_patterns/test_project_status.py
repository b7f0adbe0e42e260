"""project_status: an aggregator over a project's tasks, budget and team."""

from mcplings.checking import check, common, show
from mcplings.standins import Reply
from mcplings.standins.projects import PARTS

HOW = {
    "tasks": 'count the tasks whose status is "done", and all the tasks',
    "budget": "remaining is the budget's total minus what is spent",
    "team": "list the name of each item, in the service's order",
}
KEEP_THE_REST = "catch the failure of each request by itself, or pass return_exceptions=True to gather"

test_starts = common.starts
test_has_tool = common.has_tool("project_status", "project_id")


def new_id(rng):
    return f"project-{rng.getrandbits(32):x}"


def expect_status(call, project, lost=(), next_step="read the error: it says what went wrong"):
    status = call.expect_object(*PARTS, "unavailable", next_step=next_step)
    tasks, budget = project["tasks"], project["budget"]
    wanted = {
        "tasks": {"done": sum(task["status"] == "done" for task in tasks), "total": len(tasks)},
        "budget": {"spent": budget["spent"], "remaining": budget["total"] - budget["spent"]},
        "team": [group["name"] for group in project["team"]],
    }
    for part in PARTS:
        found, right = status[part], None if part in lost else wanted[part]
        if isinstance(found, dict) and isinstance(right, dict):
            found = {key: found.get(key) for key in right}
        advice = "a part that failed is None: a model would take 0 or [] for a fact" if part in lost else HOW[part]
        if found is None or (part not in lost and not project[part]):
            advice = "only a request that failed gives None; test with `is None`, since an empty list is false too"
        call.expect(found == right, f"{part}: {show(right)}", advice, f"{part}: {show(status[part])}")
    named = status["unavailable"]
    call.expect(
        isinstance(named, list) and sorted(map(str, named)) == sorted(lost),
        received=f"unavailable: {show(named)}",
        expected=f"unavailable: {show(list(lost))}",
        next_step="list the name of each part whose request failed, and no other",
    )


@check(gate=True, weight=0, visible=True)
def test_example(server, projects):
    """The status of weather-app has its tasks, budget and team."""
    expect_status(server.call("project_status", project_id="weather-app"), projects.projects["weather-app"])


@check(gate=True, weight=3)
def test_any_project(server, projects, rng):
    """The status is what the tracker reports for the project asked."""
    project = projects.plant(rng, name := new_id(rng))
    expect_status(server.call("project_status", project_id=name), project)


def test_id_is_escaped(server, projects, rng):
    """A project's id stays one piece of the URL."""
    project = projects.plant(rng, name := f"R&D/{new_id(rng)} #2")
    call = server.call("project_status", project_id=name)
    expect_status(call, project, next_step='escape it with quote(project_id, safe="")')


def test_empty_parts(server, projects, rng):
    """A project with no tasks and no team yet is not a failure."""
    project = projects.plant(rng, name := new_id(rng))
    project.update(tasks=[], team=[])
    expect_status(server.call("project_status", project_id=name).given("its tasks and team were []"), project)


@check(weight=2)
def test_fetched_together(server, projects, rng):
    """The three requests are in flight at once."""
    project = projects.plant(rng, name := new_id(rng))
    with projects.stalling(None):
        pending = server.begin("project_status", {"project_id": name})
        together = server.wait_until(lambda: set(map(projects.part_of, projects.requests)) >= set(PARTS))
        seen = ", ".join(map(str, projects.requests)) or "no request"
    call = pending.result().given("the tracker held its replies until it had all three requests")
    call.expect(
        together,
        received=f"the tracker saw only {seen}",
        expected="three requests before the first reply",
        next_step="start all three with asyncio.gather, on an httpx.AsyncClient: httpx.get would block the others",
    )
    expect_status(call, project)


@check(weight=2)
def test_a_part_fails(server, projects, rng):
    """A part that fails is None and is named, and the others are kept."""
    for lost, responder, how in (
        (["tasks"], lambda _: projects.error(500), "answered 500"),
        (["budget"], projects.hang_up, "dropped the connection"),
        (["team"], lambda _: Reply.text("<h1>Sign in</h1>", kind="text/html"), "answered 200 with HTML"),
        (rng.sample(PARTS, 2), lambda _: projects.error(403), "answered 403"),
    ):

        def partly(request, lost=lost, responder=responder):
            return responder(request) if projects.part_of(request) in lost else projects.respond(request)

        project = projects.plant(rng, name := new_id(rng))
        with projects.answering(partly):
            call = server.call("project_status", project_id=name).given(f"for {' and '.join(lost)} the tracker {how}")
        expect_status(call, project, lost, KEEP_THE_REST)


def test_every_part_fails(server, rng):
    """When all three parts fail, as for an unknown project, the call is a tool error."""
    call = server.call("project_status", project_id=new_id(rng)).given("the tracker answered 404 three times")
    call.expect_error("raise ToolError when no part arrived: a report of nothing is not a success")


@check(needs="test_every_part_fails")
def test_stalled_tracker(answer, projects, rng):
    """A request that stalls has failed after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=common.SHORT_TIMEOUT)
    projects.plant(rng, name := new_id(rng))
    with projects.stalling():
        call = server.call("project_status", project_id=name)
    call.given("UPSTREAM_TIMEOUT was 0.2, and each part took over ten times as long")
    call.expect_error("pass timeout=TIMEOUT to the client")


test_stdout_is_clean = common.stdout_is_clean
