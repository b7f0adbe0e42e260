"""parallel_calls: the checks that students get."""

import threading

from hosts import ANSWER, expect_answer, expect_told
from mcplings.checking import call, check, patience, tagged

READS = {"annotations": {"readOnlyHint": True}}
# Seconds of idling. The long wait is for what a right answer does, and the short one for what it does not.
LONG, SHORT = 2.0, 0.1
GATHER = tagged(
    "one_by_one",
    "start them all with asyncio.gather(*[…]); an await inside a loop finishes each call before the next begins",
)


class Shelf:
    """The tools look and put. A call about one of `items` waits until that item is let go."""

    def __init__(self, agent, items):
        self.agent = agent
        self.gates = {item: threading.Event() for item in items}
        agent.backend.add_tool("look", self.handle, "Look for an item.", READS, item="string")
        agent.backend.add_tool("put", self.handle, "Put an item on the shelf.", item="string")

    def handle(self, arguments):
        self.gates[arguments["item"]].wait()
        return self.result(arguments["item"])

    @staticmethod
    def result(item):
        return f"{item[::-1].upper()} is its code."

    def arrived(self, process, count):
        """The items of the calls that have arrived, once there are `count` and the host has nothing more to send."""
        calls = self.agent.backend.calls
        process.wait_until(lambda: calls, poll=0.01)
        process.wait_until(lambda: len(calls) >= count, LONG * patience(), poll=0.01)
        process.wait_until(lambda: len(calls) > count, SHORT, poll=0.01)
        return [each.arguments.get("item") for each in calls]

    def ask(self, calls, *steps, later=()):
        """Each step is the items to let go, and how many calls should then have arrived. Gives what had.

        `later` holds the calls of each further reply.
        """
        seen = []

        def meanwhile(process):
            try:
                for items, count in steps:
                    for item in items:
                        self.gates[item].set()
                    seen.append(self.arrived(process, count))
            finally:
                for gate in self.gates.values():
                    gate.set()

        self.agent.model.play(calls, *later, ANSWER)
        return self.agent.ask("What is on the shelf?", meanwhile=meanwhile), seen

    def expect_results(self, run, failures=0):
        """`failures` is how many calls came first, and never reached the server."""
        next_step = tagged(
            "in_the_order_of_finishing", "return one text for each call, in the order of the calls, as gather does"
        )
        expect_answer(run, next_step)
        expect_told(run, [...] * failures + [self.result(item) for item in self.gates], next_step)
        run.expect(len(run.calls) == len(self.gates), "each call made once", "run each call once", run.called)


@check(gate=True, visible=True, weight=3)
def test_together(agent):
    """Three read-only calls are in flight together, and each gets its own result."""
    items = ["tea", "rice", "salt"]
    shelf = Shelf(agent, items)
    run, (first, _) = shelf.ask([call("look", item=item) for item in items], ([], 3), (items[1:], 3))
    run.given("the model made three read-only calls, and the server answered the first one last")
    run.expect(len(first) >= 3, "all three before any reply", GATHER, f"{len(first)} of the calls reached the server")
    shelf.expect_results(run)
