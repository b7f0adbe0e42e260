"""The network's settings, and the workspace with its .env. Values are never shown, since any may be a secret."""

import io
import os
import socket
import tempfile
from contextlib import suppress
from urllib.parse import urlsplit

from dotenv.parser import parse_stream

from mcplings.base.files import read_bytes
from mcplings.base.proxies import LOOPBACK, SCHEMES, proxy_variables
from mcplings.doctor.finding import Finding
from mcplings.standins import available
from mcplings.workspace import Workspace

JUPYTER_PORT = 8888
SECONDS = 3


def proxy() -> Finding:
    variables, seen = proxy_variables(os.environ), []
    for name in (f"{scheme}_proxy" for scheme in SCHEMES):
        if not (value := variables.get(name)):
            continue
        try:
            url = urlsplit(value if "://" in value else f"http://{value}")
            port = url.port
            if url.scheme not in ("http", "https", "socks5", "socks5h") or not url.hostname:
                raise ValueError
        except ValueError:
            fix = (
                f"Write it as http://HOST:PORT or socks5://HOST:PORT, with a password percent-encoded, or unset {name}."
            )
            return Finding("problem", f"{name} is no address that Python can use, so every request fails", fix)
        if url.hostname in LOOPBACK and port and not _answers(url.hostname, port):
            fix = f"Start your VPN client, or unset {name}. The stand-ins work without it."
            return Finding("note", f"{name} names port {port} of this machine, where nothing listens", fix)
        seen.append(f"{name} ({url.scheme})")
    return Finding("ok", f"{', '.join(seen)} for the web, and none for loopback" if seen else "none is set")


def _answers(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), SECONDS):
        return True
    return False


def ports() -> Finding:
    fix = "Let Python use 127.0.0.1 in your firewall, and keep the line `127.0.0.1 localhost` in your hosts file."
    try:
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname(), SECONDS).close()
        socket.getaddrinfo("localhost", None)
    except OSError as error:
        return Finding("problem", f"programs on this machine cannot reach each other: {error}", fix)
    with suppress(OSError), socket.create_server(("127.0.0.1", JUPYTER_PORT)):
        return Finding("ok", f"loopback works, and {JUPYTER_PORT} is free")
    return Finding("ok", f"loopback works; {JUPYTER_PORT} is in use, so a new JupyterLab takes another")


def workspace() -> Finding:
    if (found := Workspace.find()) is None:
        return Finding(
            "note", "this folder is in none", "Run this in your workspace, or make one with `mcplings start`."
        )
    try:
        tempfile.TemporaryFile(dir=found.root).close()
    except OSError as error:
        return Finding(
            "problem", f"{found.root} cannot be written: {error.strerror}", "Move it to a folder of your own."
        )
    return Finding("ok", str(found.root))


def dotenv() -> Finding:
    place = Workspace.find()
    if place is None or not (path := place.root / ".env").is_file():
        if place and (place.root / ".env.txt").exists():
            return Finding("problem", "it was saved as .env.txt, which nothing reads", "Rename it to .env.")
        return Finding("ok", "there is none, and the course needs none")
    saved = place.dotenv()
    lines = parse_stream(io.StringIO(read_bytes(path).decode("utf-8-sig", errors="replace")))
    for each in lines:
        if each.error or (each.key and each.value is None):
            text = each.original.string
            number = each.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            return Finding("problem", f"line {number} cannot be read", "Write it as NAME=value, and close any quote.")
    kinds = available().values()
    known = {name for kind in kinds for name in (kind.url_variable, kind.key_variable, *kind.other_variables)}
    named = sorted(name for name in saved if name in known)
    if hidden := [name for name in named if os.environ.get(name) not in (None, "", saved[name])]:
        return Finding(
            "note", f"the shell's {', '.join(hidden)} is used in place of the file's", "Unset it in the shell."
        )
    others = len(saved) - len(named)
    return Finding("ok", f"it sets {', '.join([*named, *[f'{others} more'] * bool(others)]) or 'nothing'}")
