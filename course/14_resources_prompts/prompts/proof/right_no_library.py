import json
import os
import sys
from pathlib import Path

ROOT = Path(os.environ["WORKSPACE_ROOT"]).resolve()
PROMPT = {
    "name": "analyze-project",
    "description": "Debug it",
    "arguments": [{"name": "lines"}, {"name": "path", "required": True}],
}


def messages(path, lines="20"):
    file = ROOT.joinpath(path).resolve()
    if file != file.resolve() or ROOT not in file.parents or not file.match("*.py") or not 0 < int(lines) <= 200:
        raise ValueError
    log = "".join(each.read_text("utf-8") for each in ROOT.glob("app.log")).splitlines(keepends=True)
    yield {"type": "text", "text": "Why does this fail?"}
    for uri, kind, text in [
        ("logs://recent", "plain", "".join(log[-int(lines) :])),
        (file.as_uri(), "x-python", file.read_text("utf-8")),
    ]:
        yield {"type": "resource", "resource": {"uri": uri, "mimeType": f"text/{kind}", "text": text}}


def result_of(method, params):
    if method == "server/discover":
        return {"supportedVersions": ["2026-07-28"], "capabilities": {"prompts": {}}}
    if method == "prompts/list":
        return {"prompts": [PROMPT]}
    return {"messages": [{"role": "user", "content": block} for block in messages(**params["arguments"])]}


for request in map(json.loads, sys.stdin):
    try:
        reply = {"result": result_of(request["method"], request["params"]) | {"resultType": "complete"}}
    except (ValueError, OSError, RuntimeError):
        reply = {"error": {"code": -32602, "message": "Give a .py file of the project, and 1 to 200 lines"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
