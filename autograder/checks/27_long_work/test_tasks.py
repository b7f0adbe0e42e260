"""tasks: who gets a task, how each ends, and what cancelling stops."""

from mcplings.checking import META, Observation, check, faults, show, tagged
from visible import test_tasks as visible
from visible.test_tasks import DECLARED, START, ask, expect_report, expect_status, outcome, start

OVER_AN_HOUR = 3700
LATER_TASKS = 100
AT_ONCE = 20

service, accounts, clock, server = visible.service, visible.accounts, visible.clock, visible.server
test_starts, test_task = visible.test_starts, visible.test_task


def task_for(server, arguments, meta=DECLARED):
    """For a call that the service does not hold, and whose task may have ended already."""
    call = server.begin("build_report", arguments, meta).result().given("with the Tasks extension declared")
    task_id = call.result.get("taskId")
    call.expect(call.result.get("resultType") == "task" and isinstance(task_id, str), "a task", START, show(call.reply))
    return task_id


@check(weight=2)
def test_ordinary(server, accounts, rng):
    """Without the extension, and for another tool, the result is the ordinary one."""
    advice = "return await call_next() unless the tool is build_report and this very request declares the extension"
    other = {f"{META}clientCapabilities": {"extensions": {f"{META}ui": {}}}}
    for meta, what in ((None, "no extension"), (other, "only another extension")):
        month = accounts.month(rng, held=False)
        call = server.begin("build_report", {"month": month}, meta).result().given(f"the request declares {what}")
        call.expect(accounts.figures[month] in call.text, "the report itself", advice, show(call.reply))
    call = server.call("build_report", month=accounts.month(rng, held=False, known=False))
    call.given("the request declares no extension, and the tool raised ToolError").expect_error(advice)
    both = {f"{META}clientCapabilities": {"extensions": {f"{META}ui": {}, f"{META}tasks": {}}}}
    month = accounts.month(rng, held=False)
    expect_report(server, accounts, month, task_for(server, {"month": month}, both))
    call = server.begin("currency", {}, DECLARED).result().given("the request declares the Tasks extension")
    call.expect(call.text == "EUR", "EUR", advice, show(call.reply))


def end_badly(server, accounts, rng):
    """Two tasks that fail and one that is cancelled, none of which may keep a place. Gives the last one's id."""
    for arguments in ({}, {"month": accounts.month(rng, held=False, known=False)}):
        outcome(server, task_for(server, arguments))
    ask(server, "tasks/cancel", task_id := start(server, accounts, accounts.month(rng)))
    return task_id


@check(weight=1)
def test_side_by_side(server, accounts, clock, rng):
    """Tasks run side by side, each with its own result, which can be read again."""
    cancelled = end_badly(server, accounts, rng)
    months = [accounts.month(rng) for _ in range(3)]
    accounts.figures[months[0]] += ", and tea" * 2200 + ", and a mug"
    tasks = {month: start(server, accounts, month) for month in months}
    again = accounts.month(rng)
    twins = [start(server, accounts, again) for _ in range(AT_ONCE - len(months))]
    busy = Observation(f"build_report {AT_ONCE} times, all held by the service, after others failed or were cancelled")
    busy.expect(
        server.wait_until(lambda: len(accounts.asked(again)) >= len(twins)),
        f"{AT_ONCE} requests to the service",
        "start each task's work at once, for whatever month; if you count places, give each back in a finally",
        "fewer, since some tasks waited for others",
    )
    clock.advance(400)
    advice = "keep each task and its whole result under its own id, set no time limit, and remove nothing"
    for month in (months[1], months[2], months[0]):
        expect_status(
            ask(server, "tasks/get", tasks[month]).given("its request was held for minutes"), "working", advice
        )
        accounts.held[month].set()
        expect_report(server, accounts, month, tasks[month], advice)
    whole = tagged("text_only", "store on_the_wire(result) of the very result that call_next() gives")
    for month in months:
        result = expect_report(server, accounts, month, tasks[month], advice)
        result.expect(result.structured == {"result": result.text}, "structuredContent too", whole, show(result.result))
    for month in months:
        asked = len(accounts.asked(month))
        call = ask(server, "tasks/get", tasks[month])
        call.expect(
            asked == 2, "work that was done once", "call call_next() only once", f"{asked} requests for {month}"
        )
    accounts.let_go()
    for task_id in twins:
        expect_report(server, accounts, again, task_id, advice)
    # With no month, a task ends at once and costs no request.
    others = len(twins) + 2  # The third month's task and the last twin are newer than the second month's too.
    for pending in [server.begin("build_report", {}, DECLARED) for _ in range(LATER_TASKS - others)]:
        pending.result()
    clock.advance(OVER_AN_HOUR)
    twins.append(task_for(server, {"month": again}))
    expect_report(server, accounts, again, twins[-1], advice)
    advice = f"it had been read an hour and {LATER_TASKS} tasks ago: {advice}"
    expect_report(server, accounts, months[1], tasks[months[1]], advice)
    call = ask(server, "tasks/get", cancelled).given("an hour after tasks/cancel")
    call.expect("result" in call.reply, "the task", "keep a cancelled task too, and remove nothing", show(call.reply))
    seen = Observation(f"build_report {len(twins)} times for one month, the last when the others had completed")
    seen.expect(
        len(set(twins)) == len(twins), "a different task id each time", "call new_task() for every call", show(twins)
    )


