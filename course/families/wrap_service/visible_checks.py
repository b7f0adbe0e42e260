"""The service, and the checks that students get."""

import base64
from urllib.parse import unquote

import pytest
from mcplings.checking import Reply, StandIn, as_object, check, common, show, variant_of

V = variant_of(__file__)
MARKS = {
    "cancelled": [{"status": "cancelled"}, {"status": "CANCELLED"}, {"status": "Cancelled"}],
    "removed": [{"removed_at": "2026-03-01"}],
    "test": [{"tags": ["test"]}, {"tags": ["fragile", "test"]}],
    "unconfirmed": [{"confirmed": False}],
}
"""What leaves an item out. Those of the other variants mean nothing here."""
PLAIN = {"status": "ready", "removed_at": None, "tags": ["fragile"], "confirmed": True}


def written(grams):
    if V.unit == "pounds":
        pounds, ounces = divmod(grams / 453.59237 * 16, 16)
        return {"lb": int(pounds), "oz": round(ounces, 6)}
    if V.unit == "suffix":
        return f"{grams} g" if grams < 2000 else f"{grams / 1000} kg" if grams < 10**6 else f"{grams / 10**6} t"
    if V.unit == "exponent":
        zeros = len(str(grams)) - len(str(grams).rstrip("0")) if grams else 0
        return {"value": grams // 10**zeros, "exponent": zeros - 3}
    if V.unit == "comma":
        return f"{grams / 1000:,}".translate(str.maketrans(",.", ".,"))
    return {"gross": grams + 150, "tare": 150} if grams % 500 else {"gross": grams, "tare": None}


class Service(StandIn):
    name = "service"
    title = "the service"
    url_variable = "SERVICE_URL"
    key_variable = "SERVICE_KEY"

    def reset(self):
        super().reset()
        self.places, self.page_size, self.advice = {}, 20, ""

    def plant(self, name, items, page_size=20):
        """Each item is its weight in grams, and its other keys."""
        self.places[name] = [
            {"id": f"i{number * 7919 % 10007}", "weight": written(grams), **keys}
            for number, (grams, keys) in enumerate(items, 1)
        ]
        self.page_size, self.advice = page_size, ""
        self.requests.clear()

    def respond(self, request):
        if not self.signed_in(request):
            return self.refuse(401, f"the service found no key in {request}: send it as the task says, every time")
        if (name := self.name_in(request)) is None:
            return self.refuse(400, f"the service has nothing at {request}: compare that with the task's request")
        if name not in self.places:
            self.advice = f"the service was asked for {show(name)}: the name must arrive whole, so escape it"
        items = self.places.get(name, [])
        if (start := self.start_of(request, items)) is None:
            return self.refuse(400, f"the service has no such page as {request}: see Pages in the task")
        end = start + self.page_size
        page = {"items": items[start:end]} | {
            "page": {"pages": max(1, -(-len(items) // self.page_size))},
            "offset": {"total": len(items)},
            "cursor": {"next": f"c+{end}&=" if end < len(items) else None},
            "after": {"has_more": end < len(items)},
        }[V.paging]
        known = name in self.places
        if V.errors == "status":
            return Reply.json(page) if known else self.error(404)
        return Reply.json(
            {
                "ok": {"ok": known, "data": page},
                "code": {"code": 0 if known else 1004, "result": page},
                "errors": {"errors": [] if known else ["not found"], "payload": page},
            }[V.errors]
        )

    def error(self, status):
        return Reply.json({"message": f"The request with the key {self.key} failed."}, status)

    def refuse(self, status, advice):
        self.advice = advice.replace(self.key, "KEY")
        return self.error(status)

    def signed_in(self, request):
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return {
            "bearer": (scheme.lower(), token) == ("bearer", self.key),
            "header": request.headers.get("X-Api-Key") == self.key,
            "query": request.query.get("api_key") == self.key,
            "basic": (scheme.lower(), token) == ("basic", base64.b64encode(f"{self.key}:".encode()).decode()),
        }[V.auth]

    def name_in(self, request):
        match V.address, request.method, request.path.split("/")[1:]:
            case "path", "GET", [places, name, V.things] if places == f"{V.place}s":
                return unquote(name)
            case "query", "GET", [V.things]:
                return request.query.get(V.place)
            case "body", "POST", [V.things, "search"]:
                name = as_object(request.json).get(V.place)
                return name if isinstance(name, str) else None
        return None

    def start_of(self, request, items):
        if not (given := request.query.get(V.paging)):
            return 0
        if V.paging == "after":
            return next((number for number, item in enumerate(items, 1) if item["id"] == given), None)
        if V.paging == "cursor":
            return next((number for number in range(len(items)) if given == f"c+{number}&="), None)
        if not given.isdecimal() or (V.paging, int(given)) == ("page", 0):
            return None
        return (int(given) - 1) * self.page_size if V.paging == "page" else int(given)


@pytest.fixture(scope="module")
def service():
    with Service() as running:
        yield running


@pytest.fixture
def server(answer, service):
    return answer.shared(env=service.env)


def expect_report(server, service, name, count, kg, if_count, if_kg):
    call = server.call(V.tool, **{V.place: name})
    if items := service.places[name]:
        call.given(f"the service has {show(items)}, {service.page_size} to a page")
    else:
        call.given(f"the service knows that {V.place}, which has no {V.things}")
    advice = service.advice or ("" if service.requests else "send a request to SERVICE_URL")
    call.expect(not (service.advice and call.is_error), "a result", advice)
    report = call.expect_object("count", "kg", next_step=advice or if_kg)
    call.expect(report["count"] == count, f"a count of {count}", advice or if_count)
    is_near = isinstance(report["kg"], int | float) and abs(report["kg"] - kg) < 0.0011
    call.expect(is_near, f"{round(kg, 3)} kg, as a number", if_kg)


test_starts = common.starts
test_has_tool = common.has_tool(V.tool, V.place)
test_has_tool.__doc__ = "There is the tool that the task names."


@check(gate=True, weight=1.5, visible=True)
def test_example(server, service):
    """The task's example gives its count and its weight."""
    service.plant(V.example, [(round(kg * 1000), PLAIN) for kg in V.weights])
    if_kg = f"take the items out of the reply, turn each weight into kilograms, and give the {V.figure}"
    expect_report(server, service, V.example, len(V.weights), V.kg, "count the entries of `items`", if_kg)


@check(gate=True, weight=1, visible=True)
def test_left_out(server, service):
    """What the task leaves out is not counted, and all else is."""
    others = [marks[0] for rule, marks in MARKS.items() if rule != V.left_out]
    kept = [(round(kg * 1000), PLAIN | keys) for kg, keys in zip(V.weights, [{}, *others], strict=True)]
    service.plant("Second Yard", [*[(90_000, PLAIN | MARKS[V.left_out][0])] * 2, *kept])
    advice = f"leave out the items with {show(MARKS[V.left_out][0])} from both figures, and no other"
    expect_report(server, service, "Second Yard", len(V.weights), V.kg, advice, advice)
