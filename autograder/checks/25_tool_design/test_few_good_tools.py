"""few_good_tools: what can be measured of a design."""

import json
import re

from mcplings.checking import as_object, as_objects, check, coined, common, for_all, one_of, show, tagged
from visible import test_few_good_tools as visible
from visible.test_few_good_tools import expect_order

WHOLE = "compare the address with =, since LIKE takes _ and % as wildcards"
STATUSES = ("paid", "shipped", "delivered", "cancelled")
BUDGET = 1200
SHARED_NAME = "Corner Cafe"

shop, server, tools = visible.shop, visible.server, visible.tools
test_starts = visible.test_starts
test_two_tools = visible.test_two_tools
test_one_order = visible.test_one_order


def add_customer(shop, rng, email=None, name=None):
    email = email or f"Ó'Weiß{coined(rng, 8)}_x+tea@Example.com"
    [[number]] = shop.run("INSERT INTO customers VALUES (NULL, ?, ?, 'IE') RETURNING id", name or coined(rng), email)
    return number, email


@for_all(items=lambda rng: rng.randint(1, 4), always=[0, 120], cases=1)
def test_any_order(server, shop, tools, rng, items):
    """It works for any order, with any number of items."""
    customer, _ = add_customer(shop, rng, name=f"de la {coined(rng)} & McKay")
    number = shop.add_order(items * rng.randint(1, 9999), customer, rng.choice(STATUSES))
    with shop.transaction() as db:
        db.execute("UPDATE orders SET refunded_cents = total_cents / 2 WHERE id = ?", [number])
        for place in range(items):
            name = f"Sample {coined(rng)}" if place < 100 else "Gift card"  # Products may share a name.
            db.execute("INSERT INTO products VALUES (?, ?, 1)", [sku := f"{coined(rng, 10)}-{place}", name])
            db.execute("INSERT INTO order_items VALUES (?, ?, ?, 1)", [number, sku, rng.randint(1, 9)])
    expect_order(
        server,
        shop,
        tools,
        number,
        "read the items with a query of their own: there may be none, or many, or two alike",
    )
    if not items:
        shop.run("UPDATE orders SET total_cents = 1 WHERE id = ?", number)
        expect_order(server, shop, tools, number, "the order had just changed: read it anew in each call")


@check(weight=2)
@for_all(
    count=lambda rng: rng.randint(1, 14),
    given=one_of(("email",), ("email", "status"), ("status",), ()),
    always=[
        (0, ("email",)),
        (0, ("email", "status")),
        (1, ("email", "status")),
        (11, ("email",)),
        (25, ("email", "status")),
        (1100, ("email",)),
        (3, ("status",)),
        (3, ()),
    ],
    cases=2,
)
def test_search(server, shop, tools, rng, count, given):
    """The search gives the ten highest ids that match, and says how many match in all."""
    (customer, email), usual = add_customer(shop, rng, name=SHARED_NAME), rng.choice(STATUSES)
    near = (email.replace("_", "."), f"j{email}.example")
    lookalikes = [add_customer(shop, rng, each, SHARED_NAME)[0] for each in near]
    with shop.transaction() as db:
        for place, owner in enumerate([customer] * count + lookalikes):
            row = [owner, usual if place % 2 else rng.choice(STATUSES), f"2026-04-{rng.randint(10, 28)}T12:00:00Z"]
            db.execute("INSERT INTO orders VALUES (NULL, ?, ?, ?, 1, 0)", row)
    for status in STATUSES if "status" in given else [None]:
        arguments = {name: value for name, value in {"email": email, "status": status}.items() if name in given}
        expect_found(server, shop, tools, arguments)


def expect_found(server, shop, tools, arguments):
    where = " AND ".join(["1", *(f"{name} = ?" for name in arguments)])
    query = "SELECT orders.id, status FROM orders JOIN customers ON customers.id = customer_id"
    found = shop.run(f"{query} WHERE {where} ORDER BY 1 DESC", *arguments.values())
    advice = "compare each given argument with = (SQLite's lower() knows only A to Z), "
    advice += "sort by id, count all the matches, and only then keep ten"
    call = server.call(tools[1].name, **arguments)
    result = call.expect_object("orders", "total", next_step=f"{advice}; no match is not an error")
    got = [[order.get("id"), order.get("status")] for order in as_objects(result["orders"])]
    call.expect(got == found[:10], f"these ids and statuses: {show(found[:10])}", advice)
    call.expect(result["total"] == len(found), f"total: {len(found)}", advice, f"total: {show(result['total'])}")


