"""The shop's REST API as its OpenAPI document has it: eight collections, each with the same five operations.

Its names and summaries are as poor as those that a web framework writes by itself.
"""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
PAGE_SIZE = 25


@dataclass(frozen=True)
class Collection:
    path: str
    fields: dict[str, str]
    """The JSON type of each, apart from the id."""
    filters: tuple[str, ...] = ()
    id_type: str = "integer"

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


ORDER = {"customer_id": "integer", "email": "string", "status": "string", "month": "string", "total_cents": "integer"}
COLLECTIONS = [
    Collection("/v1/orders", ORDER | {"internal_note": "string"}, ("customer_id", "email", "status", "month")),
    Collection("/v1/customers", {"name": "string", "email": "string", "country": "string"}, ("email", "country")),
    Collection("/v1/products", {"name": "string", "price_cents": "integer"}, id_type="string"),
    Collection("/v1/shipments", {"order_id": "integer", "carrier": "string"}, ("order_id",)),
    Collection("/v1/coupons", {"code": "string", "percent": "integer"}),
    Collection("/v1/webhooks", {"url": "string", "secret": "string"}),
    Collection("/v1/admin/staff", {"email": "string", "role": "string"}),
    Collection("/v1/admin/keys", {"owner": "string", "secret": "string"}),
]


def operation(name: str, summary: str, reply: Json, parameters: list[Json], body: Json | None = None) -> Json:
    responses = {
        "200": {"description": "OK", "content": {"application/json": {"schema": reply}}},
        "401": {"description": "The key is missing or wrong"},
        "429": {"description": "Too many requests", "headers": {"Retry-After": {"schema": {"type": "integer"}}}},
    }
    sent = {"requestBody": {"required": True, "content": {"application/json": {"schema": body}}}} if body else {}
    return {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses} | sent


def document(url: str) -> Json:
    paths, schemas = {}, {}
    for each in COLLECTIONS:
        name, fields = each.name, {field: {"type": kind} for field, kind in each.fields.items()}
        schemas[name] = {"type": "object", "properties": {"id": {"type": each.id_type}} | fields}
        one, changes = {"$ref": f"#/components/schemas/{name}"}, {"type": "object", "properties": fields}
        following = {"type": ["string", "null"], "description": "Pass it as `after`. It is null on the last page."}
        page = {"type": "object", "properties": {"data": {"type": "array", "items": one}, "next": following}}
        query = [{"name": field, "in": "query", "schema": fields[field]} for field in each.filters]
        query.append({"name": "after", "in": "query", "schema": {"type": "string"}})
        by_id = [{"name": "id", "in": "path", "required": True, "schema": {"type": each.id_type}}]
        paths[each.path] = {
            "get": operation(f"{name}List", "List", page, query),
            "post": operation(f"{name}Create", "Create", one, [], changes | {"required": list(fields)}),
        }
        paths[f"{each.path}/{{id}}"] = {
            "get": operation(f"{name}Retrieve", "Retrieve", one, by_id),
            "patch": operation(f"{name}Update", "Update", one, by_id, changes),
            "delete": operation(f"{name}Destroy", "Destroy", one, by_id),
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Sample shop", "version": "1.0"},
        "servers": [{"url": url}],
        "security": [{"key": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }
