"""parallel_calls: read-only calls overlap, up to a limit, and any others keep their order."""

from hosts import ANSWER, expect_answer, expect_told, protocol_error
from mcplings.checking import Result, ToolCall, call, check, coined, tagged, texts
from visible import test_parallel_calls as visible
from visible.test_parallel_calls import READS, Shelf

AT_ONCE = 3

test_together = visible.test_together


@check(weight=2, background=True)
def test_limit(agent, rng):
    """At most three calls run at a time, and the next starts as soon as one ends or fails."""
    items = [f"{coined(rng)}{number}" for number in range(AT_ONCE + 2)]
    shelf = Shelf(agent, items)

    def last_that_began():
        """If the calls were dealt out to three workers beforehand, this one's worker has no other."""
        began = [each.arguments.get("item") for each in agent.backend.calls]
        yield from [item for item in items if item in began][-1:]

    agent.backend.add_tool("weigh", shelf.handle, "Weigh an item.", READS, item="string")
    calls = [call(("look", "weigh")[place % 2], item=item) for place, item in enumerate(items)]
    broken = [ToolCall(tool, '{"item": ') for tool in ("look", "weigh") * 17]
    steps = ([], AT_ONCE), (last_that_began(), AT_ONCE + 1)
    run, (first, then) = shelf.ask([ToolCall("put", '{"item": ')], *steps, later=[broken + calls])
    run.given(f"after a reply that called put, the model made {len(broken + calls)} read-only calls")
    run.given(f"put and the first {len(broken)} of those failed on broken arguments")
    run.given("the server answered one of the rest, and held the others")
    if not first:
        expect_answer(run, "put try and except Exception around each run_call, and run every call, however many")
    run.expect(
        (len(first), len(then)) == (AT_ONCE, AT_ONCE + 1),
        received=f"{len(first)} calls arrived at first, and {len(then) - len(first)} more after that one reply",
        expected=f"{AT_ONCE} at first, and then 1 more",
        next_step=tagged(
            "a_semaphore_for_each_call",
            "make one asyncio.Semaphore(AT_ONCE) for all the calls, and run each inside `async with` it, "
            "so that a call that fails gives up its place too; judge each reply by its own calls",
        ),
    )
    shelf.expect_results(run, failures=1 + len(broken))


@check(weight=3, background=True)
def test_order(agent, rng):
    """If one call changes something, they all run one at a time, in order."""
    items = [f"{coined(rng)}{number}" for number in range(9)]
    shelf = Shelf(agent, items)
    tools = ["look", "look", "put", "look", "look", *["put"] * 4]
    calls = [call(tool, item=item) for tool, item in zip(tools, items, strict=True)]
    stops = (0, 2, 3, 5)
    run, arrived = shelf.ask(calls[:5], *((items[:done], done + 1) for done in stops), later=[calls[5:]])
    run.given(f"the model called {', '.join(tools[:5])}, for {', '.join(items[:5])}; put is not read-only")
    run.given(f"its next reply called put for each of {', '.join(items[5:])}")
    seen = dict(zip(stops, arrived, strict=True))
    done = next((done for done in stops if seen[done] != items[: done + 1]), None)
    run.expect(
        done is None,
        received=f"after {done} replies the server had calls for {seen[done or 0]}",
        expected="each call only once the one before it has its result",
        next_step="gather only if all(…) of the calls are read-only, and otherwise await them one by one",
    )
    shelf.expect_results(run)


@check(weight=2)
def test_failure(agent, rng):
    """A call that fails is reported, and the others keep their results."""
    good, bad = coined(rng), coined(rng)
    code, failed = f"A line.\n{texts.lengthy(coined(rng))}", f'No "C:\\tmp".\n{texts.lengthy(bad)}'
    replies = {good: code, bad: Result.error(failed)}
    agent.backend.add_tool("look", lambda arguments: replies[arguments["item"]], "", READS, item="string")
    agent.backend.add_tool("put", lambda arguments: replies[arguments["item"]], item="string")
    turns = [
        [call(tool, item=good), *[call(tool, item=bad)] * AT_ONCE, ToolCall(tool, '{"item": '), call(tool, item=good)]
        for tool in ("look", "put")
    ]
    # With more good calls than places, one surely starts after another has ended.
    turns[0] += [call("look", item=good) for _ in range(AT_ONCE - 1)]
    agent.backend.add_tool("count", lambda _: "Nine.", "", READS)
    agent.backend.add_tool("dust", lambda _: "", "", READS)
    agent.model.play(*turns, call("count"), [call("dust"), call("look", item=good)], ANSWER)
    with protocol_error(agent.backend, "count", refusal := f"Ask for {coined(rng)}."):
        run = agent.ask("What is on the shelf?")
    run.given("two replies each had a good call, three that failed, broken arguments and repeats of the good call")
    run.given("a third had just one call, which got a protocol error; in a fourth, the first result was empty")
    next_step = (
        "put try and except Exception around each run_call, in both cases, and return all of str(error), not its repr"
    )
    expect_answer(run, next_step)
    told = [code, *[failed] * AT_ONCE, "Expecting value", code]
    expect_told(run, [*told, *[code] * (AT_ONCE - 1), *told, refusal, ..., code], next_step)
    count = 2 * (AT_ONCE + 2) + (AT_ONCE - 1) + 3
    once = "run each call once, even if it fails or repeats another"
    run.expect(len(run.calls) == count, f"{count} calls", once, f"{len(run.calls)} calls")
