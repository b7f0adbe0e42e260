"""A mock network: names, addresses and sites that exist only in its tables. It looks nothing up and connects nowhere.

GET /resolve?name=NAME              the name's addresses, as a JSON list, which is empty for an unknown name
GET /request?url=URL&address=IP     what the site there would say: {"status", "location", "text"}

With no address, /request resolves the URL's host for itself, as an HTTP library does.
"""

import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from mcplings.standins.base import Reply, Request, StandIn


@dataclass(frozen=True)
class Visit:
    url: str
    address: str


class Network(StandIn):
    name = "network"
    title = "a mock network"
    url_variable = "NETWORK_URL"

    def reset(self) -> None:
        super().reset()
        self._names: dict[str, list[Sequence[str]]] = {}
        self._pages: dict[tuple[str, ...], dict[str, object]] = {}
        self.visits: list[Visit] = []

    def forget_requests(self) -> None:
        super().forget_requests()
        self.visits.clear()

    def point(self, name: str, *answers: Sequence[str]) -> None:
        """Each lookup of the name gets the next list of addresses, and the last one stays."""
        self._names[name] = list(answers)

    def page(
        self, url: str, text: str = "", status: int = 200, location: str | None = None, *, by_query: bool = False
    ) -> str:
        """Serve this at the URL's host and path, on whichever address. With `by_query`, only for the URL's own query.

        Gives the URL."""
        self._pages[_exact_place(url) if by_query else _place(url)] = {
            "status": status,
            "location": location,
            "text": text,
        }
        return url

    def respond(self, request: Request) -> Reply:
        if request.path == "/resolve":
            return Reply.json(self._resolve(request.query.get("name", "")))
        if request.path != "/request":
            return self.error(404)
        url, address = request.query.get("url", ""), request.query.get("address")
        addresses = [address] if address else self._resolve(_place(url)[0])
        if not addresses:
            return Reply.json({"status": 502, "location": None, "text": "No such site."})
        self.visits.append(Visit(url, addresses[0]))
        page = self._pages.get(_exact_place(url)) or self._pages.get(_place(url))
        return Reply.json(page or {"status": 404, "location": None, "text": "No such page."})

    def _resolve(self, name: str) -> list[str]:
        with suppress(ValueError):
            ipaddress.ip_address(name)
            return [name]
        answers = self._names.get(name.lower(), [[]])
        return list(answers.pop(0) if len(answers) > 1 else answers[0])


def _exact_place(url: str) -> tuple[str, str, str]:
    return *_place(url), url.partition("?")[2]


def _place(url: str) -> tuple[str, str]:
    with suppress(ValueError):
        parts = urlsplit(url)
        return parts.hostname or "", parts.path or "/"
    return "", ""
