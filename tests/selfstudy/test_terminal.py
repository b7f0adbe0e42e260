"""JupyterLab's terminal has the course's Python, whatever the learner's start-up files do."""

import os
import shlex
import subprocess
import sysconfig

import pytest
from jupyter_server.serverapp import ServerApp
from mcplings.workspace.terminal import shell_command, terminal_environment
from support import PATIENT, need_program

START_UP = {
    "bash": (".bashrc", "export PATH=/usr/bin:/bin MINE=kept; alias python=false"),
    "zsh": (".zshrc", "export PATH=/usr/bin:/bin MINE=kept; alias python=false"),
    "fish": (".config/fish/config.fish", "set -gx PATH /usr/bin /bin; set -gx MINE kept"),
}


@pytest.mark.parametrize("shell", START_UP)
def test_the_courses_python_comes_first(tmp_path, monkeypatch, shell):
    monkeypatch.setenv("SHELL", need_program(shell))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("ZDOTDIR", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    name, text = START_UP[shell]
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(text)
    app = ServerApp()
    app.parse_command_line([f"--ServerApp.terminado_settings=shell_command={shlex.join(shell_command())}"])
    command = shlex.split(app.terminado_settings["shell_command"])
    line = "python -c \"import os, shutil; print(os.environ['MINE'], shutil.which('mcplings'))\""
    words, typed = (["-c", line], "") if shell == "fish" else (["-i"], f"{line}\n")
    env = os.environ | terminal_environment()
    run = subprocess.run(
        command + words, input=typed, env=env, capture_output=True, text=True, timeout=PATIENT, start_new_session=True
    )
    assert f"kept {sysconfig.get_path('scripts')}/mcplings" in run.stdout, run.stderr
