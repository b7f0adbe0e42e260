"""Where each host keeps its list of servers, and in what form."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Host:
    title: str
    config_path: Callable[[], Path]
    section: str
    """The key that holds the servers."""
    then: str
    """What makes the host read its config again."""
    names_transport: bool = True
    allows_comments: bool = False
    takes_urls: bool = True
    first: str = ""
    """What to do before its own config is changed."""


def _app_data() -> Path:
    """Where an Electron application keeps its settings."""
    system: str = sys.platform
    if system == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    if system == "darwin":
        return Path.home() / "Library/Application Support"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _claude_config() -> Path:
    # Installed as a Windows package, it reads a private copy of AppData in place of the real one.
    packaged = sorted(Path.home().glob("AppData/Local/Packages/Claude_*/LocalCache/Roaming/Claude"))
    return (packaged[0] if packaged else _app_data() / "Claude") / "claude_desktop_config.json"


HOSTS = {
    "claude": Host(
        "Claude Desktop",
        _claude_config,
        "mcpServers",
        "Open Claude Desktop.",
        names_transport=False,
        takes_urls=False,
        first="Quit Claude Desktop before its config is changed, since the running app can overwrite the file. "
        "Closing its window is not enough.",
    ),
    # Its other file, ~/.claude.json, holds its state and its sign-in, and it rewrites that as it runs.
    "claude-code": Host(
        "Claude Code",
        lambda: Path.cwd() / ".mcp.json",
        "mcpServers",
        "Start `claude` in this folder, and approve the server. /mcp shows it.",
    ),
    "vscode": Host(
        "VS Code",
        lambda: _app_data() / "Code/User/mcp.json",
        "servers",
        "In VS Code, run the command MCP: List Servers, and start it there.",
        allows_comments=True,
    ),
    "cursor": Host("Cursor", lambda: Path.home() / ".cursor/mcp.json", "mcpServers", "Restart Cursor."),
}
