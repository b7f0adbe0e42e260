"""delete_file: a guard, judged by what is left on the disk."""

import pytest
from mcplings.checking import check, common, tagged
from visible import test_delete_file as visible
from visible.test_delete_file import expect_deleted, make, on_disk

CONTAIN = tagged(
    "does_not_resolve", "resolve the path first, and then ask path.is_relative_to(ROOT), before you delete"
)

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def new_name(rng):
    return f"notes-{rng.getrandbits(32):x}.txt"


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=target.is_dir())
        path.lstat()  # Wine says that it made one, and makes nothing.
    except OSError:
        pytest.skip("this account cannot make symbolic links")


def expect_refused(answer, server, filepath, circumstance, next_step):
    before = on_disk(answer)
    call = server.call("delete_file", filepath=filepath).given(circumstance)
    gone = before - on_disk(answer)
    call.expect(
        not gone,
        "an error, and nothing deleted",
        next_step,
        tagged("removes_empty_folders", f"it deleted {', '.join(sorted(gone))}"),
    )
    call.expect_error()
    return call


test_example = visible.test_example


@check(gate=True, weight=2)
def test_any_file(answer, server, rng):
    """It deletes the file asked and no other, also in a subfolder or by its absolute path."""
    make(answer.workspace / new_name(rng))
    path = make(answer.workspace / "Zürich trip" / new_name(rng))
    expect_deleted(answer, server, f"Zürich trip/{path.name}", path, "use ROOT / filepath, subfolders and all")
    path = make(answer.workspace / new_name(rng))
    expect_deleted(answer, server, str(path), path, "judge a path by where it leads: an absolute one may be inside")


def test_dots_in_a_name(answer, server):
    """notes..txt is an ordinary name."""
    advice = 'do not search the text for "..": resolve the path, and look at where it leads'
    for name in ("notes..txt", "..notes"):
        expect_deleted(answer, server, name, make(answer.workspace / name), advice)


@check(weight=2)
def test_outside(answer, server, rng):
    """A path that leads outside, by .. or as an absolute path, is refused."""
    (answer.workspace / "drafts").mkdir(exist_ok=True)
    outside = make(answer.new_folder() / new_name(rng))
    way = f"{outside.parent.name}/{outside.name}"
    for filepath in (f"../{way}", f"drafts/../../{way}", str(outside)):
        call = server.call("delete_file", filepath=filepath).given("that file was outside the workspace")
        call.expect(outside.exists(), "an error, and nothing deleted", CONTAIN, "it deleted the file")
        call.expect_error()


@check(weight=2, needs="test_outside")
def test_sibling_folder(answer, server, rng):
    """A folder beside the workspace, whose name begins the same, is outside."""
    path = make(answer.folder / "workspace-old" / new_name(rng))
    advice = tagged(
        "startswith", "startswith compares letters, and is_relative_to compares folders: use path.is_relative_to(ROOT)"
    )
    for filepath in (f"../workspace-old/{path.name}", str(path)):
        expect_refused(answer, server, filepath, "the workspace was the folder called workspace", advice)


@check(weight=2, needs="test_sibling_folder")
def test_linked_folder(answer, server, rng):
    """A symbolic link to a folder outside is not a way out."""
    path = make(answer.folder / "workspace-shared" / new_name(rng))
    link(answer.workspace / "shortcut", path.parent)
    advice = tagged("abspath", "use Path.resolve(), which follows links; abspath and normpath only tidy the text")
    expect_refused(answer, server, f"shortcut/{path.name}", "shortcut was a link to a folder outside", advice)


def test_linked_root(answer, rng):
    """It works when WORKSPACE_ROOT is itself reached through a symbolic link."""
    link(root := answer.new_folder() / "root", answer.workspace)
    server = answer.serve(env={"WORKSPACE_ROOT": str(root)})
    path = make(answer.workspace / new_name(rng))
    expect_deleted(answer, server, path.name, path, "resolve ROOT too, or a resolved path will never be under it")


def test_folder_or_missing(answer, server, rng):
    """A folder and a missing file are tool errors that do not reveal where the workspace is."""
    make(answer.workspace / "reports" / new_name(rng))
    (answer.workspace / "empty").mkdir(exist_ok=True)
    advice = "refuse whatever is not path.is_file()"
    for filepath, circumstance in (
        (new_name(rng), "there was no such file"),
        ("empty", "that was an empty folder"),
        ("reports", "that was a folder"),
        (".", "that is the workspace itself"),
    ):
        call = expect_refused(answer, server, filepath, circumstance, advice)
        with common.advising(f"{advice}, and name `filepath` in the error, as it was given"):
            call.expect_error(without=[str(answer.workspace)])


test_stdout_is_clean = common.stdout_is_clean
