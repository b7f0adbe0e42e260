"""`mcplings export` and `mcplings merge`."""

import json
from pathlib import Path

import pytest
from mcplings.base.errors import UsageError
from mcplings.progress import transfer
from mcplings.workspace import Workspace
from support import mcplings

SAMPLE = (Path(__file__).parent / "fixtures/export-v1.json").read_text(encoding="utf-8")


def changed(*path, to):
    data = place = json.loads(SAMPLE)
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = to
    return json.dumps(data)


def test_two_machines_end_with_the_same_progress(workspace, record, tmp_path):
    other, file = Workspace.create(tmp_path / "laptop"), tmp_path / "carried.json"
    record("weather", "# thời tiết\n", fails="The server starts.")
    record("search", "# searched\n", into=other)
    record("weather", "# passes\n")
    workspace.progress.record_hint("weather", 1)
    workspace.progress.record_quiz_answer("02_weather_search/hash_in_url", "Nothing", False)
    other.save_answer("search", "# not graded yet\n")

    assert "2 attempts, 1 hint, 1 quiz answer" in mcplings("export", file).stdout
    assert "Added 2 attempts" in mcplings("merge", file, cwd=other.root).stdout
    assert "here already" in mcplings("merge", file, cwd=other.root).stdout
    assert other.answer_path("weather").read_text(encoding="utf-8") == "# passes\n"
    assert other.answer_path("search").read_text(encoding="utf-8") == "# not graded yet\n"

    transfer.export(other.progress, file)
    assert transfer.merge(workspace.progress, file) == {"attempts": 1, "hints": 0, "quiz_answers": 0}
    assert [each.source for each in other.progress.attempts()] == ["# thời tiết\n", "# searched\n", "# passes\n"]
    assert other.progress.attempts() == workspace.progress.attempts()
    assert other.progress.quiz_answers() == workspace.progress.quiz_answers()
    assert other.progress.hints_shown() == {"weather": 1}


BAD = {
    "empty": ("", "broken or cut short"),
    "truncated": (SAMPLE[: len(SAMPLE) // 2], "broken or cut short"),
    "too deep": ("[" * 100_000, "broken or cut short"),
    "half a letter": (changed("attempts", 1, "source", to="\ud800"), "broken or cut short"),
    "a list": ("[]", "not written by"),
    "a notebook": ('{"cells": []}', "not written by"),
    "newer": (changed("version", to=2), "newer mcplings"),
    "no list": (changed("hints", to=None), "damaged at hints"),
    "no time": (changed("attempts", 1, "at", to="yesterday"), "damaged at attempts.1.at"),
    "year one": (changed("attempts", 1, "at", to="0001-01-01T00:00:00+05:00"), "damaged at attempts.1.at"),
    "no source": (changed("attempts", 1, "source", to=None), "damaged at attempts.1.source"),
    "no status": (changed("attempts", 1, "report", "checks", 0, "status", to="fine"), "report.checks.0.status"),
    "no number": (changed("attempts", 1, "report", "points", to=float("nan")), "damaged at attempts.1.report"),
    "vast number": (changed("hints", 0, "number", to=10**30), "damaged at hints.0.number"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_export_is_refused_whole(workspace, kind):
    text, says = BAD[kind]
    Path("bad.json").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=says):
        transfer.merge(workspace.progress, Path("bad.json"))
    assert workspace.progress.size() == 0


def test_a_huge_file_is_refused(workspace):
    with Path("huge.json").open("wb") as file:
        file.truncate(transfer.MAX_EXPORT_BYTES + 1)
    result = mcplings("merge", "huge.json")
    assert (result.returncode, result.stderr) == (2, "mcplings: huge.json is over the limit of 100,000,000 bytes.\n")


def test_an_export_saved_again_on_windows_merges(workspace):
    Path("saved.json").write_text(SAMPLE, encoding="utf-8-sig", newline="\r\n")
    assert transfer.merge(workspace.progress, Path("saved.json")) == {"attempts": 2, "hints": 1, "quiz_answers": 1}


@pytest.mark.parametrize("held", ["my notes", SAMPLE], ids=["another file", "another machine's export"])
def test_export_overwrites_nothing_that_would_be_lost(workspace, held):
    Path("taken.json").write_text(held, encoding="utf-8")
    with pytest.raises(UsageError, match="choose another name"):
        transfer.export(workspace.progress, Path("taken.json"))
    assert Path("taken.json").read_text(encoding="utf-8") == held
