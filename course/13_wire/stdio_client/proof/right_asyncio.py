import asyncio
import json
import os
import sys
import uuid
from asyncio.subprocess import DEVNULL, PIPE

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "mine", "version": "0"},
}
PASSED = {"HOME", "PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "WTTR_URL", "SERPER_URL", "SERPER_API_KEY"}


async def call_all(command, calls):
    env = {name: value for name, value in os.environ.items() if name in PASSED}
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL}
    server = await asyncio.create_subprocess_exec(*command, **pipes, env=env, limit=1 << 30)
    replies = {uuid.uuid4().hex: None for _ in calls}
    for key, call in zip(replies, calls, strict=True):
        request = {"id": key, "jsonrpc": "2.0", "method": "tools/call", "params": call | {"_meta": META}}
        server.stdin.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
    while None in replies.values() and (line := await server.stdout.readline()):
        print("got", line)
        try:
            message = json.loads(line)
            if message["id"] in replies:
                replies[message["id"]] = message
        except (ValueError, KeyError, TypeError):
            pass
    server.stdin.close()
    await server.wait()
    return list(replies.values())


print(json.dumps(asyncio.run(call_all(sys.argv[1:], json.load(sys.stdin)))))
