"""from_openapi: four endpoints become tools, today and after the API has grown."""

import copy
import dataclasses
import json

from mcplings.checking import as_object, check, coined, common, shorten, show, texts
from visible import test_from_openapi as visible
from visible.test_from_openapi import TOOLS, expect_only_the_four

METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
BASE = "/shop"
NAMES = ("find_orders", "get_order", "get_product", "create_shipment")
ENDPOINTS = (("get", "orders"), ("get", "orders/{id}"), ("get", "products/{id}"), ("post", "shipments"))

test_starts = visible.test_starts
test_four_tools = visible.test_four_tools
test_get_order = visible.test_get_order


@check(weight=2)
def test_each_endpoint(server, shop_api, rng):
    """Each tool calls its endpoint, and gives the reply."""
    word, records = coined(rng), shop_api.records
    product, order = {"id": word, "name": coined(rng), "price_cents": 0}, records["orders"][0]
    records["products"].append(product)
    order |= {"email": f"A+{word}@example.com", "internal_note": texts.lengthy(coined(rng))}
    shipment = {"order_id": 1120, "carrier": f" {word.title()} & Co "}
    for tool, arguments, request in [
        ("find_orders", {"email": order["email"]}, "GET /v1/orders"),
        ("find_orders", {"after": f"after-{order['id']}"}, "GET /v1/orders"),
        ("get_order", {"id": order["id"]}, f"GET /v1/orders/{order['id']}"),
        *[("get_product", {"id": word}, f"GET /v1/products/{word}")] * 2,
        *[("create_shipment", shipment, "POST /v1/shipments")] * 2,
    ]:
        expect_passed_on(server, shop_api, tool, arguments, request)
        product["price_cents"] += 1


def expect_passed_on(server, shop_api, tool, arguments, request):
    replies = []

    def respond(asked):
        replies.append(shop_api.respond(asked))
        return replies[-1]

    shop_api.forget_requests()
    with shop_api.answering(respond):
        call = server.call(tool, **arguments)
    advice = f"give the name {tool} to the operation {request}, and let each call reach the API"
    sent = [f"{each.method} {each.path}" for each in shop_api.requests]
    call.expect_success(advice)
    call.expect(sent == [request], f"one request, {request}", advice, f"the requests {show(sent)}")
    got = shop_api.requests[0].query | as_object(shop_api.requests[0].json)
    is_whole = all(got.get(name) == value for name, value in arguments.items() if name != "id")
    call.expect(is_whole, "a request with those arguments", "pass the arguments on as they are", show(got))
    wanted, whole = json.loads(replies[0].body), f"{advice}; leave its reply whole"
    reply = call.expect_object(*wanted, next_step=whole)
    is_same = all(reply[key] == value for key, value in wanted.items())
    call.expect(is_same, f"the API's reply, {shorten(show(wanted), 200)}", whole)


def expect_descriptions(server, advice):
    seen = set()
    for tool in server.tools().values():
        good = len(tool.description.split()) >= 5 and tool.description not in seen
        tool.expect(good, "five words or more, and not another tool's", advice, show(tool.description))
        seen.add(tool.description)


def test_descriptions(server):
    """Each tool has a description of its own, of five words or more."""
    expect_descriptions(server, "set tool.description in a function that you pass as mcp_component_fn")


def test_annotations(server):
    """The three tools that only read say so, and the fourth does not."""
    for name in TOOLS:
        tool, reads = server.tool(name), name != "create_shipment"
        notes = as_object(tool.listing.get("annotations"))
        advice = 'set tool.annotations = ToolAnnotations(read_only_hint=route.method == "GET")'
        tool.expect(bool(notes.get("readOnlyHint")) == reads, f"readOnlyHint: {show(reads)}", advice, notes)


