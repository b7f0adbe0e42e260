"""A path is judged by where it leads."""

import os

import pytest
from gateway.call import Refusal
from gateway.guardrails.paths import Folder, resolve
from hypothesis import given
from hypothesis import strategies as st

from .support import posix, seeded

pytestmark = posix


@pytest.fixture
def folder(workspace):
    for name in ("sub", ".git", "real_config", "../work-old"):
        (workspace / name).mkdir()
    for name in ("a", "sub/a"):
        (workspace / name).write_text("public", encoding="utf-8")
    for name in ("vault", ".git/config", "real_config/production_keys.json", "../a", "../work-old/a"):
        (workspace / name).write_text("private", encoding="utf-8")
    links = {"out": "../work-old", "in": "sub", "loop": "loop", "dangling": "../new", "alias": ".git/config"}
    for name, target in (links | {".env": "vault", "config": "real_config"}).items():
        (workspace / name).symlink_to(target)
    os.link(workspace / "vault", workspace / "hard")
    for name in ("sub/settings", "real_config/server.key"):
        (workspace / name).write_text("private", encoding="utf-8")
    (workspace / "sub/.env.test").symlink_to("settings")
    os.link(workspace / "real_config/server.key", workspace / "twin")
    return Folder(root=workspace)


@pytest.mark.parametrize(
    "path",
    [
        *("..", "../a", "../work-old/a", "{root}-old/a", "out/a", "out/new/file", "dangling", "in/../../a"),
        *("loop/../out/a", "missing/../out/a", "", "a\0", "a/" * 3000),
        *(
            ".env",
            "./.env",
            "sub/../.env",
            "{root}/.env",
            ".ENV",
            ".env.",
            ".env ",
            ".env::$DATA",
            "sub/.env",
        ),
        *("vault", "hard", "alias", ".git/hooks/new", ".Git//config"),
        *(".env.local", "sub/.ENV.production", ".env.example.bak", ".envrc", "prod.env", ".netrc", ".npmrc", "a.pem"),
        *(".ssh/id_rsa.pub", "id_ed25519", ".aws/credentials", "sub/.docker/config.json", ".git/.env.example"),
        *("sub/.env.test", "sub/settings", "twin"),
        *("config/production_keys.json", "real_config/production_keys.json"),
    ],
    ids=lambda path: repr(path[:40]),
)
def test_refused(folder, path):
    with pytest.raises(Refusal):
        resolve(path.format(root=folder.root), folder)


@pytest.mark.parametrize(
    ("path", "real"),
    [
        *((name, name) for name in ("notes..txt", "notes.env", ".env.example", ".gitignore", "new/é 東.txt", ".")),
        *((name, name) for name in (".env.local.sample", "id_rsa.pub", "secrets.py", "credentials/a.py", ".docker/a")),
        *(("sub/../a", "a"), ("in/a", "sub/a"), ("../work/a", "a"), ("{root}/a", "a")),
        ("config/app.json", "real_config/app.json"),
    ],
)
def test_allowed(folder, path, real):
    assert resolve(path.format(root=folder.root), folder) == folder.root / real


PARTS = [
    ".",
    "..",
    "a",
    "sub",
    "work",
    "work-old",
    "in",
    "out",
    "loop",
    "alias",
    ".env",
    "vault",
    "hard",
    "new",
]


@seeded
@given(st.lists(st.sampled_from(PARTS), max_size=4), st.sampled_from(["a", "alias", "hard", ".env"]))
def test_what_is_allowed_agrees_with_what_the_system_opens(folder, parts, last):
    path = "/".join([*parts, last])
    try:
        real = resolve(path, folder)
    except Refusal:
        spelt = folder.root / path
        assert not (spelt.is_file() and any(spelt.samefile(folder.root / n) for n in ("a", "sub/a")))
    else:
        assert real.resolve().is_relative_to(folder.root)
        assert not real.exists() or real.read_text(encoding="utf-8") == "public"
