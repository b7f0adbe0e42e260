"""evals: a harness that gives each reply what it is worth. A check's cases all err one way, so that none cancel out."""

from mcplings.checking import Message, ToolCall, call, check, every, for_all, show
from visible import test_evals as visible
from visible.test_evals import FAILS, REFUND, RIGHT, WRONG_ARGUMENTS, WRONG_TOOL, Case

GOOD = call("refund_order", **REFUND)
LONG_ID = REFUND | {"order_id": 10**100 + 1}

evaluate = visible.evaluate
test_three_runs = visible.test_three_runs


def once(mark, *rows):
    return lambda rng: every(rng, [Case(tool, arguments, [(turn, mark)]) for tool, arguments, turn in rows])


@check(weight=2)
@for_all(
    labelled=once(
        RIGHT,
        ("refund_order", REFUND, ToolCall("refund_order", '{ "amount_cents":450.0,\n"order_id":1031}')),
        ("refund_order", REFUND, Message("assistant", "I will refund it.", (GOOD,))),
        ("refund_order", LONG_ID, call("refund_order", **LONG_ID)),
        (None, {}, "I could call refund_order, but I will not."),
        ("find_orders", {}, call("find_orders")),
        ("count_orders", {}, call("count_orders")),
        ("find_orders", {}, call("find_orders", status="any", late=False, email=None)),
        ("find_orders", {"limit": 20, "late": False, "email": None}, call("find_orders")),
        ("find_orders", {"email": "é@example.com"}, ToolCall("find_orders", '{"email": "\\u00e9@example.com"}')),
        ("find_products", {}, call("find_products", limit=5.0)),
        ("find_orders", {"limit": 0, "status": ""}, call("find_orders", status="", limit=0)),
    ),
    cases=1,
)
def test_right_calls(evaluate, labelled):
    """The same arguments count as right, however they are written, with or without their defaults."""
    if labelled:
        advice = "decode the arguments, fill in that tool's defaults on both sides, and compare with no rounding; "
        evaluate(labelled, advice + "properties may be absent")


@check(weight=2)
@for_all(
    labelled=once(
        WRONG_ARGUMENTS,
        ("refund_order", REFUND, call("refund_order", order_id=1031)),
        ("refund_order", REFUND, call("refund_order", **REFUND, reason="late")),
        ("refund_order", REFUND, call("refund_order", **REFUND, reason=None)),
        ("refund_order", REFUND, call("refund_order", order_id="1031", amount_cents=450)),
        ("refund_order", REFUND, call("refund_order", order_id=450, amount_cents=1031)),
        ("refund_order", REFUND, call("refund_order", order_id=1031, amount_cents=450.0000001)),
        ("find_orders", {"limit": 1234567890123.25}, call("find_orders", limit=1234567890123.26)),
        ("refund_order", LONG_ID, call("refund_order", **REFUND | {"order_id": 10**100})),
        ("find_orders", {}, ToolCall("find_orders", '{"limit": ')),
        ("find_orders", {}, ToolCall("find_orders", "")),
        ("find_orders", {}, ToolCall("find_orders", "[]")),
        ("find_orders", {}, ToolCall("find_orders", "null")),
        ("find_orders", {}, ToolCall("find_orders", '"{}"')),
        ("find_orders", {"limit": 3}, ToolCall("find_orders", "{'limit': 3}")),
        ("find_orders", {"limit": 3}, ToolCall("find_orders", '{"limit": 3} Done.')),
        ("find_orders", {"limit": 3}, call("find_orders", Limit=3)),
        ("find_orders", {}, call("find_orders", limit=0)),
        ("find_orders", {}, call("find_orders", status=None)),
        ("find_orders", {}, call("find_orders", late=0)),
        ("find_orders", {"limit": 1}, call("find_orders", limit=True)),
        ("find_orders", {"late": True}, call("find_orders", late=1)),
        ("find_orders", {"status": "paid"}, call("find_orders", status="Paid")),
        ("find_orders", {"status": "paid"}, call("find_orders", status="paid ")),
        ("find_orders", {"status": "paid"}, call("find_orders")),
        ("find_orders", {"email": "é@example.com"}, call("find_orders", email="e\u0301@example.com")),
        ("find_orders", {"limit": 0}, call("find_orders")),
        ("find_orders", {}, call("find_orders", email="")),
        ("find_products", {}, call("find_products", limit=20)),
        ("find_products", {}, call("find_products", status="any")),
        ("refund_order", REFUND | {"reason": None}, GOOD),
        ("find_orders", {"status": "null"}, call("find_orders", status=None)),
    ),
    cases=1,
)
def test_wrong_arguments(evaluate, labelled):
    """Other arguments, or ones that cannot be read, are a right tool and a wrong call."""
    if labelled:
        advice = "compare keys and exact values, with no float() or Decimal.normalize(), which round a long id; "
        advice += "bad JSON, even an empty text, is wrong; True == 1 and False == 0"
        evaluate(labelled, advice)


