"""Guardrail 3, for URLs: the parsed host must be on the list. egress.py applies it to redirects."""

import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import field_validator

from gateway.call import Refusal
from gateway.section import Section

PORTS = {"http": 80, "https": 443}
HOST = r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*"


class Sites(Section):
    hosts: list[str]
    schemes: list[Literal["http", "https"]] = ["https"]

    @field_validator("hosts")
    @classmethod
    def plain_hosts(cls, hosts: list[str]) -> list[str]:
        for host in hosts:
            if not re.fullmatch(rf"(\*\.)?{HOST}(:[0-9]{{1,5}})?", host.lower()):
                raise ValueError(f"{host!r} must look like example.com, *.example.com or example.com:8443")
        return [host.lower() for host in hosts]


def check(url: str, sites: Sites) -> tuple[str, int]:
    """Return the host and port that `url` names, or refuse it."""
    # URL parsers disagree about these characters, and the backend's parser is not ours.
    if re.search(r"[\x00-\x20\x7f\\]", url):
        raise Refusal("domains", "A URL cannot hold spaces, backslashes or control characters. Escape them.")
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise Refusal("domains", "The URL's host or port is malformed.") from None
    if parts.scheme not in sites.schemes:
        raise Refusal("domains", f"The URL must begin with {' or '.join(s + '://' for s in sites.schemes)}.")
    if "@" in parts.netloc:
        raise Refusal("domains", "A URL cannot hold a user name or password.")
    host = (parts.hostname or "").removesuffix(".")
    if not parts.netloc.isascii() or not re.fullmatch(HOST, host):
        raise Refusal("domains", "The URL needs a plain host name; write an international one as xn--.")
    port = PORTS[parts.scheme] if port is None else port
    for entry in sites.hosts:
        name, _, listed_port = entry.partition(":")
        # The dot stays in the suffix: *.example.com must not match badexample.com.
        same_host = host.endswith(name[1:]) if name.startswith("*.") else host == name
        if same_host and port == int(listed_port or PORTS[parts.scheme]):
            return host, port
    raise Refusal("domains", f"{parts.netloc} is not allowed. The hosts are: {', '.join(sites.hosts) or 'none'}.")
