"""No library: a thread for each task, which looks at a flag between its steps."""

import json
import os
import sys
import threading
import uuid
from datetime import UTC, datetime

import requests

TASKS = "io.modelcontextprotocol/tasks"
tasks = {}


def text(words, error=False):
    return {"content": [{"type": "text", "text": words}], "isError": error}


def report(month, stopped=lambda: False):
    lines = []
    for part in ("sales", "refunds"):
        if stopped():
            return None
        response = requests.get(f"{os.environ['ACCOUNTS_URL']}/{part}", params={"month": month}, timeout=600)
        if not response.ok:
            return text(f"There are no {part} for {month}.", True)
        lines.append(f"{part}: {response.text}")
    return text("\n".join(lines)) | {"structuredContent": {"result": "\n".join(lines)}}


def work(task, arguments):
    try:
        result = report(arguments["month"], lambda: task["status"] == "cancelled")
    except (KeyError, requests.RequestException):
        result = text("No report.", True)
    if task["status"] == "working":
        task.update(result=result, status="completed")


def answer(method, params):
    if method == "server/discover":
        return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}, "extensions": {TASKS: {}}}}
    if method == "tools/call":
        if params["name"] == "currency":
            return text("EUR")
        if TASKS not in params["_meta"]["io.modelcontextprotocol/clientCapabilities"].get("extensions", {}):
            return report(params["arguments"]["month"])
        now, name = datetime.now(UTC).isoformat(), uuid.uuid4().hex
        tasks[name] = {"taskId": name, "status": "working", "createdAt": now, "lastUpdatedAt": now, "ttlMs": None}
        first = tasks[name] | {"resultType": "task"}
        threading.Thread(target=work, args=(tasks[name], params.get("arguments", {})), daemon=True).start()
        return first
    task = tasks[params["taskId"]]
    if method == "tasks/cancel" and task["status"] == "working":
        task["status"] = "cancelled"
    return dict(task) if method == "tasks/get" else {}


for line in sys.stdin:
    message = json.loads(line)
    try:
        reply = {"result": {"resultType": "complete"} | answer(message["method"], message["params"])}
    except KeyError:
        reply = {"error": {"code": -32602, "message": "Invalid params"}}
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
