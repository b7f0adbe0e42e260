import json
import os
import sys
from urllib.parse import parse_qsl, quote, unquote, urlsplit

JSON = {"mimeType": "application/json", "description": "From the station"}
RESULTS = {
    "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"resources": {}}},
    "resources/list": {"resources": [{"uri": "station://devices", "name": "devices", **JSON}]},
    "resources/templates/list": {
        "resourceTemplates": [{"uriTemplate": "station://temperature/{device}{?units}", "name": "one", **JSON}]
    },
}


def value_at(uri):
    with open(os.environ["WORKSPACE_ROOT"] + "/readings.json", encoding="utf-8") as file:
        readings = json.load(file)
    if uri == "station://devices":
        return ["station://temperature/" + quote(name, safe="") for name in readings]
    parts = urlsplit(uri)
    device, units = unquote(parts.path[1:]), dict(parse_qsl(parts.query)).get("units", "celsius")
    factor, offset = {"celsius": (1, 0), "fahrenheit": (1.8, 32)}[units]
    return {"units": units, "device": device, "temperature": round(readings[device] * factor + offset, 2)}


for request in map(json.loads, sys.stdin):
    try:
        if uri := request["params"].get("uri"):
            result = {"contents": [{"uri": uri, "mimeType": "application/json", "text": json.dumps(value_at(uri))}]}
        else:
            result = RESULTS[request["method"]]
        reply = {"result": result | {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}}
    except KeyError as error:
        reply = {"error": {"code": -32602, "message": f"Not found: {error}"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
