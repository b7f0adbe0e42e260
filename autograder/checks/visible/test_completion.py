"""completion: the checks that students get."""

import pytest
from mcplings.checking import Call, as_object, check, common, show
from shoppers import Shop

PROMPT = {"type": "ref/prompt", "name": "order_help"}
TEMPLATE = {"type": "ref/resource", "uri": "orders://order/{order_id}"}
NAMES = "sort the set of names for which name.casefold().startswith(argument.value.casefold()); LIKE will not do"


@pytest.fixture(scope="module")
def shop(answer):
    return Shop(answer)


@pytest.fixture
def server(answer, shop):
    shop.clear()
    return answer.shared(env=shop.env)


def expect_values(server, ref, name, typed, wanted, next_step, context=None):
    params = {"ref": ref, "argument": {"name": name, "value": typed}} | (
        {} if context is None else {"context": context}
    )
    call = Call(f"completion/complete {show(params)}", server.request("completion/complete", params))
    crashed = "return strings; context and context.arguments may be None, and a ref has .name or .uri but not both"
    call.expect("result" in call.reply, "a completion", crashed)
    got = as_object(call.result.get("completion"))
    call.expect(got.get("values") == wanted[:100], show(wanted[:100]), next_step, show(got.get("values")))
    counts = {key: got.get(key) for key in ("total", "hasMore")}
    more = len(wanted) > 100
    holds = bool(counts["hasMore"]) == more and counts["total"] in (len(wanted), len(wanted) if more else None)
    advice = "return every match, and FastMCP cuts and counts them"
    call.expect(holds, show({"total": len(wanted), "hasMore": more}), advice, show(counts))


test_starts = common.starts


@check(gate=True, visible=True)
def test_example(server, shop):
    """Sa suggests the customers whose names begin with it."""
    shop.customers("Sample Books", "Sample Cafe", "Trial Hotel")
    expect_values(server, PROMPT, "customer", "Sa", ["Sample Books", "Sample Cafe"], NAMES)
