"""`mcplings doctor` names what is wrong, and shows no secret."""

import json
import os

import pytest
from mcplings.commands.doctor import examine
from mcplings.doctor import settings, software
from support import free_port, mcplings

SECRET = "hunter2hunter2"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_a_whole_report(workspace, tmp_path):
    (workspace.root / ".env").write_text(f"SERPER_API_KEY={SECRET}\n{SECRET}=1\n")
    spec = tmp_path / "jupyter/kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["/elsewhere/python"], "display_name": "Python", "language": "python"}))
    env = {"all_proxy": f"socks5://me:{SECRET}@127.0.0.1:{free_port()}", "JUPYTER_PATH": str(tmp_path / "jupyter")}
    result = mcplings("doctor", "--json", env=os.environ | env)
    report = json.loads(result.stdout)
    assert SECRET not in result.stdout + result.stderr
    assert (result.returncode, report["kernel"]["status"], report["grader"]["status"]) == (1, "problem", "ok")
    assert "nothing listens" in report["proxy"]["text"]
    assert report[".env"]["text"] == "it sets SERPER_API_KEY, 1 more"


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        (".env", f"A=1\n\nOPENAI_API_KEY: {SECRET}\n".encode(), "line 3 cannot be read"),
        (".env", f"{SECRET}\n".encode(), "line 1 cannot be read"),
        (".env", f'A="{SECRET}\n'.encode(), "line 1 cannot be read"),
        (".env", f"A={SECRET}\n".encode("utf-16"), "UTF-8"),
        (".env.txt", b"A=1\n", "saved as .env.txt"),
    ],
)
def test_a_broken_dotenv(workspace, name, data, words):
    (workspace.root / name).write_bytes(data)
    finding = examine(settings.dotenv)
    assert finding.status == "problem" and words in finding.text and SECRET not in str(finding)


@pytest.mark.parametrize("address", [f"ftp://me:{SECRET}@127.0.0.1:1", f"http://me:{SECRET}/@127.0.0.1:1"])
def test_a_proxy_that_cannot_be_used(monkeypatch, address):
    monkeypatch.setenv("https_proxy", address)
    finding = examine(settings.proxy)
    assert finding.status == "problem" and SECRET not in str(finding)


def test_a_library_of_the_wrong_version(monkeypatch):
    monkeypatch.setattr(software.metadata, "requires", lambda _: ["fastmcp<1", "absent", "other; extra == 'dask'"])
    assert software.versions().text.endswith("not <1; absent is missing")
