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
        "Quit Claude Desktop and open it again: closing its window is not enough.",
        names_transport=False,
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
