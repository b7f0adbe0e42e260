"""A link to a URL, and what its failures mean."""

import httpx2

from mcplings.base.errors import UsageError
from mcplings.client.http import HttpSession
from mcplings.client.protocol import Message, Mode
from mcplings.processes.pipes import MAX_OUTPUT_BYTES, MAX_OUTPUT_LINES, Trouble
from mcplings.review.link import Breakdown, Link
from mcplings.review.target import Address

UNREACHABLE = "Start the server, and check the port and the path. FastMCP's path is `/mcp`."


class HttpLink(Link):
    session: HttpSession

    def __init__(self, address: Address, mode: Mode, seconds: float, sse: bool = False) -> None:
        super().__init__(HttpSession(address.label, address.headers, seconds, sse), mode, seconds)
        self.address, self.sse = address, sse
        self._received = 0

    def request(self, method: str, params: Message, input_schema: Message | None = None) -> Message:
        if input_schema:
            self.session.input_schemas[params["name"]] = input_schema
        reply = super().request(method, params)
        self._received += self.session.received
        return reply

    def greet(self) -> None:
        try:
            super().greet()
        except Breakdown as failure:
            status = f"HTTP {self.session.status} {httpx2.codes.get_reason_phrase(self.session.status)}"
            if self.session.status in (401, 403):
                advice = "If it needs a token, pass --header 'Authorization: Bearer TOKEN'."
                raise UsageError(f"The server answered {status}. {advice}") from None
            if failure.kind == "refused":
                failure.evidence = f"{status}: {failure.evidence}"
                failure.fix = UNREACHABLE
            raise

    def stop(self) -> None:
        self.session.close()

    @property
    def worn(self) -> bool:
        return self._received > MAX_OUTPUT_BYTES  # A session keeps its replies.

    def _breakdown(self, trouble: Trouble) -> Breakdown:
        if trouble == "flood" and self.session.received > MAX_OUTPUT_BYTES:
            return Breakdown("flood", f"sent more than {MAX_OUTPUT_BYTES // 1_000_000} MB in reply to one request")
        if trouble == "flood":
            return Breakdown("flood", f"sent {MAX_OUTPUT_LINES:,} messages and no reply")
        if trouble != "ended":
            return Breakdown("hang", f"had not replied after {self.seconds:g} seconds")
        evidence = f"{type(self.session.error).__name__}: {self.session.error}"
        if isinstance(self.session.error, httpx2.ConnectError):
            return Breakdown("ended", "could not be reached", evidence, UNREACHABLE)
        return Breakdown("ended", "broke the connection off", evidence)
