"""A handshake-era MCP server with no imports to speak of, so that it starts in milliseconds.

    plain_backend.py [FILE]    says nothing until FILE exists

It has one thread and ignores cancellation, as a badly behaved backend would.
"""

import json
import os
import sys
import time


def act(arguments):
    match arguments.get("do"):
        case "append":
            with open(arguments["to"], "a", encoding="utf-8") as file:
                file.write(arguments["text"] + "\n")
        case "hang":
            time.sleep(120)
        case "start a helper":
            import subprocess

            helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], stdout=subprocess.DEVNULL)
            return str(helper.pid)
        case "dawdle":
            time.sleep(0.3)
        case "die":
            os._exit(1)
        case "fetch":
            import urllib.request

            try:
                return urllib.request.urlopen(arguments["text"], timeout=60).read().decode()
            except OSError as error:
                return str(error)
        case "environment":
            print("my key is", os.environ.get("MY_KEY"), file=sys.stderr, flush=True)
            return " ".join(f"{name}:{value}" for name, value in os.environ.items())
    return str(os.getpid())


while sys.argv[1:] and not os.path.exists(sys.argv[1]):
    time.sleep(0.02)

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    match request["method"]:
        case "initialize":
            info = {"name": "plain", "version": "0"}
            body = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}}
        case "tools/list":
            schema = {
                "type": "object",
                "properties": {name: {"type": "string"} for name in ("do", "to", "text")},
            }
            body = {"result": {"tools": [{"name": "act", "inputSchema": schema}]}}
        case "tools/call":
            body = {"result": {"content": [{"type": "text", "text": act(request["params"]["arguments"])}]}}
        case _:
            body = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}), flush=True)
