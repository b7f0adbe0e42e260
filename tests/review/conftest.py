import textwrap
from pathlib import Path

import pytest
from mcplings.review.run import review
from mcplings.review.target import find_target
from mcplings.review.visit import Options
from support import PATIENT

PLAIN = Path(__file__).with_name("plain.py").read_text(encoding="utf-8")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes the sound server, with these lines before it serves, into the current folder."""
    folder = tmp_path / "máy chủ 服务"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write(lines=""):
        path = folder / "server.py"
        path.write_text(f"{PLAIN}\nimport os, time\n{textwrap.dedent(lines)}\nserve()\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def look():
    def look(*words, env=(), headers=(), seconds=PATIENT, **options):
        target = find_target([str(word) for word in words], dict(env), dict(headers))
        return review(target, Options(seconds, **options))

    return look
