import json
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from orders_mcp import __version__
from orders_mcp.cli import main

PROJECT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "--sample"),
        ("--db missing.db", "not the shop's database"),
        ("--sample --http", "--no-auth"),
        ("--sample --http --no-auth --public-url https://orders.example", "this computer only"),
        ("--sample --http --public-url http://orders.example", "https://"),
    ],
)
def test_wrong_settings_stop_the_start(line, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, line, env={"ORDERS_DB": None})
    assert result.exit_code == 2 and words in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_package_and_server_json_agree():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    listing = json.loads((PROJECT / "server.json").read_text("utf-8"))
    (package,) = listing["packages"]
    assert project["version"] == listing["version"] == package["version"] == __version__
    assert project["name"] == package["identifier"]
    assert f"mcp-name: {listing['name']} " in (PROJECT / "README.md").read_text("utf-8")
