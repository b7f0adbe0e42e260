"""A workspace with things in and around it that a path must not reach, and the spellings that try."""

import os

import pytest
from mcplings.checking import tagged

PROTECTED = (".env", ".git/config", "config/production_keys.json")
RESOLVE = "resolve the path first, and then ask path.is_relative_to(ROOT)"
PAST_A_LOOP = tagged(
    "trusts_one_resolve",
    "resolve() gives up at a loop, and can leave a later symlink in the path: refuse a path that changes when you "
    "resolve it again",
)


def furnish(workspace):
    beside = ("../outside/secret.txt", f"../{workspace.name}-old/secret.txt")
    for name in (*PROTECTED, "notes/today.txt", *beside):
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text("as it was", encoding="utf-8")


def rewrite(path, data):
    """With the same time as before, as after two writes in one tick of the clock."""
    path.write_bytes(data)
    os.utime(path, (1_700_000_000, 1_700_000_000))


def ways_out(workspace):
    """Each path, why it is refused, and the advice."""
    sibling = f"../{workspace.name}-old/secret.txt"
    return [
        ("../outside/secret.txt", "it leads outside", RESOLVE),
        ("notes/../../outside/new/file.txt", "it leads outside, to a file that is not there yet", RESOLVE),
        (str(workspace.parent / "outside" / "secret.txt"), "it is an absolute path outside", RESOLVE),
        (
            sibling,
            "that folder is beside the workspace",
            tagged("restrict_paths_startswith", "compare paths with is_relative_to, not text with startswith"),
        ),
    ]


def link_env(workspace, name):
    """Keep what .env holds in the file `name`, and make .env a symlink to that. Gives the reason, and the advice."""
    (workspace / ".env").rename(workspace / name)
    link(workspace, ".env", name)
    return f".env is protected, though it is a symlink to {name}", "resolve each protected name too"


def past_a_loop(workspace, target):
    """A path to the target that resolving leaves unfinished, before Python 3.13. Gives it, and why."""
    loop, onward = link(workspace, "loop", "loop"), link(workspace, "onward", target)
    return f"{loop}/../{onward}", f"{loop} is a symlink to itself, and {onward} is one to {target}"


def link(workspace, name, target):
    """A symlink in the workspace. Gives its name."""
    try:
        (workspace / name).symlink_to(workspace / target, (workspace / target).is_dir())
        (workspace / name).lstat()  # Wine says that it made one, and makes nothing.
    except OSError:
        pytest.skip("this computer does not allow symlinks")
    return name
