"""Another agent, which a check owns: A2A 1.0 over JSON-RPC, with or without streaming."""

import json
import uuid

from mcplings.checking import Reply, StandIn, as_object, as_objects

CARD_PATH = "/.well-known/agent-card.json"


def text_of(holder):
    """The text in the parts of a message or an artifact."""
    parts = as_objects(as_object(holder).get("parts"))
    return "\n".join(part["text"] for part in parts if isinstance(part.get("text"), str))


def message(*texts):
    return {"messageId": str(uuid.uuid4()), "role": "ROLE_AGENT", "parts": [{"text": text} for text in texts]}


def task(state, said=None, artifacts=()):
    """`artifacts` has a list of texts for each artifact. `said` is a text, or a list of them."""
    parts = [said] if isinstance(said, str) else said
    status = {"state": f"TASK_STATE_{state}"} | ({"message": message(*parts)} if said else {})
    made = [{"artifactId": str(uuid.uuid4()), "parts": message(*texts)["parts"]} for texts in artifacts]
    return {"id": str(uuid.uuid4()), "contextId": str(uuid.uuid4()), "status": status, "artifacts": made}


def interface(url, binding="JSONRPC"):
    return {"url": url, "protocolBinding": binding, "protocolVersion": "1.0"}


class Peer(StandIn):
    """It answers each message with `result`, and keeps in `messages` those that it accepted."""

    name = "peer"
    title = "another agent"
    url_variable = "AGENT_URL"

    def __init__(self):
        self.path = f"/{uuid.uuid4().hex[:6]}/rpc"  # Only its card tells.
        super().__init__()

    def reset(self):
        super().reset()
        self.endpoint = self.url + self.path
        self.listed_first = []
        self.listed_last = []
        self.result = {"message": message("Hello.")}
        self.later = None  # What GetTask gives, if the task has moved on.
        self.messages = []

    def respond(self, request):
        if (request.method, request.path) == ("GET", CARD_PATH):
            return Reply.json(self.card())
        if (request.method, request.path) != ("POST", self.path):
            return self.error(404)
        body = as_object(request.json)
        envelope, outcome = {"jsonrpc": "2.0", "id": body.get("id")}, self.outcome(request, body)
        if body.get("method") != "SendStreamingMessage" or "error" in outcome:
            return Reply.json(envelope | outcome)
        lines = [f"data: {json.dumps(envelope | {'result': event})}\n\n" for event in events_of(self.result)]
        return Reply.text("".join(lines), kind="text/event-stream")

    def outcome(self, request, body):
        sent = as_object(as_object(body.get("params")).get("message"))
        if request.headers.get("A2A-Version") != "1.0":
            return error(-32009, "The header A2A-Version must be 1.0")
        if body.get("method") == "GetTask" and "task" in self.result:
            return {"result": self.later or self.result["task"]}
        if body.get("method") not in ("SendMessage", "SendStreamingMessage"):
            return error(-32601, "Method not found")
        if sent.get("role") != "ROLE_USER" or not sent.get("messageId"):
            return error(-32602, "A message needs a messageId, and the role ROLE_USER")
        self.messages.append(sent)
        return {"result": self.result}

    def card(self):
        return {
            "name": "Travel agent",
            "description": "Plans trips.",
            "version": "1.0.0",
            "supportedInterfaces": [*self.listed_first, interface(self.endpoint), *self.listed_last],
            "capabilities": {"streaming": True},
            "defaultInputModes": ["text/plain"],
            "defaultOutputModes": ["text/plain"],
            "skills": [{"id": "trips", "name": "Trips", "description": "Plans a trip.", "tags": ["travel"]}],
        }


def events_of(result):
    """A task comes first as it was when submitted, and then as the changes to it."""
    if "task" not in result:
        return [result]
    final = result["task"]
    ids = {"taskId": final["id"], "contextId": final["contextId"]}
    return [
        {"task": final | {"status": {"state": "TASK_STATE_SUBMITTED"}, "artifacts": []}},
        *({"artifactUpdate": ids | {"artifact": artifact}} for artifact in final["artifacts"]),
        {"statusUpdate": ids | {"status": final["status"]}},
    ]


def error(code, text):
    return {"error": {"code": code, "message": text}}
