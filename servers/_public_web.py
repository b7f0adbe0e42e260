"""Fetches a page whose address a stranger may have chosen: from the public internet only, and within limits."""

import asyncio
import ipaddress
import socket
from dataclasses import dataclass
from urllib.request import getproxies, proxy_bypass

import httpx
from fastmcp.exceptions import ToolError
from weather_search import TIMEOUT, setting, tls

MAX_BYTES = 1_000_000
MAX_REDIRECTS = 10
HEADERS = {"Accept": "text/html", "Accept-Encoding": "gzip"}
NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Page:
    url: str
    body: bytes
    charset: str | None


async def fetch(address: str) -> Page:
    """Redirects are followed by hand, since a public page can redirect to a private one."""
    try:
        url = httpx.URL(address)
        async with asyncio.timeout(TIMEOUT):
            for _ in range(MAX_REDIRECTS + 1):
                found = await visit(url)
                if isinstance(found, Page):
                    return found
                url = found
    except TimeoutError:
        raise ToolError(f"The page did not arrive within {TIMEOUT:g} seconds.") from None
    except (httpx.InvalidURL, UnicodeError):
        raise ToolError("That is not a valid web address.") from None
    except socket.gaierror:
        raise ToolError(f"No site called {url.host!r} was found. Check the address.") from None
    except httpx.HTTPError:
        raise ToolError("The site could not be reached, or broke off. Try again later.") from None
    raise ToolError(f"The address redirects more than {MAX_REDIRECTS} times.")


async def visit(url: httpx.URL) -> Page | httpx.URL:
    """One request: the page, or where it redirects to."""
    addresses = await allowed_addresses(url)
    proxies = {} if proxy_bypass(url.host) else getproxies()
    if proxy := proxies.get(url.scheme) or proxies.get("all"):
        return await request(url, url, proxy)  # A proxy looks the name up for itself, and applies its own rules.
    # We connect to the very address that we checked, since a name can give another answer the second time.
    for address in addresses[:-1]:
        try:
            return await request(url, url.copy_with(host=address))
        except httpx.ConnectError:
            continue
    return await request(url, url.copy_with(host=addresses[-1]))


async def allowed_addresses(url: httpx.URL) -> list[str]:
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 65536:
        raise ToolError("Give a full web address, which begins with http:// or https://.")
    found = await asyncio.get_running_loop().getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(info[4][0]) for info in found))
    trusted = httpx.URL(setting("WEB_URL"))
    if (url.scheme, url.netloc) != (trusted.scheme, trusted.netloc) and not all(map(is_public, addresses)):
        raise ToolError(f"{url.host} is a private address, and this tool reads only the public web.")
    return addresses


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):  # It may be an IPv4 address in a wrapping.
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    local = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return address.is_global and not local


async def request(url: httpx.URL, target: httpx.URL, proxy: str | None = None) -> Page | httpx.URL:
    headers = HEADERS | {"Host": url.netloc.decode()}
    certificate = {"sni_hostname": url.raw_host.decode()}
    async with (
        httpx.AsyncClient(timeout=None, verify=tls, proxy=proxy, trust_env=False) as client,
        client.stream("GET", target, headers=headers, extensions=certificate) as response,
    ):
        if response.has_redirect_location:
            return url.join(response.headers["Location"])
        return Page(str(url), await read_html(response), response.charset_encoding)


async def read_html(response: httpx.Response) -> bytes:
    if response.status_code != 200:
        raise ToolError(f"The site answered with HTTP {response.status_code}.")
    if response.headers.get("Content-Type", "").partition(";")[0].strip().lower() != "text/html":
        raise ToolError("That is not an HTML page, and this tool reads nothing else.")
    # One chunk of gzip unpacks to some megabytes at most. Packed twice, it could be gigabytes.
    if response.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip"):
        raise ToolError("The page is compressed in a way that was not asked for.")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        if len(body) + len(chunk) > MAX_BYTES:
            raise ToolError(f"The page is larger than {MAX_BYTES:,} bytes.")
        body += chunk
    return bytes(body)