@check(weight=2)
def test_tool_error(server, accounts, rng):
    """A call that fails completes its task, with isError and a ToolError's message."""
    month = accounts.month(rng, known=False) + " or the next" * 200 + " or the last"
    task_id = task_for(server, {"month": month})
    advice = 'catch ToolError, and complete with ToolResult(str(error), is_error=True); "failed" is for protocol errors'
    result = expect_status(outcome(server, task_id).given("the tool raised ToolError"), "completed", advice)
    result.expect_error(advice)
    result.expect(f"no sales for {month}" in result.text, f"the message: There are no sales for {month}.", advice)
    advice = "catch FastMCPError, which call_next() raises for these too, or the task is working for ever"
    unfit = outcome(server, task_for(server, {})).given("the call had no month")
    expect_status(unfit, "completed", advice).expect_error(advice)
    with faults.DROPS[0].at(accounts):
        crashed = outcome(server, task_for(server, {"month": accounts.month(rng, held=False)}))
    crashed.given("the service had dropped the connection, so httpx raised an exception")
    expect_status(crashed, "completed", advice).expect_error(advice)


@check(weight=2, background=True)
def test_cancel(server, accounts, rng):
    """Cancelling stops that task's work for good, and no other's."""
    before, month, after = months = [accounts.month(rng) for _ in range(3)]
    twin = start(server, accounts, before)
    tasks = {each: start(server, accounts, each) for each in months}
    advice = 'call .cancel() on that task\'s own asyncio task, and set its status to "cancelled"'
    call = ask(server, "tasks/cancel", tasks[month])
    call.expect("result" in call.reply, "an empty result", advice)
    expect_status(outcome(server, tasks[month]).given("after tasks/cancel"), "cancelled", advice)
    ask(server, "tasks/cancel", twin)
    expect_status(outcome(server, twin).given("after tasks/cancel"), "cancelled", advice)
    accounts.let_go()
    for other in (before, after):
        expect_report(
            server, accounts, other, tasks[other], f"other tasks were cancelled, one of them for {before}: {advice}"
        )
    went_on = server.wait_until(lambda: accounts.asked(month)[1:], idle_seconds=0.1)
    call.expect(not went_on, "no further request to the service", advice, "the work went on, and asked for the refunds")
    asked = len(accounts.asked(before))
    seen = Observation(f"two tasks for {before}, and tasks/cancel of the first")
    seen.expect(asked <= 3, "3 requests for that month", advice, f"{asked}")
    task_for(server, {"month": before})
    again = ask(server, "tasks/cancel", tasks[month]).given("for the second time")
    again.expect("result" in again.reply, "an empty result", 'keep the task, and do nothing unless it is "working"')
    expect_status(ask(server, "tasks/get", tasks[month]).given("well after tasks/cancel"), "cancelled", advice)


@check(weight=1)
def test_cancel_too_late(server, accounts, rng):
    """A task that has completed keeps its result, even an error."""
    task_id = start(server, accounts, month := accounts.month(rng))
    accounts.let_go()
    expect_report(server, accounts, month, task_id)
    ask(server, "tasks/cancel", task_id)
    advice = 'in cancel, do nothing unless the status is still "working"'
    expect_report(server, accounts, month, task_id, advice)
    task_id = task_for(server, {"month": accounts.month(rng, held=False, known=False)})
    ended = outcome(server, task_id).given("the tool raised ToolError")
    before = expect_status(ended, "completed", "catch FastMCPError, and complete the task with an error result").result
    ask(server, "tasks/cancel", task_id)
    call = ask(server, "tasks/get", task_id).given("after tasks/cancel of a task that had completed with an error")
    call.expect(expect_status(call, "completed", advice).result == before, show(before), advice, show(call.reply))
