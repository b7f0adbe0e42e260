import itertools
import json
import os
import queue
import subprocess
import sys
import threading

MODERN = "2026-07-28"
LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
META = {"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}}
PROBE_TIMEOUT = float(os.environ.get("PROBE_TIMEOUT", "10"))


class Connection:
    def __init__(self, command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.ids = itertools.count(1)
        self.inbox = queue.Queue()
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        for line in self.process.stdout:
            self.inbox.put(json.loads(line))
        self.inbox.put(None)

    def notify(self, method, **more):
        """Send a message, and wait for nothing."""
        print(json.dumps({"jsonrpc": "2.0", "method": method, **more}), file=self.process.stdin, flush=True)

    def request(self, method, params, timeout=None):
        """Send a request, and return the whole reply. None means that it did not come."""
        number = next(self.ids)
        self.notify(method, id=number, params=params)
        try:
            messages = iter(lambda: self.inbox.get(timeout=timeout), None)
            return next((message for message in messages if message.get("id") == number), None)
        except queue.Empty:
            return None


def agree(server: Connection) -> str | None:
    ### BEGIN SOLUTION
    #> return None  # Replace this line with your code.
    probe = server.request("server/discover", {"_meta": META}, timeout=PROBE_TIMEOUT)
    if probe and "result" in probe:
        return MODERN if MODERN in probe["result"]["supportedVersions"] else None
    if probe and probe["error"]["code"] == -32022:
        return None

    hello = {"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": {"name": "by-hand", "version": "1.0"}}
    version = server.request("initialize", hello)["result"]["protocolVersion"]
    if version not in LEGACY:
        return None
    server.notify("notifications/initialized")
    return version
    ### END SOLUTION


def call_tool(server: Connection, version: str, call: dict) -> dict:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    params = {**call, "_meta": META} if version == MODERN else call
    return server.request("tools/call", params)
    ### END SOLUTION


if __name__ == "__main__":
    server = Connection(sys.argv[1:])
    version = agree(server)
    reply = call_tool(server, version, json.load(sys.stdin)) if version else None
    server.process.stdin.close()
    server.process.wait()
    print(json.dumps({"version": version, "reply": reply}))
