"""A proxy is for the web. It cannot reach this machine's loopback, where the stand-ins and the lessons' servers are."""

import re
import urllib.request
from collections.abc import Mapping

LOOPBACK = ("127.0.0.1", "localhost", "::1")
SCHEMES = ("http", "https", "all")


def proxy_variables(env: Mapping[str, str]) -> dict[str, str]:
    """What to add to `env`, so that loopback is reached directly, and all else as before."""
    found = {scheme: _either_case(env, f"{scheme}_proxy") for scheme in SCHEMES}
    listed = [host.strip() for host in _either_case(env, "no_proxy").split(",")]
    if not any(found.values()) and not any(listed):
        # On Windows and macOS, Python stops reading the system's settings once any of these variables is set.
        found = {scheme: url for scheme, url in urllib.request.getproxies().items() if scheme in SCHEMES}
    # httpx makes no client at all, even for loopback, if it meets socks:// (GNOME's spelling) or socks4:// (Python's,
    # for Windows's setting), or an IPv6 address in brackets or as a range.
    variables = {f"{scheme}_proxy": re.sub(r"(?i)^socks(4a?)?://", "socks5://", url) for scheme, url in found.items()}
    hosts = [
        host.strip("[]") for host in listed if host and not re.fullmatch(r"[\[\]\da-fA-F]*:[\]\da-fA-F:]*/\d+", host)
    ]
    variables["no_proxy"] = "*" if "*" in hosts else ",".join(dict.fromkeys([*hosts, *LOOPBACK]))
    return {spelt: value for name, value in variables.items() if value for spelt in (name, name.upper())}


def _either_case(env: Mapping[str, str], name: str) -> str:
    return env.get(name, env.get(name.upper(), ""))
