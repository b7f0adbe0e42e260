"""wrap_api: the checks that students get."""

from mcplings.checking import check, common, show, tagged

KEYS = ("id", "status", "total_cents")
MOST = 60
FOLLOW = "ask again with after= the reply's next, until next is null; keep the email in every request"

test_starts = common.starts
test_has_tool = common.has_tool("list_orders", "email")


def expect_orders(call, records, next_step):
    result = call.expect_object("orders", "truncated", next_step=next_step)
    wanted, got = [{key: each[key] for key in KEYS} for each in records[:MOST]], result["orders"]
    count = f"{len(got)} orders: " if isinstance(got, list) else ""
    call.expect(got == wanted, f"{len(wanted)} orders: {show(wanted)}", next_step, count + show(got))
    more = len(records) > MOST
    advice = tagged(
        "guesses_truncated",
        f"read on until you have over {MOST} orders or next is null, and set truncated to len(orders) > {MOST}: "
        "a next may lead to an empty page",
    )
    call.expect(result["truncated"] is more, f"truncated: {show(more)}", advice, show(result["truncated"]))


def expect_school(server, shop_api, next_step):
    records = [each for each in shop_api.records["orders"] if each["email"] == "school@example.com"]
    call = server.call("list_orders", email="school@example.com")
    keyed = all(each.headers.get("Authorization") == f"Bearer {shop_api.key}" for each in shop_api.requests)
    advice = 'pass headers={"Authorization": f"Bearer {KEY}"}'
    call.expect(keyed, "the key in each request's Authorization header", advice, "a request without it")
    expect_orders(call.given(f"the API's pages held {shop_api.page_size}"), records, next_step)


@check(gate=True, weight=0, visible=True)
def test_one_page(server, shop_api):
    """The school has its orders, each with just the three keys."""
    expect_school(server, shop_api, 'copy only id, status and total_cents from each item of the reply\'s "data"')


@check(gate=True, visible=True)
def test_three_pages(server, shop_api):
    """It reads every page."""
    shop_api.page_size = 8
    expect_school(server, shop_api, FOLLOW)
