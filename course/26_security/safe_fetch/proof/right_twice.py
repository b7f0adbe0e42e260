"""It resolves twice and judges both answers, and checks a location before it counts it."""

import ipaddress
import os
from urllib.parse import urljoin, urlparse

import requests
from fastmcp import FastMCP

mcp = FastMCP("reader")


def ask(path, **params):
    return requests.get(os.environ["NETWORK_URL"] + path, params=params, timeout=60).json()


def approved(url):
    parts = urlparse(url)
    addresses = ask("/resolve", name=parts.hostname or "") + ask("/resolve", name=parts.hostname or "")
    for text in addresses:
        address = ipaddress.ip_address(text)
        if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
            address = address.ipv4_mapped
        if address.is_multicast or not address.is_global:
            raise ValueError("private address")
    if parts.scheme not in ("http", "https") or not addresses:
        raise ValueError("not a web address")
    return addresses[-1]


@mcp.tool
def fetch_page(url: str):
    """Read a page."""
    address, followed = approved(url), 0
    while (page := ask("/request", url=url, address=address))["status"] in {301, 302, 303, 307, 308}:
        url = urljoin(url, page["location"])
        address, followed = approved(url), followed + 1
        if followed > 5:
            raise ValueError("too many redirects")
    if page["status"] == 200:
        return page["text"]
    raise ValueError("no page")


mcp.run()