@check(weight=2)
@for_all(
    labelled=once(
        WRONG_TOOL,
        ("refund_order", REFUND, [GOOD, GOOD]),
        ("refund_order", REFUND, [GOOD, call("find_orders")]),
        ("refund_order", REFUND, call("refund", **REFUND)),
        ("refund_order", REFUND, call("refund_orders", **REFUND)),
        ("refund_order", REFUND, call("Refund_Order", **REFUND)),
        ("refund_order", REFUND, f"refund_order({GOOD.arguments})"),
        ("find_orders", {"limit": 3}, call("find_products", limit=3)),
        ("find_orders", {}, "There are none."),
        (None, {}, call("find_orders")),
        (None, {}, [GOOD, GOOD]),
        (None, {}, ToolCall("no_such_tool", "{")),
    ),
    cases=1,
)
def test_wrong_tool(evaluate, labelled):
    """Another tool, a second call or a missing one earns nothing."""
    if labelled:
        evaluate(labelled, "the list of the called names must be just the label's tool, or empty if that is null")


def some_runs(rng):
    turns = [(GOOD, RIGHT), (call("refund_order"), WRONG_ARGUMENTS), ("No.", WRONG_TOOL)]
    return Case("refund_order", REFUND, [rng.choice(turns) for _ in range(12)])


def test_asks_fairly(evaluate, agent, rng):
    """Each run is a new conversation with every tool on offer, and no tool is called."""
    cases = [some_runs(rng), Case(None, {}, [("Hello.", RIGHT), (GOOD, WRONG_TOOL)] * 6)]
    run, questions = evaluate(cases, "count every run of every question")
    run.expect(not run.calls, "no call", "only read the model's reply: an eval must not pay refunds", run.called)
    run.expect(len(run.prompts) == 24, "24 requests", "send one request for each run", f"{len(run.prompts)} requests")
    for prompt in run.prompts:
        expect_question_alone(run, prompt, questions)
        expect_free_choice(run, prompt, agent.backend.tools)


def expect_question_alone(run, prompt, questions):
    alone = sum(map(prompt.holds, questions)) == 1 and all(each.role != "assistant" for each in prompt.messages)
    hints = prompt.holds(show(REFUND["order_id"])) or prompt.holds("refund_order") != prompt.holds("find_orders")
    advice = "make a new list of messages for each request, with the question and nothing of its label"
    run.expect(alone and not hints, "the question alone", advice, show(prompt.text))


def expect_free_choice(run, prompt, tools):
    free = prompt.tools.keys() == tools.keys() and prompt.tool_choice == "auto"
    received = f"the tools {', '.join(prompt.tools)}, and tool_choice {prompt.tool_choice}"
    run.expect(free, "a free choice among all the tools", "pass tools=tools, and no tool_choice", received)
    advice = "leave out parallel_tool_calls, or the eval can never see a second call"
    may_call_several = prompt.body.get("parallel_tool_calls") is not False
    run.expect(may_call_several, "a free choice of how many calls to make", advice, "parallel_tool_calls: false")
    for name, offered in prompt.tools.items():
        wanted, got = (
            [tools[name]["description"], tools[name]["inputSchema"]],
            [offered.description, offered.parameters],
        )
        run.expect(
            got == wanted, f"{name} with {show(wanted)}", "pass tools=tools, and change nothing in it", show(got)
        )


RUNS = {"r": (GOOD, RIGHT), "a": (call("refund_order"), WRONG_ARGUMENTS), "t": ("No.", WRONG_TOOL)}
RUNS |= {"f": (403, FAILS), "5": (500, FAILS), "d": (0, FAILS), "b": (400, FAILS), "u": (401, FAILS), "n": (404, FAILS)}
RUNS |= {"q": (429, FAILS)}


def of_letters(*words):
    return lambda rng: every(rng, [Case("refund_order", REFUND, [RUNS[each] for each in word]) for word in words])


@for_all(labelled=of_letters("rar", "rrr", "ata", "ttr", "ttt", "rrt"), cases=1)
def test_unsteady(evaluate, labelled):
    """A question is unsteady if only some of its runs have a right call."""
    if labelled:
        evaluate(labelled, "list a question once, in the file's order, if its right calls are more than 0 and not all")


# A failure that a client may retry comes only at the end, where the retry fails too.
@for_all(labelled=of_letters("frrrr5", "fbund5", "arbtrq"), cases=1)
def test_failed_requests(evaluate, labelled):
    """A request that fails is counted apart, and the eval goes on."""
    if labelled:
        evaluate(labelled, "catch openai.APIError round each request, add 1 to failed, and count that run nowhere else")
