"""project_status: an aggregator over a project's tasks, budget and team."""

from mcplings.checking import PARTS, Reply, check, common, tagged
from visible import test_project_status as visible
from visible.test_project_status import expect_status

KEEP_THE_REST = "catch the failure of each request by itself, or pass return_exceptions=True to gather"

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def new_id(rng):
    return f"project-{rng.getrandbits(32):x}"


test_example = visible.test_example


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
        next_step=tagged(
            "one_after_another",
            "start all three with asyncio.gather, on an httpx.AsyncClient: httpx.get would block the others",
        ),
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
