"""A host between a model and two MCP servers, with rules on what is offered, what is run, where, and with what."""

import json

THEMES = [
    ("a parcel service", "track_parcel", "find_locker", "search_help", "parcel"),
    ("a library", "find_book", "opening_hours", "search_catalogue", "loan"),
    ("a railway", "train_status", "station_facilities", "search_timetable", "ticket"),
    ("a garage", "repair_status", "part_price", "search_manuals", "job"),
    ("a hotel", "room_details", "menu_today", "search_guide", "booking"),
    ("a clinic", "appointment_time", "waiting_time", "search_leaflets", "visit"),
]
POOLS = {
    "offered": ["read_only", "not_admin", "current", "simple"],
    "server": ["version", "failover", "turns", "odd"],
    "calls": ["first", "last", "distinct", "per_tool"],
    "arguments": ["unknown", "nulls", "defaults", "trim"],
    "fallback": ["text", "again", "search", "echo"],
}
BROKEN_ID = 13
"""East answers it with an error."""


def draw(rng):
    owner, shared, western, search, thing = rng.choice(THEMES)
    names = {"owner": owner, "shared": shared, "western": western, "search": search, "thing": thing}
    rules = {kind: rng.choice(pool) for kind, pool in POOLS.items()}
    host = Host(names | rules)
    one, two, three = ((western, {"id": number}) for number in (1, 2, 3))
    replies = {  # Each comes out otherwise under each rule of its pool.
        "plain": [[[one]]],
        "server": [[[(shared, {"id": number, "detail": "short"})]] for number in (3, 4, BROKEN_ID)],
        "calls": [[[one, one, (search, {"query": "fees"}), two, three]]],
        "arguments": [[[(f"list_{thing}s", {"id": 5, "note": " soon ", "colour": "red", "size": None})]]],
        "fallback": [["I cannot tell.", [two]]],
    }
    examples = {
        kind: [host.play(f"Question {kind}-{number}?", turns) for number, turns in enumerate(listed, 1)]
        for kind, listed in replies.items()
    }
    shown = {"tools": host.tools, "offer": host.offer, "examples": examples, "broken_id": BROKEN_ID}
    return {"names": names, "rules": rules, "shown": shown}


def tool(name, versions, description="", read_only=True, required=("id",), **optional):
    """`versions` has its version on each server that has it."""
    properties = {key: {"type": "integer" if key == "id" else "string"} for key in required} | optional
    listing = {"name": name, "description": description or f"Use this to {name.replace('_', ' ')}."}
    listing["inputSchema"] = {"type": "object", "properties": properties, "required": list(required)}
    return {"versions": versions, "listing": listing | ({"annotations": {"readOnlyHint": True}} if read_only else {})}


def result_of(server, name, arguments):
    failed = server == "east" and arguments.get("id") == BROKEN_ID
    return failed, f"{server} {'failed at' if failed else 'ran'} {name} {json.dumps(arguments, sort_keys=True)}"


class Host:
    def __init__(self, v):
        self.v, self.turn, thing = v, 0, v["thing"]
        detail, text = {"type": "string", "default": "full"}, {"type": ["string", "null"]}
        tools = [
            tool(v["shared"], {"east": 9, "west": 10}, detail=detail),
            tool(f"{thing}_history", {"east": 2, "west": 2}, "What was deprecated, and when."),
            tool(f"{thing}_admin_contact", {"east": 4, "west": 3}),
            tool(v["western"], {"west": 1}),
            tool(v["search"], {"east": 1}, required=["query"]),
            tool(f"list_{thing}s", {"east": 1}, note=text, size=text, limit={"type": "integer", "default": 0}),
            tool(f"cancel_{thing}", {"east": 1}, read_only=False),
            tool("admin_report", {"west": 1}),
            tool(f"old_{thing}_lookup", {"east": 1, "west": 1}, "Deprecated: this will go next year."),
            tool(f"compare_{thing}s", {"west": 1}, required=["id", "other"]),
        ]
        self.tools = {each["listing"]["name"]: each for each in tools}
        left_out = {"read_only": 6, "not_admin": 7, "current": 8, "simple": 9}[v["offered"]]
        self.offer = [name for place, name in enumerate(self.tools) if place != left_out]

    def play(self, question, turns):
        """A turn is the model's text, or its calls. A call's arguments are a dict, or else a text that is none."""
        calls, results, asked = self.usable(turns[0]), [], 1
        if not calls and self.v["fallback"] == "again":
            calls, asked = self.usable(turns[-1]), 2
        elif not calls and self.v["fallback"] == "search":
            calls = [(self.v["search"], {"query": question})]
        elif not calls:
            said = turns[0] if isinstance(turns[0], str) else ""
            results = [said if self.v["fallback"] == "text" else f"No tool for: {question}"]
        made = []
        for name, arguments in self.chosen(calls):
            arguments = self.cleaned(name, arguments)
            made += [[server, name, arguments] for server in self.servers(name, arguments)]
            results.append(result_of(*made[-1])[1])
        return {"question": question, "turns": turns, "asked": asked, "made": made, "results": results}

    def usable(self, turn):
        calls = [] if isinstance(turn, str) else turn
        return [(name, arguments) for name, arguments in calls if name in self.offer and isinstance(arguments, dict)]

    def chosen(self, calls):
        names = [name for name, _ in calls]
        return {
            "first": calls[:1],
            "last": calls[-1:],
            "distinct": [call for place, call in enumerate(calls) if call not in calls[:place]],
            "per_tool": [call for place, call in enumerate(calls) if call[0] not in names[:place]],
        }[self.v["calls"]]

    def cleaned(self, name, given):
        known = self.tools[name]["listing"]["inputSchema"]["properties"]
        return {
            "unknown": {key: value for key, value in given.items() if key in known},
            "nulls": {key: value for key, value in given.items() if value is not None},
            "defaults": {key: schema["default"] for key, schema in known.items() if "default" in schema} | given,
            "trim": {key: value.strip() if isinstance(value, str) else value for key, value in given.items()},
        }[self.v["arguments"]]

    def servers(self, name, arguments):
        if len(versions := self.tools[name]["versions"]) == 1:
            return list(versions)
        self.turn += 1
        if self.v["server"] == "failover":
            return ["east", "west"] if arguments["id"] == BROKEN_ID else ["east"]
        west = {"version": versions["west"] > versions["east"], "turns": not self.turn % 2, "odd": arguments["id"] % 2}
        return ["west" if west[self.v["server"]] else "east"]
