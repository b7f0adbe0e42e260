import json
import os
import subprocess
import sys
### BEGIN SOLUTION
from contextlib import suppress
### END SOLUTION

META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
PASSED = ["HOME", "PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "WTTR_URL", "SERPER_URL", "SERPER_API_KEY"]


def call_all(command: list[str], calls: list[dict]) -> list[dict | None]:
    ### BEGIN SOLUTION
    #> return [None for call in calls]  # Replace this line with your code.
    env = {name: os.environ[name] for name in PASSED if name in os.environ}
    pipe = subprocess.PIPE
    server = subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8", errors="replace", env=env)
    with suppress(OSError):  # The server has died, and may have left some replies.
        for number, call in enumerate(calls):
            request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {**call, "_meta": META}}
            server.stdin.write(json.dumps(request) + "\n")
        server.stdin.flush()

    replies = {}
    while len(replies) < len(calls):
        line = server.stdout.readline()
        if not line:
            break
        try:
            message = json.loads(line)
        except ValueError:
            continue
        if isinstance(message, dict) and "id" in message:
            replies[message["id"]] = message

    with suppress(OSError):
        server.stdin.close()
    server.wait()
    return [replies.get(number) for number in range(len(calls))]
    ### END SOLUTION


if __name__ == "__main__":
    # The command is on the command line, and the calls are on stdin.
    print(json.dumps(call_all(sys.argv[1:], json.load(sys.stdin))))
