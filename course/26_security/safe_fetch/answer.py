import ipaddress
import os
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

REDIRECTS = (301, 302, 303, 307, 308)

network = httpx.Client(base_url=os.environ["NETWORK_URL"], timeout=60)
mcp = FastMCP("reader", mask_error_details=True)


@dataclass
class Page:
    status: int
    location: str | None
    text: str


def resolve(name: str) -> list[str]:
    """The addresses of a host. One that is written as an address resolves to itself."""
    return network.get("/resolve", params={"name": name}).json()


def request(url: str, address: str = "") -> Page:
    """One GET, sent to this address. With none, the URL's host is resolved anew. No redirect is followed."""
    return Page(**network.get("/request", params={"url": url, "address": address}).json())


### BEGIN SOLUTION
#> # Your own functions go here.
def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if address.version == 6:
        address = address.ipv4_mapped or address
    return address.is_global and not address.is_multicast


def checked_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ToolError("Give a full web address, which begins with http:// or https://.")
    addresses = resolve(parts.hostname)
    if not addresses or not all(map(is_public, addresses)):
        raise ToolError("That is not a site on the public web.")
    return addresses[0]
### END SOLUTION


@mcp.tool
def fetch_page(url: str) -> str:
    """Get the text of a page on the public web."""
    ### BEGIN SOLUTION
    #> return request(url).text
    for _ in range(6):
        page = request(url, checked_address(url))
        if page.status == 200:
            return page.text
        if page.status not in REDIRECTS or not page.location:
            raise ToolError(f"The site answered with HTTP {page.status}.")
        url = urljoin(url, page.location)
    raise ToolError("The address redirects more than 5 times.")
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
