"""project_status: the checks that students get."""

from mcplings.checking import PARTS, check, common, show, tagged

HOW = {
    "tasks": 'count the tasks whose status is "done", and all the tasks',
    "budget": "remaining is the budget's total minus what is spent",
    "team": "list the name of each item, in the service's order",
}

test_starts = common.starts
test_has_tool = common.has_tool("project_status", "project_id")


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
            advice = tagged(
                "empty_is_taken_for_lost",
                "only a request that failed gives None; test with `is None`, since an empty list is false too",
            )
        call.expect(found == right, f"{part}: {show(right)}", advice, f"{part}: {show(status[part])}")
    named = status["unavailable"]
    call.expect(
        isinstance(named, list) and sorted(map(str, named)) == sorted(lost),
        received=f"unavailable: {show(named)}",
        expected=tagged("does_not_name_the_lost_part", f"unavailable: {show(list(lost))}"),
        next_step="list the name of each part whose request failed, and no other",
    )


@check(gate=True, weight=0, visible=True)
def test_example(server, projects):
    """The status of weather-app has its tasks, budget and team."""
    expect_status(server.call("project_status", project_id="weather-app"), projects.projects["weather-app"])
