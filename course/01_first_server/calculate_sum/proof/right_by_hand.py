"""No library, and only the older handshake."""

import json
import sys

NUMBER = {"type": "number"}
SCHEMA = {"type": "object", "properties": {"a": NUMBER, "b": NUMBER}, "required": ["a", "b"]}
METHODS = {
    "initialize": lambda params: {
        "protocolVersion": params["protocolVersion"],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "sum", "version": "1"},
    },
    "tools/list": lambda _: {"tools": [{"name": "calculate_sum", "description": "Add.", "inputSchema": SCHEMA}]},
    "tools/call": lambda params: {"content": [{"type": "text", "text": str(sum(params["arguments"].values()))}]},
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    if request["method"] in METHODS:
        outcome = {"result": METHODS[request["method"]](request.get("params"))}
    else:
        outcome = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), flush=True)
