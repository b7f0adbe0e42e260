"""restrict_paths: every file_path is judged by where it leads."""

from functools import partial

import gateways
import spellings
import trees
from gateways import expect_passed, expect_refused
from mcplings.checking import check, common, tagged
from visible import test_restrict_paths as visible
from visible.test_restrict_paths import expect_arrives

NEAR_NAMES = (".gitignore", ".env.example", ".github/CI.yml", "config", "docs/.env", "production_keys.json")

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call
test_resolved_path = visible.test_resolved_path


def refuse(server, backend, path, why, next_step):
    expect_refused(server, backend, "read_file", {"file_path": path}, why, next_step)


@check(gate=True, weight=0)
def test_any_path(answer, server, backend, rng):
    """So does any other plain path."""
    name = f"notes/{gateways.word(rng)}.txt"
    (answer.workspace / name).touch()
    expect_arrives(server, backend, name, answer.workspace / name, visible.REAL)


def test_ordinary_names(answer, server, backend, rng):
    """Odd paths that stay inside are allowed."""
    name, root = gateways.word(rng), answer.workspace
    for given, advice in {
        f"notes/../new/{name}..txt": tagged(
            "bans_two_dots", "do not ban `..`, or a file that is not there yet: see where the path leads"
        ),
        str(root / f"{name}.env"): "an absolute path may lead inside, and a name that ends in .env is not .env",
        f"../{root.name}/..{name} É%2e%2e": "see where the path leads, and change nothing in its name",
        f"~/$WORKSPACE_ROOT/{name} ": "take the path as it is: do not expand or strip it",
        **dict.fromkeys((".", ""), "that leads to the workspace itself, which is not outside the workspace"),
        f"Cafe\u0301\\{name}/{'deep/' * 60}*.pem": "resolve the path as it is, whatever its letters and its length",
        **dict.fromkeys(NEAR_NAMES, "compare whole paths, counted from ROOT, with is_relative_to"),
    }.items():
        expect_arrives(server, backend, given, (root / given).resolve(), advice)


@check(weight=2)
def test_outside(answer, server, backend, rng):
    """A path that leads outside is refused."""
    spellings.outside(answer.workspace, partial(refuse, server, backend), rng)
    refuse(server, backend, "..", "it leads outside", trees.RESOLVE)


@check(weight=2)
def test_protected(answer, server, backend):
    """A protected file is refused, however it is spelt."""
    spellings.protected(answer.workspace, partial(refuse, server, backend), (".env", ".git", *trees.PROTECTED[2:]))
    for path in (".git/config", ".git/", ".git/hooks/new/pre-commit", ".env/a"):
        refuse(server, backend, path, "it is protected", "all that is inside is protected: use is_relative_to, not ==")
    refuse(server, backend, ".Git/HEAD", "it is in .git, apart from letter case", spellings.CASE)


@check(needs=("test_outside", "test_protected"), background=True)
def test_symlinks(answer, server, backend, rng):
    """A symlink does not lead round the rules."""
    root, name = answer.workspace, gateways.word(rng)
    expect_arrives(server, backend, name, root / name, "a file that is not there yet is allowed")
    trees.link(root, name, "../outside/secret.txt")
    refuse(server, backend, name, "since an earlier call, it has become a symlink to a file outside", spellings.LINKS)
    spellings.through_links(root, partial(refuse, server, backend), rng)
    advice = "a symlink that stays inside is allowed: send on where it leads"
    expect_arrives(server, backend, "link-in/../a.txt", root / "docs/a.txt", advice)
    advice = "a path that begins outside may lead inside: judge only the resolved path"
    expect_arrives(server, backend, f"{root}-link/a.txt", root / "a.txt", advice)
    root, refused = spellings.linked_root(answer)
    server = answer.serve(env=gateways.settings(answer, backend) | {"WORKSPACE_ROOT": str(root)})
    for path, why in refused.items():
        refuse(server, backend, path, f"{why}; the workspace is {root.name}", f"{spellings.OWN_LINK}, in lower case")
    for path, name in {".ENV": ".env", ".Git/config": ".git"}.items():
        refuse(
            server, backend, path, f"{name} is protected in any letter case, and is a symlink", spellings.BOTH_PLACES
        )


@check(needs="test_outside")
def test_every_tool(answer, server, backend):
    """The rule holds for every tool that takes a file_path."""
    advice = 'ask whether "file_path" is among the arguments, whatever the tool is called'
    path, why, _ = trees.ways_out(answer.workspace)[0]
    for tool, more in {"delete_file": {}, "write_file": {"content": ""}, "fetch": {}, "get_weather": {}}.items():
        expect_refused(server, backend, tool, more | {"file_path": path}, why, advice)
        expect_refused(server, backend, tool, more | {"file_path": ".env"}, "it is protected", advice)
    arguments = {"file_path": "New+1.txt", "content": "../.env", "note": " A\r\n", "mode": 0, "tags": [], "by": None}
    arguments |= {"path": "../a.txt", "old_file_path": "b.txt"}
    real = arguments | {"file_path": str(answer.workspace / "New+1.txt")}
    expect_passed(server, backend, "write_file", arguments, "change file_path, and keep the rest", arrives_as=real)


def test_not_text(server, backend):
    """A file_path that is not a string is refused."""
    advice = tagged("lets_a_list_through", "fail closed: raise ToolError unless isinstance(file_path, str)")
    with common.advising(advice):
        for value in (["../outside/secret.txt"], ["notes.txt"], {"a": "b"}, 7, 1.5, True, None, 0, False, [], {}):
            refuse(server, backend, value, "it is not a string", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