def names(text, tool):
    return re.search(rf"(?<!\w){re.escape(tool.name)}(?!\w)", text)


def test_names_and_descriptions(tools):
    """Each name says what the tool is about, and each description points to the other tool."""
    for tool, other in (tools, tools[::-1]):
        good = re.fullmatch(r"[a-z]+(_[a-z]+)+", tool.name) and {"order", "orders"} & set(tool.name.split("_"))
        tool.expect(good, "small words joined by _, with order or orders", "use a verb and a noun", "that name")
        advice, text = f"say what it gives, and when to use {other.name} in its place", tool.description
        tool.expect(len(text.split()) >= 8, "a description of eight words or more", advice, show(text))
        tool.expect(names(text, other), f"a description that names {other.name}", advice, show(text))


def found_under(schema, key):
    """Pydantic puts some keywords inside an anyOf."""
    options = as_objects(schema.get("anyOf") or schema.get("oneOf"))
    return [each[key] for each in (schema, *options) if each.get(key)]


def test_parameters(server, tools):
    """Each parameter is described, and the schema lists the four statuses."""
    for tool in tools:
        for name, schema in tool.parameters.items():
            described = any(str(text).strip() for text in found_under(schema, "description"))
            tool.expect(described, f"a description of {name}", 'use Annotated[..., Field(description="…")]', schema)
    schema, advice = tools[1].parameters["status"], "give status a Literal type"
    choices = show(found_under(schema, "enum") + found_under(schema, "const") + [tools[1].input_schema.get("$defs")])
    tools[1].expect(all(show(each) in choices for each in STATUSES), "an enum of the statuses", advice, schema)
    server.call(tools[1].name, status="sent").expect_error(advice)


def test_instructions(server, tools):
    """The server's instructions say that money is in cents."""
    text = str(as_object(server.session.greeting.get("result")).get("instructions") or "")
    advice = 'pass instructions="…" to FastMCP'
    tools[0].expect("cents" in text.lower(), "server instructions with the word cents", advice, f"{show(text)}")


def test_budget(tools):
    """The names, descriptions and input schemas fit in 1,200 characters."""
    parts = [[tool.name, tool.description, tool.input_schema] for tool in tools]
    size = len(json.dumps(parts, separators=(",", ":"), ensure_ascii=False))
    advice = "say each thing once, and leave out how the database is built"
    tools[0].expect(size <= BUDGET, f"at most {BUDGET:,} characters", advice, f"with the other tool, {size:,}")


@check(weight=2)
def test_errors_steer(server, shop, tools, rng):
    """An unknown order points to the search, and an unknown address is named."""
    one, search = tools
    for number in (0, rng.randint(10**6, 10**7)):
        call, advice = (
            server.call(one.name, order_id=number),
            f"raise ToolError, and tell the model to use {search.name}",
        )
        call.expect_error(advice)
        call.expect(names(call.text, search), f"an error that names {search.name}", advice)
    advice = tagged("typo_looks_empty", "look the customer up first: an empty list would pass for 'has no orders'")
    for more in ({}, {"status": "paid"}):
        call = server.call(search.name, email=(email := f"{coined(rng, 8)}@example.com"), **more)
        call.given("no customer has that address").expect_error(advice)
        call.expect(email in call.text, f"an error that names {email}", "put the address in the message")
    _, known = add_customer(shop, rng, f"a{coined(rng, 8)}@example.com")
    for email in (f"_{known[1:]}", f"%{known[1:]}", known[1:], known[:-1]):
        call = server.call(search.name, email=email).given(f"no customer has that address, but one has {known}")
        call.expect_error(tagged("loose_match", WHOLE))
        call.expect(email in call.text, f"an error that names {email}", "put the address in the message")


test_stdout_is_clean = common.stdout_is_clean_unscored
