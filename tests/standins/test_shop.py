import httpx
import jsonschema
import pytest
from mcplings.course.catalog import KIT, PACKAGE


@pytest.mark.parametrize("name", ["schema.sql", "sample.sql"])
def test_the_database_is_the_finished_servers(name):
    assert (PACKAGE / "standins/shop" / name).read_bytes() == (
        KIT / "servers/orders/src/orders_mcp" / name
    ).read_bytes()


@pytest.fixture
def api(services):
    shop = services.shop_api
    with httpx.Client(base_url=shop.url, headers={"Authorization": f"Bearer {shop.key}"}, trust_env=False) as client:
        yield client


def test_every_endpoint_needs_the_key_and_answers_as_its_document_says(api):
    document, tried = api.get("/openapi.json").json(), 0
    for path, operations in document["paths"].items():
        first = api.get(path.removesuffix("/{id}")).json()["data"][0]
        url, body = path.format(id=first["id"]), {key: value for key, value in first.items() if key != "id"}
        for method, operation in operations.items():
            assert api.request(method, url, headers={"Authorization": "Bearer other"}).status_code == 401
            reply = api.request(method, url, json=body if "requestBody" in operation else None).raise_for_status()
            schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
            jsonschema.validate(reply.json(), schema | {"components": document["components"]})
            tried += 1
        assert api.get(url).status_code == (404 if "delete" in operations else 200)
    assert tried == 40


def test_the_pages_hold_each_order_once(api):
    found, after = [], ""
    while after is not None:
        page = api.get("/v1/orders", params={"after": after}).json()
        found, after = found + [order["id"] for order in page["data"]], page["next"]
    assert found == list(range(1001, 1121))
    assert api.get("/v1/orders", params={"after": "2"}).status_code == 400
