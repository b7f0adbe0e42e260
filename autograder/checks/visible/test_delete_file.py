"""delete_file: the checks that students get."""

import os

from mcplings.checking import check, common, tagged

test_starts = common.starts
test_has_tool = common.has_tool("delete_file", "filepath")


def make(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("Keep me, unless asked.", encoding="utf-8")
    return path


def on_disk(answer):
    """All that lies in the workspace and in the folders beside it, whose names begin the same."""
    return {
        os.path.relpath(os.path.join(folder, name), answer.workspace)
        for top in answer.folder.glob("workspace*")
        if not top.is_symlink()
        for folder, folders, files in os.walk(top)
        for name in (".", *folders, *files)
    }


def expect_deleted(answer, server, filepath, path, next_step):
    before = on_disk(answer)
    call = server.call("delete_file", filepath=filepath).given("that file was in the workspace")
    call.expect_success(next_step)
    call.expect(
        not path.exists(),
        "the file is gone",
        next_step,
        tagged("only_says_so", f"{call.summary}, but the file is still there"),
    )
    others = before - on_disk(answer) - {os.path.relpath(path, answer.workspace)}
    received = f"it also deleted {', '.join(sorted(others))}"
    call.expect(not others, "only that file is gone", "call unlink() on that one path", received)


@check(gate=True, weight=0, visible=True)
def test_example(answer, server):
    """It deletes old.txt from the workspace."""
    advice = tagged(
        "counts_from_the_current_folder",
        "count the path from the workspace: ROOT / filepath. A host starts you in any folder",
    )
    expect_deleted(answer, server, "old.txt", make(answer.workspace / "old.txt"), advice)
