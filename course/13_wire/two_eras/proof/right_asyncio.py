import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE

KNOWN = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


async def converse(server, call):
    def send(**message):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    async def ask(method, **params):
        send(id=method, method=method, params=params)
        return json.loads(await server.stdout.readline())

    try:
        probe = await asyncio.wait_for(ask("server/discover", _meta=META), float(os.environ["PROBE_TIMEOUT"]))
    except TimeoutError:
        probe = {}
    match probe:
        case {"result": {"supportedVersions": versions}} if "2026-07-28" in versions:
            return "2026-07-28", await ask("tools/call", _meta=META, **call)
        case {"result": _} | {"error": {"code": -32022}}:
            return None, None
    me = {"name": "a", "version": "b", "title": "C"}
    hello = await ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=me)
    if hello["result"]["protocolVersion"] not in KNOWN:
        return None, None
    send(method="notifications/initialized", params={})
    await ask("tools/list")
    return hello["result"]["protocolVersion"], await ask("tools/call", _meta={"progressToken": 1}, **call)


async def main():
    server = await asyncio.create_subprocess_exec(*sys.argv[1:], stdin=PIPE, stdout=PIPE)
    version, reply = await converse(server, json.load(sys.stdin))
    server.stdin.close()
    await server.wait()
    print(json.dumps({"version": version, "reply": reply}))


asyncio.run(main())
