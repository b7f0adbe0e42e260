"""Whom a server at a URL lets in, and how it refuses the others. Each request goes to that URL's host and port."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

import httpx2

from mcplings.base.errors import UsageError
from mcplings.client.http import LOOPBACK
from mcplings.client.protocol import as_object, show
from mcplings.review.http import HttpLink
from mcplings.review.link import Breakdown, Link
from mcplings.review.probes import MADE_UP
from mcplings.review.report import Finding, Review, found

FOREIGN = f"https://{MADE_UP}.invalid"
MAX_METADATA_BYTES = 100_000
TOO_MANY_REQUESTS = 429


@dataclass(frozen=True)
class Attempt:
    admitted: bool
    status: int
    """0 if nothing came back."""
    challenge: str

    def __str__(self) -> str:
        return f"HTTP {self.status}, WWW-Authenticate: {self.challenge or '(none)'}"


def check_access(link: Link, report: Review) -> None:
    """`link` has been let in, so whatever differs for another is due to the header that we changed."""
    assert isinstance(link, HttpLink)
    headers = {name.lower(): value for name, value in link.address.headers.items()}
    parts = urlsplit(link.address.label)
    if _attempt(link, headers | {"origin": FOREIGN}).admitted:
        # A page has no token, and reaches a public server no better than anyone else does.
        exposed = parts.hostname in LOOPBACK and not (headers or parts.query or parts.username)
        message = "The server answers a request that comes from another site's page."
        report.add(found("no-origin-check", message, sent=f"Origin: {FOREIGN}", mild=not exposed))
    if not headers.pop("authorization", "").lower().startswith("bearer ") or parts.username:
        return
    anonymous = _attempt(link, headers)
    if anonymous.admitted:
        report.note("It lists what it offers with no token too, so its refusals were not looked at.")
        return
    made_up = _attempt(link, headers | {"authorization": f"Bearer {MADE_UP}"})
    report.add(*_refusal_findings(anonymous, made_up))
    if anonymous.status == 401:
        report.add(*_metadata_findings(link, anonymous.challenge, report))


def _attempt(link: HttpLink, headers: Mapping[str, str]) -> Attempt:
    """A greeting and a list, since some servers guard only what follows the greeting."""
    other = HttpLink(replace(link.address, headers=dict(headers)), link.mode, link.seconds, link.sse)
    admitted = False
    try:
        with suppress(Breakdown, UsageError):
            other.greet()
            lists = [f"{kind}/list" for kind in ("tools", "resources", "prompts") if kind in link.capabilities]
            admitted = not lists or "result" in other.request(lists[0], {})
        return Attempt(admitted, other.session.status, other.session.challenge)
    finally:
        other.stop()


def _refusal_findings(anonymous: Attempt, made_up: Attempt) -> Iterator[Finding]:
    sent = f"Authorization: Bearer {MADE_UP}"
    if made_up.admitted:
        yield found("wrong-authorization", "The server asks for a token, but takes one that we made up.", sent=sent)
        return
    for attempt, what, header in [(anonymous, "no token", "no Authorization"), (made_up, "a wrong token", sent)]:
        if attempt.status not in (0, 401, TOO_MANY_REQUESTS):
            message = f"A request with {what} gets {attempt.status}. Only 401 makes a host sign in."
            yield found("wrong-authorization", message, str(attempt), sent=header, mild=True)
        elif attempt.status == 401 and not re.search(r"(?i)\bbearer\b", attempt.challenge):
            message = f"The 401 for {what} does not say that it wants a Bearer token."
            yield found("wrong-authorization", message, str(attempt), sent=header, mild=True)


def _metadata_findings(link: HttpLink, challenge: str, report: Review) -> Iterator[Finding]:
    named = re.search(r'resource_metadata="([^"]+)"', challenge)
    if not named:  # Right for a fixed token, and a host can also look in the well-known place.
        report.note("Its 401 names no metadata, so signing in was not looked at.")
        return
    ours = httpx2.URL(link.address.label)
    if not _same_site(named[1], ours):
        report.note(f"Its metadata is at another address, and was not fetched: {named[1]}")
        return
    try:
        status, metadata = _fetch(named[1], link.seconds)
    except httpx2.HTTPError:
        report.note("Its metadata could not be fetched.")
        return
    resource, problem = str(metadata.get("resource")), ""
    if status == 200 and not metadata.get("authorization_servers"):
        problem = "names no issuer"
    elif status == 200 and not (
        _same_site(resource, ours) and ours.path.startswith(httpx2.URL(resource).path.rstrip("/"))
    ):
        problem = "is that of another server"
    elif status >= 400 and status != TOO_MANY_REQUESTS:
        problem = f"gets {status}"
    if problem:
        message = f"The metadata that its 401 points to {problem}, so a host cannot sign in."
        yield found(
            "wrong-authorization", message, show(metadata) if metadata else "", sent=f"GET {named[1]}", mild=True
        )


def _same_site(text: str, ours: httpx2.URL) -> bool:
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL(text)
        return (url.scheme, url.host, url.port) == (ours.scheme, ours.host, ours.port)
    return False


def _fetch(url: str, seconds: float) -> tuple[int, dict[str, object]]:
    """With no token, and no redirect followed."""
    body, direct = b"", httpx2.URL(url).host in LOOPBACK
    with httpx2.stream(
        "GET", url, headers={"Accept-Encoding": "identity"}, timeout=seconds, trust_env=not direct
    ) as page:
        for chunk in page.iter_raw():
            body += chunk
            if len(body) > MAX_METADATA_BYTES:
                break
    try:
        return page.status_code, as_object(json.loads(body))
    except (ValueError, RecursionError):
        return page.status_code, {}
