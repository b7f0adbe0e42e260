import json
import os
import sys
from urllib.request import Request, urlopen

TOOL = {"name": "summarize_search", "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}}}
incoming = map(json.loads, sys.stdin)
declared = {}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def done(hits, answer):
    value = {"results": hits, "summary": answer.get("content", {}).get("text")}
    return {"content": [{"type": "text", "text": json.dumps(value)}], "structuredContent": value}


def call(params):
    if "requestState" in params:
        return done(json.loads(params["requestState"]), params["inputResponses"]["s"])
    query = params["arguments"]["query"]
    headers = {"X-API-KEY": os.environ["SERPER_API_KEY"], "Content-Type": "application/json"}
    with urlopen(Request(os.environ["SERPER_URL"] + "/search", json.dumps({"q": query}).encode(), headers)) as page:
        hits = [{k: hit.get(k, "") for k in ("title", "link", "snippet")} for hit in json.load(page)["organic"][:5]]
    modern = params.get("_meta", {}).get("io.modelcontextprotocol/clientCapabilities")
    if "sampling" not in (modern or declared):
        return done(hits, {})
    messages = [{"role": "user", "content": {"type": "text", "text": f"{query}: {hits}"}}]
    wish = {"messages": messages, "maxTokens": 200, "systemPrompt": f"Answer the search for {query}."}
    ask = {"method": "sampling/createMessage", "params": wish}
    if modern:
        return {"resultType": "input_required", "inputRequests": {"s": ask}, "requestState": json.dumps(hits)}
    send(id="ask", **ask)
    return done(hits, next(incoming).get("result", {}))


for request in incoming:
    if request["method"] == "initialize":
        declared = request["params"]["capabilities"]
        info = {"name": "bare", "version": "1"}
        send(id=request["id"], result={"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": info})
    elif request["method"] == "server/discover":
        send(id=request["id"], result={"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
    elif "id" in request:
        send(id=request["id"], result=call(request["params"]) if "name" in request["params"] else {"tools": [TOOL]})
