"""A sound MCP server in the standard library. A test appends a few lines that give it one fault, and `serve()`."""

import json
import sys

CITY = {"type": "string", "minLength": 2, "description": "A city, such as 'Oslo'"}
DAYS = {"type": "integer", "minimum": 1, "maximum": 3, "default": 1, "description": "How many days"}
SCHEMA = {"type": "object", "properties": {"city": CITY, "days": DAYS}, "required": ["city"]}
TOOL = {"name": "get_lows", "description": "Cold nights.", "inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}}
TOOLS = [TOOL]
CAPABILITIES = {"tools": {}}
GREETING = {"protocolVersion": "2025-06-18", "supportedVersions": ["2026-07-28"]}
MODE = "legacy"


def text(words, error=False):
    return {"content": [{"type": "text", "text": words}], "isError": error}


def refusal(code, message):
    return {"error": {"code": code, "message": message}}


def is_valid(arguments):
    city, days = arguments.get("city"), arguments.get("days", 1)
    return isinstance(city, str) and len(city) >= 2 and days in (1, 2, 3)


def unknown(city):
    return text(f"There is no city called {city}.", error=True)


def lows(city):
    return text("3 degrees")


def call(name, arguments):
    if not is_valid(arguments):
        return text("Give a city, and from 1 to 3 days.", error=True)
    return lows("Oslo") if arguments["city"] == "Oslo" else unknown(arguments["city"])


def listing(cursor):
    return {"tools": TOOLS}


def other(method, params):
    return None


def result(method, params):
    modern = "io.modelcontextprotocol/protocolVersion" in params.get("_meta", {})
    if modern != (MODE == "modern"):
        return None
    if method in ("initialize", "server/discover"):
        return GREETING | {"capabilities": CAPABILITIES}
    if method == "tools/list":
        return listing(params.get("cursor"))
    return call(params["name"], params["arguments"]) if method == "tools/call" else other(method, params)


def reply(request):
    found = result(request["method"], request.get("params", {}))
    outcome = {"error": {"code": -32601, "message": "Method not found"}} if found is None else {"result": found}
    outcome = found if found and "error" in found else outcome
    return {"jsonrpc": "2.0", "id": request["id"], **outcome}


def send(message):
    print(json.dumps(message), flush=True)


def serve():
    for request in map(json.loads, sys.stdin):
        if "id" in request and "method" in request:
            send(reply(request))