def change_the_four(document, rng, word):
    """Each gains parameters in every way that the format has, and one loses some. Gives each tool's parameters."""
    shared, old, linked, header, field = (coined(rng) for _ in range(5))
    document["components"]["parameters"] = {linked: query(linked)}
    wanted = {}
    for name, (method, end) in zip(NAMES, ENDPOINTS, strict=True):
        item = document["paths"][f"/v1/{end}"]
        item["parameters"], operation = [query(shared)], item[method]
        kept = [each for each in operation["parameters"] if each["name"] != "month"]
        added = [
            query(word, enum=["yes", "no"]) | {"required": True},
            query(header) | {"in": "header"},
            query(old) | {"deprecated": True},
            {"$ref": f"#/components/parameters/{linked}"},
        ]
        operation |= {"description": "Works with the shop's records, as its name says.", "parameters": kept + added}
        wanted[name] = [*(each["name"] for each in kept), word, shared, old, linked, header]
    document["paths"]["/v1/products/{id}"]["get"]["deprecated"] = True
    body = document["paths"]["/v1/shipments"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    body["properties"] = body["properties"] | {field: {"type": "string"}}
    wanted["create_shipment"] += body["properties"]
    return wanted


def query(name, **schema):
    return {"name": name, "in": "query", "schema": {"type": "string"} | schema}


@check(weight=4, background=True)
def test_the_api_grows(answer, shop_api, rng):
    """New endpoints stay out, and a new parameter comes in."""
    paths, word, new = shop_api.document["paths"], coined(rng), []
    other_methods = [
        (method, path, "/v1/orders/{id}" if "{id}" in path else "/v1/orders")
        for path in ("/v1/orders", "/v1/orders/{id}", "/v1/products/{id}", "/v1/shipments", f"/{word}")
        for method in METHODS
        if method not in paths.get(path, {})
    ]
    lookalikes = [
        (method, path, "/v1/orders/{id}" if "{id}" in path else "/v1/orders")
        for method, end in ENDPOINTS
        for path in (f"/internal/v1/{end}", f"/v2/{end}", f"/v1/{end}/")
    ]
    for method, path, like in [
        *other_methods,
        *lookalikes,
        ("get", f"/v1/orders/{word}", "/v1/orders"),
        ("get", f"/v1/orders/{{id}}/{word}", "/v1/orders/{id}"),
        ("get", "/v1/orders/{id}.{format}", "/v1/orders/{id}"),
        ("get", "/v1/products/{id}.{format}", "/v1/orders/{id}"),
        ("get", f"/v1/orders_{word}", "/v1/orders"),
        ("get", f"/v1/products/{word}", "/v1/orders"),
        ("get", f"/v1/products/{{id}}/{word}", "/v1/orders/{id}"),
        ("post", f"/v1/shipments/{word}", "/v1/orders"),
        ("get", f"/v1/{word}", "/v1/orders"),
    ]:
        operation = copy.deepcopy(paths[like]["get"])
        operation["operationId"] += f"_{method}_{path.strip('/').replace('/', '_')}"
        if "{format}" in path:
            ending = {"name": "format", "in": "path", "required": True, "schema": {"type": "string"}}
            operation.setdefault("parameters", []).append(ending)
        new.append((path, method, operation))
    del new[-1][2]["operationId"]  # The format does not demand one.
    new[-2][2]["operationId"] = "create_shipment"
    for path, method, operation in new:
        paths.setdefault(path, {})[method] = operation
    wanted = change_the_four(shop_api.document, rng, word)

    shop_api.document["servers"] = [{"url": shop_api.url + BASE}]
    with shop_api.answering(lambda request: shop_api.respond(without_base(request))):
        expect_grown(answer.serve(env={"SHOP_API_URL": shop_api.url + BASE}), shop_api, word, wanted)


def without_base(request):
    return dataclasses.replace(request, target=request.target.removeprefix(BASE))


def expect_grown(server, shop_api, word, wanted):
    gained = f"GET /v1/orders/{word}, GET /v1/orders/{{id}}.{{format}}, HEAD /v1/orders and POST /v2/shipments"
    expect_only_the_four(server, f"tools/list, after the API gained endpoints such as {gained}")
    for name, tool in server.tools().items():
        tool.expect(
            set(tool.parameters) == set(wanted[name]),
            f"the parameters that the document now has, on the operation or its path: {', '.join(wanted[name])}",
            "pass the document that you fetch to FastMCP.from_openapi as it is, even headers and what is deprecated, "
            "and choose the endpoints with route_maps",
            f"the parameters {', '.join(tool.parameters)}",
        )
        tool.expect(
            '"yes"' in show(tool.parameters[word]),
            f"the document's schema for {word}, which allows only yes and no",
            "leave each parameter's schema as the document has it",
            show(tool.parameters[word]),
        )
        required = as_object(tool.listing.get("inputSchema")).get("required") or []
        advice = "leave each parameter as the document has it"
        tool.expect(word in required, f"{word} required, as the document says", advice, f"required: {show(required)}")
    expect_descriptions(server, "write the four descriptions yourself: the document may give two endpoints the same")
    advice = "build the tools with FastMCP.from_openapi, and give the client all of SHOP_API_URL as its base_url"
    for name, arguments, path in [("find_orders", {}, "/v1/orders"), ("get_order", {"id": 1003}, "/v1/orders/1003")]:
        shop_api.forget_requests()
        call = server.call(name, **arguments, **{word: "yes"})
        call.given(f"the document had gained the parameter {word}, and SHOP_API_URL ended in {BASE}")
        call.expect_success(advice)
        sent = [(each.path, each.query.get(word)) for each in shop_api.requests]
        targets = show([each.target for each in shop_api.requests])
        call.expect(sent == [(BASE + path, "yes")], f"one request, for {BASE}{path}?{word}=yes", advice, targets)


test_stdout_is_clean = common.stdout_is_clean_unscored
