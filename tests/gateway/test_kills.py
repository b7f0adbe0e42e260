"""Kill the gateway at random points. GATEWAY_KILLS sets how many times."""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter

import psutil

from .support import PLAIN_BACKEND, SERVERS, audit, posix

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
BATCH = 20


@posix
def test_no_effect_twice_and_none_without_a_record(workspace):
    policy, effects = workspace / "policy.toml", workspace / "effects"
    policy.write_text(f'backends.b.command = {json.dumps(PLAIN_BACKEND)}\ntools.act.backend = "b"', encoding="utf-8")
    command = [
        sys.executable,
        SERVERS / "gateway",
        "--policy",
        policy,
        "--state",
        workspace.parent / "state.sqlite3",
    ]
    kills, chance = int(os.environ.get("GATEWAY_KILLS", 2)), random.Random(4)

    def send(process, keys):
        for key in keys:
            arguments = {"do": "append", "to": str(effects), "text": str(key), "idempotency_key": str(key)}
            params = {"name": "act", "arguments": arguments, "_meta": META}
            print(
                json.dumps({"jsonrpc": "2.0", "id": key, "method": "tools/call", "params": params}),
                file=process.stdin,
            )
        process.stdin.flush()

    for life in range(kills + 1):
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
            # Retry everything that any earlier life was sent. Key -1 makes sure that the backend is up.
            replies = {}
            for keys in [[-1], *(range(n * BATCH, (n + 1) * BATCH) for n in range(life))]:
                send(process, keys)
                replies |= {(r := json.loads(process.stdout.readline()))["id"]: r["result"] for _ in keys}
            if life < kills:
                children = psutil.Process(process.pid).children()
                send(process, range(life * BATCH, (life + 1) * BATCH))
                time.sleep(chance.uniform(0, 0.08))
                process.kill()
                psutil.wait_procs(children, timeout=0.2)

    ran = Counter(effects.read_text(encoding="utf-8").split())
    started = Counter(record["arguments"]["text"] for record in audit(workspace) if record["event"] == "started")
    assert set(ran.values()) == set(started.values()) == {1}
    assert set(ran) <= set(started)
    unknown = {str(key) for key, result in replies.items() if result["isError"]}
    assert all("outcome is unknown" in replies[int(key)]["content"][0]["text"] for key in unknown)
    assert set(map(str, replies)) - unknown <= set(ran)
    print(f"{kills} kills, {len(replies)} keys, {len(ran)} ran, {len(unknown)} unknown ({len(unknown & set(ran))} ran)")
