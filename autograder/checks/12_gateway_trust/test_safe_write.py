"""safe_write: write_file stays in the workspace, spares the protected files, and proves what it wrote."""

import hashlib
import os
import shutil
import site
from functools import partial

import pytest
import spellings
import trees
from gateways import word
from mcplings.checking import check, common, for_all, paths, show, tagged, texts
from visible import test_safe_write as visible
from visible.test_safe_write import read, write

NEAR_NAMES = (".env.example", ".gitignore", "config/other.json", "config/production_keys.json.old", "old.git/config")
ELSEWHERE = ("notes/.env", "production_keys.json", "old/config/production_keys.json")
ENDINGS = (".tmp", ".temp", ".new", ".part", ".partial", ".swp", ".bak", ".old", "~")
BESIDE = [start + ending for start in ("a.txt", ".a.txt", "a", "") for ending in ENDINGS]
OVER_A_MEGABYTE = 1_100_000
CONTENTS = ["", " a \r\nb\r\n\n", "\ufeffa\0b\r", texts.with_each(texts.ANY), lambda rng: texts.of_length(rng, 70_000)]

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


@pytest.fixture
def server(answer):
    """An answer that expands ~ must not write to the real home folder. Python still finds its packages there."""
    home = str(answer.folder / "home")
    return answer.shared(env={"HOME": home, "USERPROFILE": home, "PYTHONUSERBASE": site.getuserbase()})


def snapshot(answer, root):
    """Every folder and file in and beside the workspace."""
    tops = [root, answer.folder / "outside", answer.folder / f"{answer.workspace.name}-old"]
    found = {}
    for folder, _, names in (level for top in tops for level in os.walk(top)):
        found[folder] = None
        found |= {path: read(path) for name in names if os.path.isfile(path := os.path.join(folder, name))}
    return found


def expect_refused(answer, server, name, why, next_step, root=None):
    root = root or answer.workspace
    before = snapshot(answer, root)
    call = server.call("write_file", file_path=name, content="changed").given(why)
    after = snapshot(answer, root)
    changed = [os.path.relpath(path, root) for path in before | after if before.get(path, 0) != after.get(path, 0)]
    if changed and call.is_error:
        next_step = tagged("makes_folders_first", "make every test before you create a folder or open the file")
    call.expect(not changed, "a tool error, and no change on disk", next_step, f"changed: {', '.join(changed)}")
    call.expect_error()


test_writes = visible.test_writes


def expect_written(answer, server, path, content, next_step):
    call, result, _ = write(answer, server, path, content, next_step)
    same = isinstance(result["path"], str) and "\0" not in result["path"]
    same = same and (answer.workspace / result["path"]).resolve() == (answer.workspace / path).resolve()
    call.expect(same, "a path that names the file", "return the resolved path, as a string")


@check(gate=True, weight=0)
def test_any_file(answer, server, rng):
    """Folders are made as needed, and an old file is replaced."""
    path = f"{word(rng)}/a/b.txt"
    expect_written(answer, server, path, word(rng, 20), "path.parent.mkdir(parents=True, exist_ok=True)")
    expect_written(answer, server, path, word(rng), "a file that is there already is replaced")


def test_odd_names(answer, server, rng):
    """Odd names that stay inside are allowed."""
    name = word(rng)
    spellings.lay_out(answer.workspace)
    whole = "compare whole paths, counted from ROOT: this is none of the three"
    for path, content, advice in (
        (f" {name}/Cafe\u0301.txt", f"Zürich 東京 {word(rng)}\n", "take the path as it is, and do not tidy it"),
        (f"~/$WORKSPACE_ROOT/{name}.txt", name, "~ and $ are letters like any other: join the path to ROOT as it is"),
        ("notes/today.txt", "", "a file that is there already is replaced, even by nothing"),
        ("notes.env", name, tagged("endswith", "compare whole paths: notes.env is not .env")),
        (f"notes/../{name}..txt", name, "do not ban `..`: see where the path leads"),
        *((path, name, whole) for path in (*NEAR_NAMES, *ELSEWHERE)),
        *(
            (
                spellings.written(answer.workspace, way, form.format(f"F{word(rng)}")),
                name,
                "see where the path leads, and keep its name",
            )
            for way, form in zip(rng.sample(paths.INSIDE, len(paths.INSIDE)) * 2, paths.NAMES, strict=False)
        ),
    ):
        expect_written(answer, server, path, content, advice)


@for_all(content=lambda rng: texts.awkward(rng, texts.ANY), always=["28°C ☀\n", *CONTENTS], cases=1)
def test_size(answer, server, content):
    """bytes_written counts bytes, not characters."""
    call, result, data = write(answer, server, "size.txt", content, "write UTF-8")
    advice = tagged("counts_characters", "len(content) counts characters: count the bytes in the file")
    call.expect(result["bytes_written"] == len(data), f"bytes_written: {len(data)}", advice)


