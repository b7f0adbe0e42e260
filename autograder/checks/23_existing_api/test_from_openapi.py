"""from_openapi: four endpoints become tools, today and after the API has grown."""

import copy

from mcplings.checking import as_object, check, coined, common, show
from visible import test_from_openapi as visible
from visible.test_from_openapi import TOOLS, expect_only_the_four

METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
ENDPOINTS = (("get", "orders"), ("get", "orders/{id}"), ("get", "products/{id}"), ("post", "shipments"))

test_starts = visible.test_starts
test_four_tools = visible.test_four_tools
test_get_order = visible.test_get_order


@check(weight=2)
def test_each_endpoint(server, shop_api, rng):
    """Each tool calls its endpoint, and gives the reply."""
    word = coined(rng)
    shop_api.records["products"].append({"id": word, "name": coined(rng), "price_cents": 1})
    shop_api.records["orders"][0] |= {"email": word, "status": coined(rng)}
    for tool, arguments, request, planted in [
        ("find_orders", {"email": word}, "GET /v1/orders", shop_api.records["orders"][0]["status"]),
        ("get_product", {"id": word}, f"GET /v1/products/{word}", shop_api.records["products"][-1]["name"]),
        ("create_shipment", {"order_id": 1120, "carrier": word}, "POST /v1/shipments", word),
    ]:
        shop_api.forget_requests()
        call, advice = server.call(tool, **arguments), f"give the name {tool} to the operation {request}"
        sent = [f"{each.method} {each.path}" for each in shop_api.requests]
        call.expect_success(advice)
        call.expect(sent == [request], f"one request, {request}", advice, f"the requests {show(sent)}")
        call.expect(call.holds(planted), f"the API's reply, with {show(planted)} in it", advice)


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
    for path, method, operation in new:
        paths.setdefault(path, {})[method] = operation
    shared = coined(rng)
    for method, end in ENDPOINTS:
        item = paths[f"/v1/{end}"]
        item[method]["description"] = "Works with the shop's records, as its name says."
        for owner, name in ((item[method], word), (item, shared)):
            parameter = {"name": name, "in": "query", "schema": {"type": "string"}}
            owner["parameters"] = [*owner.get("parameters", []), parameter]

    server = answer.serve()
    gained = f"GET /v1/orders/{word}, GET /v1/orders/{{id}}.{{format}}, HEAD /v1/orders and POST /v2/shipments"
    expect_only_the_four(server, f"tools/list, after the API gained endpoints such as {gained}")
    for tool in server.tools().values():
        tool.expect(
            {word, shared} <= set(tool.parameters),
            f"the document's new parameters: {word}, on the operation, and {shared}, on its path",
            "pass the document that you fetch to FastMCP.from_openapi, and choose the endpoints with route_maps",
            f"the parameters {', '.join(tool.parameters)}",
        )
    expect_descriptions(server, "write the four descriptions yourself: the document may give two endpoints the same")
    call = server.call("find_orders", **{word: "yes"}).given("the document had gained that parameter")
    advice = "build the tools from the document that you fetch at the start, with FastMCP.from_openapi"
    call.expect_success(advice)
    call.expect(any(each.query.get(word) == "yes" for each in shop_api.requests), "a request with it", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
