"""A SQLite database with its own way to name an owner, to hide a row, to price it, to sort and to page."""

THEMES = [
    ("A print shop", "customer", "invoice"),
    ("A car hire firm", "driver", "rental"),
    ("A guest house", "guest", "booking"),
    ("A bicycle workshop", "rider", "repair"),
    ("A language school", "pupil", "course"),
    ("A seed merchant", "grower", "shipment"),
]
POOLS = {
    "lookup": ["email", "alias", "branches", "merged"],
    "left_out": ["deleted", "held", "replaced", "state"],
    "amount": ["discount", "lines", "price", "refunds"],
    "order": ["newest", "label", "due", "largest"],
    "paging": ["page", "offset", "after", "cursor"],
}
SORT_KEYS = {
    "newest": lambda row: (-row["day"], -row["id"]),
    "label": lambda row: (row["label"].lower(), row["id"]),
    "due": lambda row: (row["day"] == 0, row["day"], row["id"]),
    "largest": lambda row: (-row["cents"], row["id"]),
}


def draw(rng):
    business, owner, item = rng.choice(THEMES)
    tool = rng.choice([f"list_{item}s", f"{owner}_{item}s", f"find_{item}s"])
    names = {"business": business, "owner": owner, "item": item, "tool": tool, "size": rng.randint(3, 4)}
    rules = {kind: rng.choice(pool) for kind, pool in POOLS.items()}
    rows = [(500, 2, "b", 1, ""), (900, 3, "C", 2, ""), (300, 1, "a", 0, ""), (700, 4, "d", 1, "out")]
    more = [(100 * number, 5, "e", 1, "") for number in (1, 8, 4)]
    examples = {"first": world(names | rules, "Oak Lane", rows), "pages": world(names | rules, "Elm Row", rows + more)}
    return {"names": names, "rules": rules, "shown": {"schema": schema(names | rules), "examples": examples}}


def schema(v):
    owner, item = v["owner"], v["item"]
    tables = {f"{owner}s": ["id", "name"], f"{item}s": ["id", f"{owner}_id"]}
    owners, items = tables
    for table, *columns in [
        {
            "email": (owners, "email"),
            "alias": ("former_names", f"{owner}_id", "name"),
            "branches": (owners, "parent_id"),
            "merged": (owners, "merged_into"),
        }[v["lookup"]],
        {
            "deleted": (items, "deleted_at"),
            "held": ("holds", f"{item}_id", "released"),
            "replaced": (items, "replaces_id"),
            "state": (items, "state"),
        }[v["left_out"]],
        {"newest": (items, "created"), "label": (items, "label"), "due": (items, "due"), "largest": (items,)}[
            v["order"]
        ],
        *{
            "discount": [(items, "cents", "discount_cents")],
            "lines": [("lines", f"{item}_id", "cents")],
            "price": [(items, "sku", "quantity"), ("prices", "sku", "cents")],
            "refunds": [(items, "cents"), ("refunds", f"{item}_id", "cents")],
        }[v["amount"]],
    ]:
        tables[table] = tables.get(table, []) + columns
    return tables


def world(v, name, rows, other="Ash Court"):
    """The tables in which asking for `name` means these rows, and what the tool must list.

    A row is its cents, its day (0 for none), its label, in how many parts its amount comes, and "out" if it is left
    out or "near" if it only looks so."""
    owner, item = v["owner"], v["item"]
    tables = {table: [] for table in schema(v)}

    def add(table, **values):
        if table in tables:
            tables[table].append([values.get(column) for column in schema(v)[table]])

    email = f"{name}@post.example"
    add(f"{owner}s", id=1, name=f"New {name}" if v["lookup"] in ("alias", "merged") else name, email=email.title())
    add(
        f"{owner}s",
        id=2,
        name=name if v["lookup"] == "merged" else f"{name} East",
        email="east@post.example",
        parent_id=1,
        merged_into=1,
    )
    add(f"{owner}s", id=3, name=other, email=f"{other}@post.example")
    for owner_id, former in ((1, name), (1, f"Old {name}"), (3, f"Old {other}")):
        add("former_names", name=former, **{f"{owner}_id": owner_id})

    listed = []
    for place, (cents, day, label, parts, mark) in enumerate([*rows, (600, 2, "z", 1, "other's")]):
        id, date = 10 + place * 7 % 23, f"2026-03-{day:02}" if day or v["order"] == "newest" else None
        is_branch = v["lookup"] == "branches" and place % 2
        about = {f"{owner}_id": 3 if mark == "other's" else 2 if is_branch else 1, "id": id, "label": label}
        about |= {"created": date and f"2026-03-{day + 1:02}", "due": date, "sku": f"K{id}", "quantity": max(parts, 1)}
        about |= {"cents": cents + 25 * parts, "discount_cents": 25 * parts or None}
        about |= {"deleted_at": "2026-04-01" if mark == "out" else "" if mark == "near" else None}
        about |= {"state": {"out": ["void", "draft"][place % 2], "near": None}.get(mark, "open")}
        add(f"{item}s", **about)
        link = {f"{item}_id": id}
        for _ in range(parts):
            add("lines", cents=cents // parts, **link)
            add("refunds", cents=25, **link)
        add("prices", sku=f"K{id}", cents=cents // max(parts, 1))
        for released in {"out": [1, 0], "near": [1, 1]}.get(mark, []):
            add("holds", released=released, **link)
        if mark == "out" and v["left_out"] == "replaced":
            add(f"{item}s", **about | {"id": id + 100, f"{owner}_id": 3, "replaces_id": id})
        if mark in ("", "near"):
            listed.append(
                {"id": id, "cents": 0 if v["amount"] == "lines" and not parts else cents, "day": day, "label": label}
            )
    listed = [{"id": row["id"], "cents": row["cents"]} for row in sorted(listed, key=SORT_KEYS[v["order"]])]
    asked = {"email": [email.upper(), email.lower()], "alias": [name, f"New {name}"], "merged": [name, f"New {name}"]}
    return {"tables": tables, "asked": asked.get(v["lookup"], [name]), "listed": listed}
