"""Guardrail 7: a person approves these exact arguments, once.

The question goes to the host as an elicitation. The model writes only a call's arguments, and no
argument is ever read as an answer.
"""

import json
import secrets
import time
from dataclasses import dataclass

import anyio
import mcp_types as T
from mcp import MCPError
from mcp.server.session import ServerSession
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from gateway.call import Call, Refusal

FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Run this call"}},
    "required": ["approve"],
}
MAX_OPEN_QUESTIONS = 1000


@dataclass
class Host:
    """The way back to the person, for one request."""

    session: ServerSession
    protocol_version: str
    request_id: T.RequestId | None
    ticket: str | None
    answers: T.InputResponses | None


class Confirmations:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.open: dict[str, dict[str, tuple[str, float]]] = {}  # By caller, and then by ticket.

    async def ask(self, call: Call, reason: str, host: Host) -> T.InputRequiredResult | None:
        """Return None once the call is approved, or a question for the host to answer and call again."""
        able = host.session.client_capabilities and host.session.client_capabilities.elicitation
        if not able or (able.url is not None and able.form is None):
            raise refusal(f"This call needs a person's approval ({reason}), and this host cannot ask for it.")
        if host.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            answer: object = await self.ask_and_wait(question(call, reason), host)
        elif host.ticket is None:
            form = T.ElicitRequestFormParams(message=question(call, reason), requested_schema=FORM)
            requests: T.InputRequests = {"approval": T.ElicitRequest(params=form)}
            return T.InputRequiredResult(input_requests=requests, request_state=self.issue(call))
        else:
            self.redeem(host.ticket, call)
            answer = (host.answers or {}).get("approval")
        accepted = isinstance(answer, T.ElicitResult) and answer.action == "accept" and answer.content
        if not accepted or accepted.get("approve") is not True:
            raise refusal("The person did not approve this call. Do not try it again unless they ask.")
        return None

    async def ask_and_wait(self, message: str, host: Host) -> T.ElicitResult:
        """Before 2026-07-28, a server asks in the middle of the call."""
        try:
            with anyio.fail_after(self.seconds):
                return await host.session.elicit_form(message, FORM, host.request_id)
        except TimeoutError:
            raise refusal(f"Nobody answered within {self.seconds:g} s.") from None
        except (MCPError, ValueError):
            raise refusal("The host failed to ask for approval.") from None

    def issue(self, call: Call) -> str:
        # A signed ticket could be replayed. One that is remembered here can be crossed off.
        ticket = secrets.token_urlsafe(24)
        own = self.open.setdefault(call.caller.id, {})
        own[ticket] = (call.fingerprint(), time.monotonic() + self.seconds)
        if len(own) > MAX_OPEN_QUESTIONS:
            del own[next(iter(own))]
        return ticket

    def redeem(self, ticket: str, call: Call) -> None:
        fingerprint, expiry = self.open.get(call.caller.id, {}).pop(ticket, ("", 0))
        if fingerprint != call.fingerprint() or time.monotonic() > expiry:
            raise refusal("This approval is used, expired or for another call. Call again to ask afresh.")


def question(call: Call, reason: str) -> str:
    return printable(f"Run {call.tool}? ({reason})\n{json.dumps(call.arguments, indent=2, ensure_ascii=False)}")


def printable(text: str) -> str:
    """Invisible and right-to-left characters could make a text look like something else."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def refusal(message: str) -> Refusal:
    return Refusal("confirmation", f"{message} Nothing was run.")
