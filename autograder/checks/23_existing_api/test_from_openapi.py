"""from_openapi: four endpoints become tools, today and after the API has grown."""

import copy

from mcplings.checking import as_object, check, coined, common, shorten, show, texts
from visible import test_from_openapi as visible
from visible.test_from_openapi import TOOLS, expect_only_the_four

METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
NAMES = ("find_orders", "get_order", "get_product", "create_shipment")
ENDPOINTS = (("get", "orders"), ("get", "orders/{id}"), ("get", "products/{id}"), ("post", "shipments"))

test_starts = visible.test_starts
test_four_tools = visible.test_four_tools
test_get_order = visible.test_get_order


@check(weight=2)
def test_each_endpoint(server, shop_api, rng):
    """Each tool calls its endpoint, and gives the reply."""
    word = coined(rng)
    shop_api.records["products"].append({"id": word, "name": coined(rng), "price_cents": 1})
    shop_api.records["orders"][0] |= {"email": word, "internal_note": texts.lengthy(coined(rng))}
    for tool, arguments, request, planted in [
        ("find_orders", {"email": word}, "GET /v1/orders", shop_api.records["orders"][0]["internal_note"]),
        ("get_product", {"id": word}, f"GET /v1/products/{word}", shop_api.records["products"][-1]["name"]),
        ("create_shipment", {"order_id": 1120, "carrier": word}, "POST /v1/shipments", word),
    ]:
        shop_api.forget_requests()
        call, advice = server.call(tool, **arguments), f"give the name {tool} to the operation {request}"
        sent = [f"{each.method} {each.path}" for each in shop_api.requests]
        call.expect_success(advice)
        call.expect(sent == [request], f"one request, {request}", advice, f"the requests {show(sent)}")
        call.expect(
            call.holds(planted),
            f"the API's reply, with {shorten(show(planted), 100)} in it",
            f"{advice}, and leave its reply whole",
        )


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
    shared, old, linked, field = (coined(rng) for _ in range(4))
    document["components"]["parameters"] = {linked: query(linked)}
    wanted = {}
    for name, (method, end) in zip(NAMES, ENDPOINTS, strict=True):
        item = document["paths"][f"/v1/{end}"]
        item["parameters"], operation = [query(shared)], item[method]
        kept = [each for each in operation["parameters"] if each["name"] != "month"]
        added = [query(word), query(old) | {"deprecated": True}, {"$ref": f"#/components/parameters/{linked}"}]
        operation |= {"description": "Works with the shop's records, as its name says.", "parameters": kept + added}
        wanted[name] = [*(each["name"] for each in kept), word, shared, old, linked]
    document["paths"]["/v1/products/{id}"]["get"]["deprecated"] = True
    body = document["paths"]["/v1/shipments"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    body["properties"] = body["properties"] | {field: {"type": "string"}}
    wanted["create_shipment"] += body["properties"]
    return wanted


def query(name):
    return {"name": name, "in": "query", "schema": {"type": "string"}}


@check(weight=4)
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

    server = answer.serve()
    gained = f"GET /v1/orders/{word}, GET /v1/orders/{{id}}.{{format}}, HEAD /v1/orders and POST /v2/shipments"
    expect_only_the_four(server, f"tools/list, after the API gained endpoints such as {gained}")
    for name, tool in server.tools().items():
        tool.expect(
            set(tool.parameters) == set(wanted[name]),
            f"the parameters that the document now has, on the operation or its path: {', '.join(wanted[name])}",
            "pass the document that you fetch to FastMCP.from_openapi as it is, even what is deprecated, "
            "and choose the endpoints with route_maps",
            f"the parameters {', '.join(tool.parameters)}",
        )
    expect_descriptions(server, "write the four descriptions yourself: the document may give two endpoints the same")
    call = server.call("find_orders", **{word: "yes"}).given("the document had gained that parameter")
    advice = "build the tools from the document that you fetch at the start, with FastMCP.from_openapi"
    call.expect_success(advice)
    call.expect(any(each.query.get(word) == "yes" for each in shop_api.requests), "a request with it", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
