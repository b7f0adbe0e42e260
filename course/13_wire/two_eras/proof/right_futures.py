import json
import os
import sys
import threading
from concurrent.futures import Future
from subprocess import PIPE, Popen

OLD = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
NEW = "2026-07-28"
PREFIX = "io.modelcontextprotocol/"

server = Popen(sys.argv[1:], stdin=PIPE, stdout=PIPE, bufsize=0)
waiting = []
extra = {"_meta": {PREFIX + "protocolVersion": NEW, PREFIX + "clientCapabilities": {}}}


def listen():
    for message in map(json.loads, server.stdout):
        waiting[message["id"]].set_result(message)


def write(**message):
    server.stdin.write(json.dumps(dict(message, jsonrpc="2.0")).encode() + b"\n")


def ask(method, params):
    waiting.append(Future())
    write(id=len(waiting) - 1, method=method, params=params | extra)
    return waiting[-1]


def modern_versions():
    try:
        reply = ask("server/discover", {}).result(float(os.environ["PROBE_TIMEOUT"]))
    except TimeoutError:
        return None
    if "result" in reply:
        return reply["result"]["supportedVersions"]
    return reply["error"]["data"]["supported"] if reply["error"]["code"] == -32022 else None


threading.Thread(target=listen, daemon=True).start()
offered = modern_versions()
if offered is None:
    extra = {}
    hello = {"clientInfo": {"name": "x", "version": "1"}, "capabilities": {}, "protocolVersion": OLD[-1]}
    chosen = ask("initialize", hello).result()["result"]["protocolVersion"]
    version = chosen if chosen in OLD else None
    if version:
        write(method="notifications/initialized")
else:
    version = NEW if NEW in offered else None
reply = version and ask("tools/call", json.load(sys.stdin)).result()
server.stdin.close()
server.wait()
print(json.dumps({"version": version, "reply": reply}))
