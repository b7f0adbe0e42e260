import json
import os
import sys
import threading
from contextlib import suppress
from subprocess import PIPE, Popen

META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
PASSED = ["HOME", "PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "WTTR_URL", "SERPER_URL", "SERPER_API_KEY"]


def replies_of(server):
    for line in server.stdout:
        with suppress(ValueError):
            if line.lstrip().startswith("{") and "method" not in (message := json.loads(line)):
                yield message


def call_all(command, calls):
    if not calls:
        return []
    env = {name: os.getenv(name) for name in PASSED if os.getenv(name) is not None}
    found = [None] * len(calls)
    text = {"encoding": "utf-8", "errors": "ignore", "bufsize": 1}
    with suppress(OSError), Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env, **text) as server:
        threading.Thread(target=server.stderr.read, daemon=True).start()

        def send(number, method, **params):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": dict(params, _meta=META)}
            with suppress(OSError):
                print(json.dumps(message), file=server.stdin)

        incoming = replies_of(server)
        send(1, "server/discover")
        next(incoming)
        for number, call in enumerate(calls, 100):
            send(number, "tools/call", **call)
        for reply in incoming:
            found[reply["id"] - 100] = reply
            if all(found):
                break
        server.stdin.close()
        server.wait()
    return found


if __name__ == "__main__":
    print(json.dumps(call_all(sys.argv[1:], json.load(sys.stdin))))