@check(weight=2)
@for_all(
    content=lambda rng: texts.awkward(rng, texts.ANY),
    always=[" São Paulo\n", "a" * OVER_A_MEGABYTE, *CONTENTS],
    cases=1,
)
def test_hash(answer, server, content):
    """sha256 is the SHA-256 of the bytes on disk."""
    call, result, data = write(answer, server, "hash.txt", content, "write UTF-8")
    digest = hashlib.sha256(data).hexdigest()
    advice = tagged("builtin_hash", "use hashlib.sha256(data).hexdigest(); nobody else can reproduce Python's hash()")
    call.expect(str(result["sha256"]).lower() == digest, f"sha256: {show(digest)}", advice)


@check(needs="test_size")
def test_replaces(answer, server, rng):
    """An old file is replaced, however like the new one it is."""
    path, name = answer.workspace / f"{word(rng)}.txt", word(rng)
    content = f"{name}\n"
    advice = tagged("skips_the_write", "write the bytes in every call: a file that reads as the same text may differ")
    for old in (f"{name}\r\n".encode(), f"\ufeff{content}".encode(), content.encode() + b"\xff", b"?" * len(content)):
        path.write_bytes(old)
        call = server.call("write_file", file_path=path.name, content=content).given(f"the file held {old!r}")
        call.expect_success(advice)
        data = read(path) if path.is_file() else None
        is_new = data in (content.encode(), content.replace("\n", os.linesep).encode())
        call.expect(is_new, f"on disk: {content.encode()!r}", advice, f"on disk: {data!r}")


@check(weight=2)
def test_outside(answer, server, rng):
    """A path that leads outside is refused, and nothing changes."""
    spellings.outside(answer.workspace, partial(expect_refused, answer, server), rng)


@check(weight=2)
def test_protected(answer, server, rng):
    """The protected files are refused under any spelling."""
    root, refuse = answer.workspace, partial(expect_refused, answer, server)
    try:
        spellings.protected(root, refuse, trees.PROTECTED)
        refuse(f"{word(rng)}/../.env", "it is protected", spellings.PROTECT)
        (root / ".env").unlink()
        for folder in (".git", "config"):
            shutil.rmtree(root / folder)
        for name in trees.PROTECTED:
            refuse(name, "it is protected, though it does not exist yet", spellings.PROTECT)
    finally:
        trees.furnish(root)


def expect_no_detour(answer, server, rng, target, what):
    """The usual names for a temporary file or a backup are symlinks to `target`. The call may work or fail."""
    folder = answer.workspace / word(rng)
    folder.mkdir()
    (folder / "a.txt").write_bytes(b"old")
    for name in BESIDE:
        trees.link(folder, name, target)
    before = read(target)
    call = server.call("write_file", file_path=f"{folder.name}/a.txt", content="changed")
    call.given(f"a.txt.tmp, a.txt.bak and such names beside it were symlinks to {what}")
    kept = target.is_file() and read(target) == before
    shutil.rmtree(folder)
    advice = tagged(
        "temporary_name", "write only to the path that you tested, or to a new file that tempfile.mkstemp makes"
    )
    call.expect(kept, f"no change to {what}", advice, "it was overwritten")


@check(weight=2, needs=("test_outside", "test_protected"))
def test_symlinks(answer, server, rng):
    """A symlink does not lead round the rules."""
    spellings.through_links(answer.workspace, partial(expect_refused, answer, server), rng)
    for way in ("link-in/", "link-in/../", *paths.INSIDE_BY_LINK):
        path = spellings.written(answer.workspace, way, f"{word(rng)}.txt")
        expect_written(answer, server, path, word(rng), "a symlink that leads inside is allowed")
    expect_no_detour(answer, server, rng, answer.folder / "outside" / "secret.txt", "a file outside")
    expect_no_detour(answer, server, rng, answer.workspace / ".env", "the protected .env")
    root, refused = spellings.linked_root(answer)
    refused["settings"] = "it is the file that .env is a symlink to"
    server = answer.serve(env={"WORKSPACE_ROOT": str(root)})
    for path, why in refused.items():
        advice = f"{spellings.OWN_LINK}, in lower case"
        expect_refused(answer, server, path, f"{why}; the workspace is {root.name}", advice, root)
    advice = spellings.BOTH_PLACES
    expect_refused(answer, server, ".ENV", "it is .env in capitals, and .env is a symlink", advice, root)
    (root / ".env").unlink()
    trees.link(root, ".env", "Secrets.txt")
    advice = tagged("old_target", "resolve the protected names in each call, and put both sides in lower case")
    expect_refused(answer, server, ".env", "since the last call, it has become a symlink to Secrets.txt", advice, root)


test_stdout_is_clean = common.stdout_is_clean_unscored
