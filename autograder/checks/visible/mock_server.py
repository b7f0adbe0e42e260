"""A stdio server that misbehaves as told, and records what it hears. `python mock_server.py FOLDER`

It is copied beside the answer and started by it, so it needs only the standard library, and little of
that, since it starts many times in one verdict.
FOLDER holds plan.json, whose keys are the fields of `clients.Plan`, and gets wire.jsonl.
"""

import json
import os
import queue
import sys
import threading
import time

MODERN = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
PAUSE_SECONDS = 0.3
EXIT_SECONDS = 0.7
LAG_SECONDS = 0.2  # Longer than the PROBE_TIMEOUT that goes with silence.
STDERR_BYTES = 2_000_000
BACKLOG_LINES = {"exit": 10_000, "early exit": 100}  # The server has gone before the client reads what follows them.
LIKE_A_MESSAGE = {"method": "notifications/message", "id": None, "error": {"code": 0}, "params": [0, "", 2**53 + 1]}

os.chdir(sys.argv[1])
with open("plan.json", encoding="utf-8") as file:
    plan = json.load(file)
inbox = queue.SimpleQueue()
hung_up = threading.Event()


def record(event, value=None):
    with open("wire.jsonl", "a", encoding="utf-8") as wire:
        wire.write(json.dumps([event, value]) + "\n")


def listen():
    for line in sys.stdin.buffer:
        inbox.put(line.decode(errors="replace"))
        if plan["fault"] == "early exit" and b"tools/call" in line:
            return
    hung_up.set()
    inbox.put(None)


def as_line(**message):
    return json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False) + "\n"


def write(text, stream=sys.stdout):
    stream.buffer.write(text.encode(errors="replace"))
    stream.buffer.flush()


def refuse(request, code, message, **more):
    write(as_line(id=request["id"], error={"code": code, "message": message, **more}))


def discover(request):
    if plan["probe_error"] == -32022:
        data = {"supported": plan["versions"], "requested": MODERN}
        refuse(request, -32022, "That revision is not served", data=data)
    elif plan["probe_error"] == -32602:  # As some legacy servers put it.
        refuse(request, -32602, "Unsupported protocol version", data={"supported": [plan["handshake"]]})
    elif plan["probe_error"]:
        refuse(request, plan["probe_error"], "That request is not understood")
    elif plan["fault"] != "silence":
        result = {"supportedVersions": plan["versions"], "capabilities": {"tools": {}}, "resultType": "complete"}
        write(as_line(id=request["id"], result=result | {"ttlMs": 0, "cacheScope": "private"}))


def initialize(request):
    if plan["fault"] == "silence":
        time.sleep(LAG_SECONDS)
    if plan["fault"] == "slow handshake":
        time.sleep(PAUSE_SECONDS)
        if not inbox.empty():
            record("interrupted")
    info = {"name": "mock", "version": "1"}
    result = {"protocolVersion": plan["handshake"], "capabilities": {"tools": {}}, "serverInfo": info}
    write(as_line(id=request["id"], result=result))


def outcome(params):
    is_odd = plan["fault"] == "odd replies"
    if params.get("name") != "get_weather":
        error = {"code": -32602, "message": f"Unknown tool: {plan['secret']}"}
        return {"error": error | ({"data": LIKE_A_MESSAGE} if is_odd else {})}
    text = f"{plan['secret']} in {params['arguments']['city']}"
    kind = {"resultType": "complete"} if VERSION_KEY in params.get("_meta", {}) else {}
    more = {"structuredContent": LIKE_A_MESSAGE, "isError": True, "_meta": {"mock/page": 0}} if is_odd else {}
    return {"result": {"content": [{"type": "text", "text": text}], **kind, **more}}


def reply_to(request):
    reply = outcome(request["params"]) | {"id": request["id"]}
    if plan["fault"] == "odd replies":
        record("reply", {"jsonrpc": "2.0"} | reply)
    return as_line(**reply)


def keep_stdin_until_gone():
    """A child holds stdin, so a client that is stuck in a write goes on only once poll() says that we have gone."""
    server = os.getpid()
    if hasattr(os, "fork") and os.fork() == 0:
        os.closerange(1, 3)
        while os.getppid() == server:
            time.sleep(0.001)
        os._exit(0)


def answer(calls):
    fault = plan["fault"]
    for call in calls[1:] + calls[:1] if fault in ("shuffle", "exit") else calls:
        if fault == "slow" and call is calls[-1] and hung_up.wait(PAUSE_SECONDS):
            record("abandoned")  # As real servers do, it drops work that nobody awaits.
            os._exit(0)
        if fault == "silence":
            time.sleep(LAG_SECONDS)
        if fault == "notifications":
            write(as_line(method="notifications/tools/list_changed"))
            write(as_line(method="notifications/message", params={"level": "info", "data": {"id": call["id"]}}) * 150)
        if fault == "noise":
            write('Weather server is ready!\n\n42\nnull\n"id"\n["id", 1]\n{ready: "id"}\n  \n' * 30)
            echo = as_line(id=call["id"], result={}).strip()
            write(f"DEBUG {echo}\n{echo} is next\n[{echo}]\n{json.dumps(echo)}\n")
            os.write(1, "Météo is ready\n".encode("latin-1"))
            write('{"loading": [\n')
        if fault == "stderr":
            write("debug: waiting for the service\n".rjust(1000, ".") * (STDERR_BYTES // 1000), sys.stderr)
            write(as_line(id=call["id"], result={"content": [{"type": "text", "text": "from stderr"}]}), sys.stderr)
        if fault == "exit" and call is not calls[1]:
            write(reply_to(call)[:25])
            os._exit(plan["status"])
        if fault == "slow":
            record("replied", time.time())
        line = " " + reply_to(call).replace("\n", "\r\n") if fault == "noise" else reply_to(call)
        write("\n" * BACKLOG_LINES.get(fault, 0) + line)
        if fault == "early exit":
            keep_stdin_until_gone()
            os._exit(plan["status"])


def serve():
    held = []
    while (line := inbox.get()) is not None:
        record("heard", line)
        try:
            request = json.loads(line)
            if "id" not in request:
                continue
            if request["method"] == "server/discover":
                discover(request)
            elif request["method"] == "initialize":
                initialize(request)
            elif request["method"] == "tools/call":
                held.append(request)
                if len(held) >= plan["hold"]:
                    answer(held)
                    held = []
            elif request["method"] == "tools/list":
                tool = {"name": "get_weather", "inputSchema": {"type": "object"}}
                write(as_line(id=request["id"], result={"tools": [tool]}))
            else:
                refuse(request, -32601, "Method not found")
        except (ValueError, LookupError, TypeError, AttributeError):
            return  # The check reads the line and says what is wrong with it. Leaving spares everyone the wait.
    if plan["fault"] == "slow":
        record("hung up")
        time.sleep(EXIT_SECONDS)
    record("left")


record("started", {name: os.environ.get(name) for name in plan["variables"]})
threading.Thread(target=listen, daemon=True).start()
try:
    serve()
finally:
    os._exit(0)
