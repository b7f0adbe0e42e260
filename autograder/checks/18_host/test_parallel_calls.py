"""parallel_calls: read-only calls overlap, up to a limit, and any others keep their order."""

from hosts import ANSWER, expect_answer, expect_told
from mcplings.checking import Result, ToolCall, call, check, coined, tagged
from visible import test_parallel_calls as visible
from visible.test_parallel_calls import READS, Shelf

AT_ONCE = 3

test_together = visible.test_together


@check(weight=2)
def test_limit(agent, rng):
    """At most three calls run at a time, and the next starts as soon as one ends."""
    items = [f"{coined(rng)}{number}" for number in range(rng.randint(5, 7))]
    shelf = Shelf(agent, items)

    def one_that_began():
        yield from [each.arguments["item"] for each in agent.backend.calls[1:2]]

    calls = [call("look", item=item) for item in items]
    run, (first, then) = shelf.ask(calls, ([], AT_ONCE), (one_that_began(), AT_ONCE + 1))
    run.given(f"the model made {len(items)} read-only calls, and the server answered one and held the others")
    run.expect(
        (len(first), len(then)) == (AT_ONCE, AT_ONCE + 1),
        received=f"{len(first)} calls arrived at first, and {len(then) - len(first)} more after that one reply",
        expected=f"{AT_ONCE} at first, and then 1 more",
        next_step=tagged(
            "a_semaphore_for_each_call",
            "make one asyncio.Semaphore(AT_ONCE) for all the calls, and run each inside `async with` it",
        ),
    )
    shelf.expect_results(run)


@check(weight=3)
def test_order(agent, rng):
    """If one call changes something, they all run one at a time, in order."""
    items = [f"{coined(rng)}{number}" for number in range(3)]
    shelf = Shelf(agent, items)
    calls = [call(tool, item=item) for tool, item in zip(["look", "put", "look"], items, strict=True)]
    run, seen = shelf.ask(calls, ([], 1), (items[:1], 2))
    run.given(f"the model called look, put and look, for {', '.join(items)}; put is not read-only")
    run.expect(
        seen == [items[:1], items[:2]],
        received=f"before any reply the server had calls for {seen[0]}, and after the first reply for {seen[1]}",
        expected="each call only once the one before it has its result",
        next_step="gather only if all(…) of the calls are read-only, and otherwise await them one by one",
    )
    shelf.expect_results(run)


@check(weight=2)
def test_failure(agent, rng):
    """A call that fails is reported, and the others keep their results."""
    good, bad, code = (coined(rng) for _ in range(3))
    replies = {good: code, bad: Result.error(f"There is no {bad}.")}
    agent.backend.add_tool("look", lambda arguments: replies[arguments["item"]], "", READS, item="string")
    agent.backend.add_tool("put", lambda arguments: replies[arguments["item"]], item="string")
    turns = [[call(tool, item=bad), ToolCall(tool, '{"item": '), call(tool, item=good)] for tool in ("look", "put")]
    agent.model.play(*turns, ANSWER)
    run = agent.ask("What is on the shelf?")
    run.given("in each of two replies, one call failed, one had broken arguments and one was good")
    next_step = "put try and except Exception around each run_call, in both cases, and return the error as a string"
    expect_answer(run, next_step)
    expect_told(run, [f"There is no {bad}.", None, code] * 2, next_step)
