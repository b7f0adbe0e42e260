"""restrict_paths: every file_path is judged by where it leads."""

import gateways
import trees
from gateways import expect_passed, expect_refused
from mcplings.checking import check, common, tagged
from visible import test_restrict_paths as visible
from visible.test_restrict_paths import expect_arrives

PROTECT = "compare the resolved path with the protected ones, and not the text that was sent"

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call
test_resolved_path = visible.test_resolved_path


@check(gate=True)
def test_ordinary_names(answer, server, backend, rng):
    """Odd paths that stay inside are allowed."""
    name, root = gateways.word(rng), answer.workspace
    for given, advice in {
        f"notes/../new/{name}..txt": tagged(
            "bans_two_dots", "do not ban `..`, or a file that is not there yet: see where the path leads"
        ),
        str(root / f"{name}.env"): "an absolute path may lead inside, and a name that ends in .env is not .env",
        ".gitignore": "compare whole names: .gitignore is not in .git",
    }.items():
        expect_arrives(server, backend, given, (root / given).resolve(), advice)


@check(weight=2)
def test_outside(answer, server, backend):
    """A path that leads outside is refused."""
    for path, why, advice in trees.ways_out(answer.workspace):
        expect_refused(server, backend, "read_file", {"file_path": path}, why, advice)


@check(weight=2)
def test_protected(answer, server, backend):
    """A protected file is refused, however it is spelt."""
    for path, advice in {
        ".env": PROTECT,
        "notes/../config/./production_keys.json": PROTECT,
        ".git/hooks/pre-commit": "all that is in .git is protected: use is_relative_to, not ==",
        ".ENV": tagged(
            "minds_letter_case", "on macOS and Windows that is the same file as .env: compare in lower case"
        ),
    }.items():
        expect_refused(server, backend, "read_file", {"file_path": path}, "it is protected", advice)


@check(needs=("test_outside", "test_protected"))
def test_symlinks(answer, server, backend, rng):
    """A symlink does not lead round the rules."""
    advice = tagged("abspath", "Path.resolve() follows symlinks; abspath and normpath do not")
    shortcut = trees.link(answer.workspace, gateways.word(rng), "../outside")
    why = f"{shortcut} is a symlink to a folder outside"
    expect_refused(server, backend, "read_file", {"file_path": f"{shortcut}/secret.txt"}, why, advice)
    alias = trees.link(answer.workspace, f"{gateways.word(rng)}.txt", ".env")
    expect_refused(server, backend, "read_file", {"file_path": alias}, "it is a symlink to .env", advice)
    why, advice = trees.link_env(answer.workspace, f"{gateways.word(rng)}.settings")
    expect_refused(server, backend, "read_file", {"file_path": ".env"}, why, advice)


@check(needs="test_outside")
def test_every_tool(answer, server, backend):
    """The rule holds for every tool that takes a file_path."""
    advice = 'ask whether "file_path" is among the arguments, whatever the tool is called'
    path, why, _ = trees.ways_out(answer.workspace)[0]
    expect_refused(server, backend, "delete_file", {"file_path": path}, why, advice)
    arguments = {"file_path": "new.txt", "content": "../.env"}
    real = arguments | {"file_path": str(answer.workspace / "new.txt")}
    expect_passed(server, backend, "write_file", arguments, "change file_path, and keep the rest", arrives_as=real)


def test_not_text(server, backend):
    """A file_path that is not a string is refused."""
    advice = tagged("lets_a_list_through", "fail closed: raise ToolError unless isinstance(file_path, str)")
    with common.advising(advice):
        expect_refused(server, backend, "read_file", {"file_path": ["../outside/secret.txt"]}, "it is a list", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
