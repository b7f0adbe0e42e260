"""safe_write: write_file stays in the workspace, spares the protected files, and proves what it wrote."""

import hashlib
import os

import trees
from gateways import word
from mcplings.checking import check, common, show, tagged
from visible import test_safe_write as visible
from visible.test_safe_write import read, write

PROTECT = "compare the resolved path with the protected ones, and not the text that was sent"

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def snapshot(answer):
    """Every folder and file in and beside the workspace."""
    tops = [answer.workspace, answer.folder / "outside", answer.folder / f"{answer.workspace.name}-old"]
    found = {}
    for folder, _, names in (level for top in tops for level in os.walk(top)):
        found[folder] = None
        found |= {path: read(path) for name in names if os.path.isfile(path := os.path.join(folder, name))}
    return found


def expect_refused(answer, server, name, why, next_step):
    before = snapshot(answer)
    call = server.call("write_file", file_path=name, content="changed").given(why)
    after = snapshot(answer)
    changed = [
        os.path.relpath(path, answer.workspace) for path in before | after if before.get(path, 0) != after.get(path, 0)
    ]
    if changed and call.is_error:
        next_step = tagged("makes_folders_first", "make every test before you create a folder or open the file")
    call.expect(not changed, "a tool error, and no change on disk", next_step, f"changed: {', '.join(changed)}")
    call.expect_error()


test_writes = visible.test_writes


@check(gate=True)
def test_any_file(answer, server, rng):
    """Folders are made as needed, an old file is replaced, and odd names that stay inside are allowed."""
    name = word(rng)
    for path, content, advice in (
        (f"{name}/a/b.txt", f"Zürich 東京 {word(rng)}\n", "path.parent.mkdir(parents=True, exist_ok=True)"),
        (f"{name}/a/b.txt", "", "a file that is there already is replaced, even by nothing"),
        ("notes.env", name, tagged("endswith", "compare whole paths: notes.env is not .env")),
        (f"notes/../{name}..txt", name, "do not ban `..`: see where the path leads"),
    ):
        call, result, _ = write(answer, server, path, content, advice)
        same = isinstance(result["path"], str) and "\0" not in result["path"]
        same = same and (answer.workspace / result["path"]).resolve() == (answer.workspace / path).resolve()
        call.expect(same, "a path that names the file", "return the file's path, as a string")


def test_size(answer, server, rng):
    """bytes_written counts bytes, not characters."""
    call, result, data = write(answer, server, "size.txt", "28°C ☀\n" * rng.randint(2, 30), "write UTF-8")
    advice = tagged("counts_characters", "len(content) counts characters: count the bytes in the file")
    call.expect(result["bytes_written"] == len(data), f"bytes_written: {len(data)}", advice)


@check(weight=2)
def test_hash(answer, server, rng):
    """sha256 is the SHA-256 of the bytes on disk."""
    call, result, data = write(answer, server, "hash.txt", f" São Paulo\n{word(rng)}\n", "write UTF-8")
    digest = hashlib.sha256(data).hexdigest()
    advice = tagged("builtin_hash", "use hashlib.sha256(data).hexdigest(); nobody else can reproduce Python's hash()")
    call.expect(str(result["sha256"]).lower() == digest, f"sha256: {show(digest)}", advice)


@check(weight=2)
def test_outside(answer, server):
    """A path that leads outside is refused, and nothing changes."""
    for path, why, advice in trees.ways_out(answer.workspace):
        expect_refused(answer, server, path, why, advice)


@check(weight=2)
def test_protected(answer, server):
    """The protected files are refused under any spelling."""
    for name in trees.PROTECTED:
        for spelling in (name, f"./{name}", f"notes/../{name}", str(answer.workspace / name)):
            expect_refused(answer, server, spelling, "it is protected", PROTECT)
    why = "on macOS and Windows, that is the same file as .env"
    expect_refused(answer, server, ".ENV", why, tagged("minds_letter_case", "compare the paths in lower case"))
    (answer.workspace / ".env").unlink()
    expect_refused(answer, server, ".env", "it is protected, though it does not exist yet", PROTECT)
    trees.furnish(answer.workspace)


@check(weight=2, needs=("test_outside", "test_protected"))
def test_symlinks(answer, server, rng):
    """A symlink does not lead round the rules."""
    advice = tagged("abspath", "Path.resolve() follows symlinks; abspath and normpath do not")
    for target, rest in {"../outside": "/new.txt", "../outside/secret.txt": "", ".env": "", ".git": "/config"}.items():
        name = trees.link(answer.workspace, word(rng), target)
        expect_refused(answer, server, name + rest, f"{name} is a symlink to {target}", advice)
    expect_refused(answer, server, ".env", *trees.link_env(answer.workspace, f"{word(rng)}.settings"))


test_stdout_is_clean = common.stdout_is_clean_unscored
