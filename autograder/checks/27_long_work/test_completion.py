"""completion: names, ids, long lists, and what is not the handler's business."""

from mcplings.checking import check, for_all, texts
from visible import test_completion as visible
from visible.test_completion import NAMES, PROMPT, TEMPLATE, expect_values

CUSTOMERS = [
    "cafe Two",
    "Café One",
    "Café One",
    "CAFÉ ONE",
    "Élan",
    "élite",
    "The Cafe",
    "O'Neil",
    "50% Off",
    "500 Teas",
]
CUSTOMERS += ["A_B", "AxB", "A.B", "A B", "[New] Shop", "Жасмин", "Straße", "Οδυσσέας", "Zebra", "Zoe\u0308", "Zoë"]

shop, server = visible.shop, visible.server
test_starts, test_example = visible.test_starts, visible.test_example


def beginning(rng):
    name = rng.choice(CUSTOMERS)
    return texts.any_case(rng, name[: rng.randint(1, len(name))])


@check(weight=3)
@for_all(
    typed=beginning,
    always=[
        "",
        "caf",
        "CAFÉ o",
        "é",
        "ж",
        "STRASS",
        "straß",
        "ΟΔΥΣ",
        "e",
        "o'",
        "50%",
        "%",
        "a_",
        "A.",
        "A ",
        "[",
        "*",
        "One",
        " ",
        "\\",
    ],
    cases=5,
)
def test_names(server, shop, typed):
    """Names match by their beginning, as plain text in any case, and come once each and sorted."""
    if not shop.run("SELECT 1 FROM customers"):
        shop.customers(*CUSTOMERS)
    wanted = sorted({name for name in CUSTOMERS if name.casefold().startswith(typed.casefold())})
    expect_values(server, PROMPT, "customer", typed, wanted, NAMES)


@check(weight=3)
def test_ids(server, shop, rng):
    """Ids come highest first, and only the chosen customer's if there is one."""
    names = ["O'Neil", "O'Neil", "o'neil", "O'Neil Two", "Other"]
    ids = rng.sample([1, 9, 10, 19, 21, 100, 110, 1001, 1100, rng.randint(2000, 9999)], 10)
    owners = dict(zip(ids, list(zip(shop.customers(*names), names, strict=True)) * 2, strict=True))
    for place, (order_id, (customer, _)) in enumerate(owners.items()):
        shop.order(customer, ["paid", "shipped", "delivered", "cancelled"][place % 4], order_id=order_id)

    def matches(typed, who=None):
        found = [each for each in sorted(ids, reverse=True) if who in (None, owners[each][1])]
        return [str(each) for each in found if str(each).startswith(typed)]

    advice = "sort the ids as numbers, and keep those for which str(order_id).startswith(argument.value)"
    for ref in (PROMPT, TEMPLATE):
        for typed in ("", "1", "10", "01", "1 ", "0", "1_", "%", "'"):
            expect_values(server, ref, "order_id", typed, matches(typed), advice)
    advice = "for the prompt and the template alike, if the context's customer is not empty, compare names with =="
    for ref in (PROMPT, TEMPLATE):
        for context in ({}, {"arguments": {}}, {"arguments": {"customer": ""}}, {"arguments": {"other": "Other"}}):
            expect_values(server, ref, "order_id", "1", matches("1"), advice, context)
        for who, typed in (
            ("O'Neil", ""),
            ("O'Neil", "1"),
            ("Other", ""),
            ("Other ", ""),
            ("O'Ne", ""),
            ("%", ""),
            (" ", ""),
        ):
            expect_values(server, ref, "order_id", typed, matches(typed, who), advice, {"arguments": {"customer": who}})
    context = {"arguments": {"customer": "Other", "order_id": str(ids[0])}}
    expect_values(server, PROMPT, "customer", "o", sorted(set(names)), "let the context narrow only the ids", context)
    advice = "a customer and an order had just been added: query the database for each request, and keep no cache"
    shop.order(*shop.customers("Oak"), order_id=10000)
    expect_values(server, PROMPT, "customer", "o", sorted({*names, "Oak"}), advice, context)
    for ref in (PROMPT, TEMPLATE):
        expect_values(server, ref, "order_id", "1", ["10000", *matches("1")], advice)


@check(weight=2)
def test_many(server, shop):
    """Of more than 100 matches the first 100 are given, with the total."""
    names = [f"Shop {number:04}" for number in range(1100)]
    customer, other, third, *_ = shop.customers(*reversed(names))
    rows = [(order_id, customer) for order_id in range(5000, 5101)]
    shop.run("INSERT INTO orders VALUES (?, ?, 'paid', '2026-03-01T09:30:00Z', 1, 0)", *rows)
    ids, advice = [str(row[0]) for row in reversed(rows)], "filter and sort all the rows, with no LIMIT"
    for typed in ("shop", "Shop 00", "Shop 109"):
        expect_values(server, PROMPT, "customer", typed, [n for n in names if n.startswith(typed.title())], advice)
    shop.order(other, order_id=4000)
    for ref in (PROMPT, TEMPLATE):
        for typed in ("5", "50", "5000"):
            expect_values(server, ref, "order_id", typed, [each for each in ids if each.startswith(typed)], advice)
    newer = shop.orders(*((order_id, third, "paid", 1) for order_id in range(61099, 59999, -1)))
    expect_values(server, TEMPLATE, "order_id", "6", list(map(str, newer)), advice)
    for who, wanted in ((names[-1], ids), (names[-2], ["4000"])):
        expect_values(server, PROMPT, "order_id", "", wanted, advice, {"arguments": {"customer": who}})


@check(weight=1)
def test_others(server, shop):
    """Other prompts, templates and arguments get no values."""
    shop.order(*shop.customers("Sample Cafe"))
    prompt, template = PROMPT | {"name": "supplier_query"}, TEMPLATE | {"uri": "orders://purchase/{order_id}"}
    pairs = [(prompt, "customer"), (prompt, "order_id"), (template, "order_id"), (TEMPLATE, "customer")]
    pairs += [(PROMPT, "customer_id"), (PROMPT, "old_order_id")]
    advice = "compare the ref's name or uri, and argument.name, with ==, and otherwise return None"
    for ref, name in [*pairs, (PROMPT, "note"), (TEMPLATE, "note")]:
        for context in (None, {"arguments": {"customer": "Sample Cafe"}}):
            expect_values(server, ref, name, "", [], advice, context)
