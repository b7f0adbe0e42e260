"""With no library. It keeps a legacy host's roots until the host says that they have changed."""

import json
import os
import sys
from pathlib import Path
from urllib.request import url2pathname

TOOL = {"name": "read_file", "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}}}
incoming = map(json.loads, sys.stdin)
declared, remembered = {}, {}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(params):
    modern = params.get("_meta", {}).get("io.modelcontextprotocol/clientCapabilities")
    if "roots" not in (modern or declared):
        roots = [{"uri": Path(os.environ["WORKSPACE_ROOT"]).as_uri()}]
    elif modern and "inputResponses" not in params:
        return {"resultType": "input_required", "inputRequests": {"r": {"method": "roots/list"}}}
    elif modern:
        roots = params["inputResponses"]["r"]["roots"]
    else:
        if not remembered:
            send(id="ask", method="roots/list")
            remembered.update(next(incoming).get("result", {"roots": []}))
        roots = remembered["roots"]
    folders = {Path(url2pathname(root["uri"][len("file://") :])).resolve() for root in roots}
    file = Path(params["arguments"]["path"]).resolve()
    allowed = folders & set(file.parents) and file.is_file() and file == file.resolve()
    return {
        "isError": not allowed,
        "content": [{"type": "text", "text": file.read_text("utf-8") if allowed else "No."}],
    }


for request in incoming:
    if request["method"] == "initialize":
        declared = request["params"]["capabilities"]
        info = {"name": "bare", "version": "1"}
        send(id=request["id"], result={"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": info})
    elif request["method"] == "server/discover":
        send(id=request["id"], result={"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
    elif request["method"] == "notifications/roots/list_changed":
        remembered.clear()
    elif "id" in request:
        send(id=request["id"], result=call(request["params"]) if "name" in request["params"] else {"tools": [TOOL]})
