"""Notebooks as students hand them in."""

import json
import shutil


def cell(source, kind="code", **more):
    return {"cell_type": kind, "metadata": {}, "source": source, **more}


def answer(exercise, source=None):
    return cell(f"%%exercise {exercise.id}\n{exercise.solution if source is None else source}")


def hand_in(folder, cells, name=None):
    """`folder` is STUDENT/LESSON."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (name or f"{folder.name}.ipynb")
    path.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}), encoding="utf-8")
    return path


def hand_in_class(submitted, lesson, count):
    """No two answers are the same text. Every third student leaves the first exercise undone. Gives the scores."""
    scores = {}
    for number in range(count):
        done = lesson.exercises[number % 3 == 0 :]
        sources = {each: each.solution if each in done else each.starter for each in lesson.exercises}
        hand_in(submitted / f"s{number:02}" / lesson.id, [answer(e, f"{s}# {number}") for e, s in sources.items()])
        scores[f"s{number:02}"] = sum(exercise.points for exercise in done)
    return scores


def scores_in(stdout):
    submissions = json.loads(stdout)["submissions"]
    scores = {each["student"]: each["score"] for each in submissions}
    assert len(scores) == len(submissions), "a student is listed twice"
    return scores


def copy_lesson(lesson, root):
    """A course of one lesson."""
    for part in (f"solutions/{lesson.id}", "autograder/checks"):
        shutil.copytree(lesson.root / part, root / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(lesson.root / "nbgrader_config.py", root)
    return root
