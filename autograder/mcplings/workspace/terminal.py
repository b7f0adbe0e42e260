"""JupyterLab's terminal, with the course's `python` and `mcplings` first on its PATH.

Inheriting a PATH is not enough: a shell's start-up files put conda's or pyenv's Python before it, or set a new one.
So each shell reads the learner's files as usual, and then one of ours.
"""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

SHELLS = Path(__file__).with_name("shells")


def terminal_environment() -> dict[str, str]:
    # In a conda environment on Windows, python.exe is not among the scripts.
    ours = os.pathsep.join(dict.fromkeys([sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]))
    return {"MCPLINGS_PATH": ours, "PATH": os.pathsep.join([ours, os.environ.get("PATH", os.defpath)])}


def shell_command() -> list[str]:
    """To be run in `terminal_environment()`."""
    shell = os.environ.get("SHELL") or shutil.which("bash") or "sh"
    if sys.platform == "win32":
        shell = "powershell.exe"
    match Path(shell).stem:
        case "bash":
            return [shell, "--rcfile", str(SHELLS / "bashrc")]
        case "zsh":
            theirs = os.environ.get("ZDOTDIR") or Path.home()
            return ["env", f"MCPLINGS_ZDOTDIR={theirs}", f"ZDOTDIR={SHELLS}", shell]
        case "fish":
            return [shell, "--init-command", "set -gx PATH (string split : $MCPLINGS_PATH) $PATH"]
        case "powershell" | "pwsh":
            return [
                shell,
                "-NoExit",
                "-Command",
                "$env:PATH = $env:MCPLINGS_PATH + [IO.Path]::PathSeparator + $env:PATH",
            ]
    return [shell]
