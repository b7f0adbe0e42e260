"""A call, with what the upstreams said during it, so that a learner can make it again."""

import base64
import json
import time
from collections import defaultdict, deque
from collections.abc import Mapping
from typing import Any

from mcplings.standins import Services
from mcplings.standins.base import STALL_SECONDS, Exchange, Reply, Request, Responder, StandIn

WANTED = "MCPLINGS_REPLAYS"
"""Set in the worker of a notebook, where there is a playground to open."""
Replay = dict[str, Any]


def record(
    services: Services, tool: str, arguments: Mapping[str, Any], env: Mapping[str, str], began: float, ended: float
) -> Replay:
    """Plain JSON. It is empty if the call rests on more than that can hold, such as a server of the check's own."""
    during = {
        name: [each for each in list(service.exchanges) if began <= each.at <= ended]
        for name, service in services.all.items()
    }
    if any(each.outcome == "too big" for exchanges in during.values() for each in exchanges):
        return {}
    call = json.dumps({"tool": tool, "arguments": arguments, "env": env})
    replies = json.dumps({name: [_as_json(each, ended) for each in exchanges] for name, exchanges in during.items()})
    for name, service in services.all.items():
        call, replies = (text.replace(service.url, _mark(name)) for text in (call, replies))
    return {} if "//127.0.0.1" in call else json.loads(call) | {"replies": json.loads(replies)}


def restore(services: Services, replay: Replay) -> Replay:
    """Makes the stand-ins say the same again, and gives the replay with their addresses."""
    text = json.dumps(replay)
    for name, service in services.all.items():
        text = text.replace(_mark(name), service.url)
    restored: Replay = json.loads(text)
    services.reset()
    for name, replies in restored["replies"].items():
        services.all[name].always_answer(_repeating(services.all[name], replies))
    return restored


def _mark(name: str) -> str:
    return f"<address of {name}>"


def _as_json(exchange: Exchange, ended: float) -> dict[str, Any]:
    said: dict[str, Any] = {
        "asked": exchange.asked,
        "outcome": exchange.outcome if exchange.done_at <= ended else "held",
    }
    if reply := exchange.reply:
        said |= {"status": reply.status, "headers": dict(reply.headers), "body": base64.b64encode(reply.body).decode()}
    return said


def _repeating(service: StandIn, replies: list[dict[str, Any]]) -> Responder:
    """A request that was made before gets the same replies in turn, and then the last one. Others are new."""
    waiting: dict[str, deque[dict[str, Any]]] = defaultdict(deque)
    for each in replies:
        waiting[each["asked"]].append(each)

    def respond(request: Request) -> Reply:
        if not (queue := waiting.get(Exchange.question(request))):
            return service.respond(request)
        said = queue.popleft() if len(queue) > 1 else queue[0]
        if said["outcome"] == "hung up":
            return service.hang_up(request)
        if said["outcome"] == "held":
            time.sleep(STALL_SECONDS)
        if "status" not in said:
            return service.respond(request)
        return Reply(said["status"], base64.b64decode(said["body"]), said["headers"])

    return respond
