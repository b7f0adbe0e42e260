import base64
import json
import os
import sys

FILES = {
    "station://notes": ("notes.md", "text/markdown"),
    "station://cities": ("cities.txt", "application/json"),
    "station://map": ("map.png", "image/png"),
}


def read(uri):
    name, mime_type = FILES[uri]
    with open(os.path.join(os.environ["WORKSPACE_ROOT"], name), "rb") as file:
        data = file.read()
    if name == "map.png":
        body = {"blob": base64.b64encode(data).decode()}
    elif name == "cities.txt":
        body = {"text": json.dumps([line.strip() for line in data.decode().split("\n") if line.strip()], indent=1)}
    else:
        body = {"text": data.decode()}
    return {"contents": [{"uri": uri, "mimeType": mime_type, **body}]}


def answer(method, params):
    if method == "initialize":
        info = {"name": "bare", "version": "1"}
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"resources": {}}, "serverInfo": info}}
    if method == "resources/list":
        rows = [{"uri": uri, "name": n, "description": f"The {n}", "mimeType": m} for uri, (n, m) in FILES.items()]
        return {"result": {"resources": rows}}
    if method != "resources/read":
        return {"error": {"code": -32601, "message": "Method not found"}}
    try:
        return {"result": read(params["uri"])}
    except (KeyError, OSError):
        return {"error": {"code": -32602, "message": "Resource not found"}}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
