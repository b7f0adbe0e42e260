"""An invented REST API for the sample shop. It has a key, pages, and an OpenAPI document at /openapi.json."""

import sqlite3
from contextlib import closing
from functools import cached_property
from urllib.parse import unquote

from mcplings.standins.base import Reply, Request, StandIn
from mcplings.standins.shop.database import shop_sql
from mcplings.standins.shop.openapi import COLLECTIONS, PAGE_SIZE, Collection, Json, document

SAMPLES = {
    "orders": """
        SELECT orders.id, customer_id, email, status, substr(placed_at, 1, 7) AS month, total_cents,
            'Staff only: our margin is ' || (20 + orders.id % 30) || '%' AS internal_note
        FROM orders JOIN customers ON customers.id = customer_id ORDER BY 1""",
    "customers": "SELECT * FROM customers",
    "products": "SELECT sku AS id, name, price_cents FROM products",
    "shipments": "SELECT id - 1000 AS id, id AS order_id, 'post' AS carrier FROM orders WHERE status = 'shipped'",
    "coupons": "SELECT 1 AS id, 'SAMPLE10' AS code, 10 AS percent",
    "webhooks": "SELECT 1 AS id, 'https://warehouse.example/hook' AS url, 'sample-signing-secret' AS secret",
    "staff": "SELECT 1 AS id, 'owner@example.com' AS email, 'admin' AS role",
    "keys": "SELECT 1 AS id, 'warehouse' AS owner, 'sample-warehouse-key' AS secret",
}
ERRORS = {400: "Bad request", 401: "Bad key", 404: "Not found", 405: "Method not allowed", 429: "Too many requests"}


class ShopApi(StandIn):
    name = "shop_api"
    title = "the shop's API"
    url_variable = "SHOP_API_URL"
    key_variable = "SHOP_API_KEY"

    def reset(self) -> None:
        super().reset()
        self.page_size = PAGE_SIZE
        for made_on_first_use in ("records", "document"):
            self.__dict__.pop(made_on_first_use, None)

    @cached_property
    def records(self) -> dict[str, list[Json]]:
        """Each collection's, by its name."""
        with closing(sqlite3.connect(":memory:")) as db:
            db.row_factory = sqlite3.Row
            db.executescript(shop_sql(sample=True))
            return {name: [dict(row) for row in db.execute(query)] for name, query in SAMPLES.items()}

    @cached_property
    def document(self) -> Json:
        return document(self.url)

    def respond(self, request: Request) -> Reply:
        if (request.method, request.path) == ("GET", "/openapi.json"):
            return Reply.json(self.document)
        if request.headers.get("Authorization") != f"Bearer {self.key}":
            return self.error(401)
        parent, _, last = request.path.rpartition("/")
        for collection in COLLECTIONS:
            if collection.path == request.path:
                return self._all(collection, request)
            if collection.path == parent:
                return self._one(collection, unquote(last), request)
        return self.error(404)

    def _all(self, collection: Collection, request: Request) -> Reply:
        records, query = self.records[collection.name], request.query
        if request.method == "POST":
            if not isinstance(request.json, dict) or request.json.keys() != collection.fields.keys():
                return Reply.json({"error": f"Send these fields: {', '.join(collection.fields)}"}, 400)
            number = 1 + max((each["id"] for each in records if isinstance(each["id"], int)), default=len(records))
            records.append({"id": number if collection.id_type == "integer" else f"NEW-{number}"} | request.json)
            return Reply.json(records[-1])
        if request.method != "GET":
            return self.error(405)
        wanted = {name: query[name] for name in collection.filters if name in query}
        found = [each for each in records if all(str(each[name]) == value for name, value in wanted.items())]
        starts = {"": 0} | {f"after-{each['id']}": place for place, each in enumerate(found, 1)}
        if (start := starts.get(query.get("after", ""))) is None:
            return self.error(400)
        page, more = found[start : start + self.page_size], len(found) > start + self.page_size
        return Reply.json({"data": page, "next": f"after-{page[-1]['id']}" if more else None})

    def _one(self, collection: Collection, wanted: str, request: Request) -> Reply:
        records = self.records[collection.name]
        if (record := next((each for each in records if str(each["id"]) == wanted), None)) is None:
            return self.error(404)
        if request.method == "DELETE":
            records.remove(record)
        elif request.method == "PATCH":
            if not isinstance(request.json, dict) or not request.json.keys() <= collection.fields.keys():
                return self.error(400)
            record.update(request.json)
        elif request.method != "GET":
            return self.error(405)
        return Reply.json(record)

    def error(self, status: int) -> Reply:
        return Reply.json({"error": ERRORS.get(status, "Internal server error")}, status)

    def too_many(self, retry_after: object) -> Reply:
        """A 429 with this Retry-After."""
        return Reply.json({"error": ERRORS[429]}, 429, {"Retry-After": str(retry_after)})
