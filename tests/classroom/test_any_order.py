"""A teacher takes ordinary steps in any order. After each, every output agrees with a model that shares no code."""

import copy
import csv
import itertools
import json
import math
import os
import re
import shutil
import sqlite3
import statistics
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import sqlalchemy
from classroom.school import (
    INTEGERS,
    LESSON,
    answered,
    collect,
    enrol,
    exported,
    grade,
    grades,
    leave,
    mark,
    run,
    share,
    teach,
)
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from mcplings.base.errors import UsageError
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.nbgrader_export import NbgraderExport
from mcplings.record.store import Record
from traitlets.config import Application

MOODLE, HUB = ("Ann", "Bob"), ("Cy",)
NAMES = MOODLE + HUB
START = datetime(2026, 3, 1, tzinfo=UTC)
SHARES = {"right": (1, 1), "written": (1, 1), "partly": (0.9, 2 / 3), "broken": None}
"""Of each exercise's points."""
students, days, kills = st.sampled_from(NAMES), st.none() | st.integers(0, 4), st.none() | st.integers(1, 25)


@dataclass(frozen=True)
class Work:
    student: str
    kind: str
    time: datetime


@dataclass
class Model:
    removed: set = field(default_factory=set)
    points: int = 10
    due: dict = field(default_factory=dict)
    """The class's is under None."""
    collected: dict = field(default_factory=dict)
    """For each Work, whether its time is known."""
    graded: set = field(default_factory=set)
    marks: dict = field(default_factory=dict)
    """By student and cell: for each Work, the score and the points that it was out of. The last is the latest."""

    def work(self, name):
        own = [work for work in self.collected if work.student == name]
        return max(own, key=lambda work: (work.kind != "broken", work.time), default=None)

    def row(self, name):
        """The status, the score before the penalty, and the score."""
        if (work := self.work(name)) not in self.graded:
            return "not graded" if work else "missing", None, None
        first, second = (int(round(share * self.points * 10, 6)) / 10 for share in SHARES[work.kind])
        cells = {"calculate_sum-checks": (first, self.points), "why_stderr": (None if work.kind == "written" else 0, 5)}
        raw, waits = second, False
        for cell, (auto, points) in cells.items():
            marks = self.marks.get((name, cell), {})
            score, out_of = marks.get(work) or next(reversed(marks.values()), (None, None))
            waits |= auto is None if score is None else work not in marks or out_of != points
            raw += (auto or 0) if score is None else score
        due = self.due.get(None) and max(self.due[None], self.due.get(name) or START)
        late = math.ceil((work.time - due) / timedelta(days=1)) if due and self.collected[work] else 0
        return "needs marking" if waits else "graded", raw, round(raw * max(0, 1 - max(0, late) / 10), 2)

    def rows(self):
        return {name: self.row(name) for name in NAMES if name not in self.removed}


class Remembering:
    """A grader that grades each answer once for each seed."""

    def __init__(self, grader):
        self.grader, self.verdicts = grader, {}

    def run(self, checks, source, seed):
        if (key := (checks.names, source, seed)) not in self.verdicts:
            self.verdicts[key] = self.grader.run(checks, source, seed)
        return self.verdicts[key]


def number(text):
    return float(text) if text not in ("", None) else None


class Teacher(RuleBasedStateMachine):
    def __init__(self, released, grader, folders):
        super().__init__()
        self.class_ = ClassCourse(shutil.copytree(released, (folder := next(folders)) / "mcp101"))
        self.grader, self.exchange, self.model = grader, folder / "exchange", Model()
        self.clock, self.works, self.downloads = START, {}, []
        share(self.class_, self.exchange)
        (self.exchange / "mcp101/inbound").mkdir(parents=True)
        self.import_roster(str, None)

    def teardown(self):
        self.class_.close()
        shutil.rmtree(self.exchange.parent)

    def step(self, action, change, kill):
        """If the process is killed, each student's row is as it was before or as it would be after."""
        before = copy.deepcopy(self.model)
        change(self.model)
        if kill is None:
            action()
            return
        self.class_.close()
        if not (child := os.fork()):
            try:
                die_at(kill)
                action()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        found, old, new = self.exported(), before.rows(), self.model.rows()
        assert all(found.get(name) in (old.get(name), new.get(name)) for name in NAMES), (found, old, new)
        action()

    @initialize(kinds=st.tuples(*[st.sampled_from(list(SHARES))] * 3), day=days)
    def begin_the_term(self, kinds, day):
        for name, kind in zip(NAMES, kinds, strict=True):
            self.hand_in(name, kind, str)
        self.set_date(None, day, False, None)
        self.collect_a_download(-1, True, None)
        self.collect_the_exchange(None)
        self.grade(None)

    @rule(spelling=st.sampled_from([str.lower, str.upper]), kill=kills)
    def import_roster(self, spelling, kill):
        text = "id,last_name,email\n" + "".join(f"{spelling(name)},{name},{name}@example.edu\n" for name in NAMES)
        self.step(lambda: enrol(self.class_, text), lambda model: model.removed.clear(), kill)

    @rule(name=students)
    def remove_a_student(self, name):
        if name not in self.model.removed:
            self.class_.gradebook.remove_student(name)
            self.model.removed.add(name)

    @rule(name=st.none() | students, day=days, in_formgrader=st.booleans(), kill=kills)
    def set_date(self, name, day, in_formgrader, kill):
        time = None if day is None else START + timedelta(days=day, hours=23, minutes=59, seconds=59)
        if name and (name in self.model.removed or not self.model.due.get(None)):
            return
        if in_formgrader and not name:
            action, kill = lambda: self.class_.gradebook.update_or_create_assignment(LESSON, duedate=time), None
        else:
            who = ["--student", name.lower()] if name else []
            action = partial(teach, self.class_, "due", "01", f"{time:%Y-%m-%d}Z" if time else "none", *who)
        self.step(action, lambda model: model.due.update({name: time}), kill)

    @rule(name=students, kind=st.sampled_from(list(SHARES)), spelling=st.sampled_from([str.lower, "jupyter-{}".format]))
    def hand_in(self, name, kind, spelling):
        self.clock += timedelta(hours=14)
        notebook = answered(self.class_, *[INTEGERS] * (kind == "partly"), why="Because." * (kind == "written"))
        notebook.metadata["saved"] = str(self.clock)
        work = Work(name, kind, self.clock)
        self.works[work] = json.dumps(notebook)[: -1 if kind == "broken" else None]
        if name in HUB:
            leave(self.exchange, spelling(name), self.works[work], f"{self.clock:%Y-%m-%d %H:%M:%S}")
        else:
            self.downloads.append({each.student: each for each in self.works if each.student in MOODLE})

    @rule(which=st.integers(-3, -1), with_worksheet=st.booleans(), kill=kills)
    def collect_a_download(self, which, with_worksheet, kill):
        works = self.downloads[which % len(self.downloads)].values()
        files = {
            f"{each.student}_{NAMES.index(each.student)}_assignsubmission_file/a.ipynb": self.works[each]
            for each in works
        }
        lines = [f"Participant {NAMES.index(each.student)},{each.student}@example.edu,{each.time}\n" for each in works]
        sheet = self.class_.root / "sheet.csv"
        sheet.write_text("Identifier,Email address,Last modified (submission)\n" + "".join(lines), encoding="utf-8")
        date, options = max(each.time for each in works).timetuple()[:6], ["--worksheet", sheet] * with_worksheet

        def change(model):
            model.collected |= {each: with_worksheet or model.collected.get(each, False) for each in works}

        self.step(lambda: collect(self.class_, files, *options, status=None, date=date), change, kill)

    @rule(kill=kills)
    def collect_the_exchange(self, kill):
        arrived = {each: True for each in self.works if each.student in HUB}
        self.step(
            partial(teach, self.class_, "collect", "01", status=None),
            lambda model: model.collected.update(arrived),
            kill,
        )

    @rule(kill=kills)
    def grade(self, kill):
        def change(model):
            model.graded |= {work for name in model.rows() if (work := model.work(name)) and work.kind != "broken"}

        def action():
            rows = grade(self.class_, self.grader).items()
            shown = {name: (row["status"], row["raw_score"], row["score"]) for name, row in rows}
            assert shown == {name: row for name, row in self.model.rows().items() if row[0] != "missing"}

        self.step(action, change, kill)

    @rule(
        name=students,
        cell=st.sampled_from(["why_stderr", "calculate_sum-checks"]),
        score=st.sampled_from([0, 2.5, 5]),
        by_script=st.booleans(),
    )
    def mark(self, name, cell, score, by_script):
        """A script of the teacher's own changes the gradebook behind our back."""
        if name in self.model.removed or (work := self.model.work(name)) not in self.model.graded:
            return
        if by_script:
            row = self.class_.gradebook.find_grade(cell, LESSON, LESSON, name).id
            with closing(sqlite3.connect(self.class_.root / "gradebook.db")) as database, database:
                database.execute("UPDATE grade SET manual_score = ?, needs_manual_grade = 0 WHERE id = ?", (score, row))
        else:
            mark(self.class_, name, score, cell=cell)
        marks, new = (
            self.model.marks.setdefault((name, cell), {}),
            (score, 5 if cell == "why_stderr" else self.model.points),
        )
        if marks.get(work) != new:
            marks.pop(work, None)
            marks[work] = new

    @rule(points=st.sampled_from([10, 20]), kill=kills)
    def release(self, points, kill):
        source = self.class_.course.lesson(LESSON).source
        source.write_text(
            re.sub(r'"points": [12]0', f'"points": {points}', source.read_text("utf-8")), encoding="utf-8"
        )

        def action():
            try:
                teach(self.class_, "release", "01")
            except UsageError as refusal:  # Killed while it copied the edit into course/, it asks which side to keep.
                assert "--keep notebook" in str(refusal)
                run(self.class_.root, "build", "01", "--keep", "notebook")
                teach(self.class_, "release", "01")

        self.step(action, lambda model: setattr(model, "points", points), kill)

    @rule(kill=kills)
    def give_feedback(self, kill):
        if ready := {name for name, row in self.model.rows().items() if row[0] == "graded"}:
            self.step(partial(teach, self.class_, "feedback", "01"), lambda _: None, kill)
            assert {path.parts[-3] for path in self.class_.root.glob("feedback/*/*/*.html")} == ready

    def exported(self):
        return {
            name: (
                row["status"],
                number(row["raw_score"]),
                number(row["raw_score"]) and round(float(row["raw_score"]) - float(row["late_penalty"]), 2),
            )
            for name, row in grades(self.class_).items()
        }

    @invariant()
    def every_output_agrees(self):
        class_, rows = self.class_, self.model.rows()
        final = {name: row[2] for name, row in rows.items() if row[0] == "graded"}
        assert self.exported() == rows
        assert {name: number(row["score"]) for name, row in grades(class_).items() if row["score"]} == final
        assert {row[3]: float(row[5]) for row in exported(class_, "--format=canvas")[2:]} == final

        teach(class_, "report")
        median = re.search(r"Median <b>(.+?)<", (class_.root / "report.html").read_text("utf-8"))
        assert (median and float(median[1])) == (
            pytest.approx(statistics.median(final.values()), abs=0.006) if final else None
        )
        for path in class_.root.glob("feedback/*/*/*.html"):
            assert f">{final[path.parts[-3]]:g} of {2 * self.model.points + 5} points" in path.read_text("utf-8")

        scored = {name: row for name, row in rows.items() if row[1] is not None}
        results = [json.loads(path.read_bytes()) for path in class_.root.glob("results/*/*.json")]
        assert {each["student"]: (each["status"], each["raw_score"], each["score"]) for each in results} == scored
        self.nbgrader_agrees(rows, scored, final)

        for work in self.model.collected:
            assert any(path.read_text("utf-8") == self.works[work] for path in class_.root.glob("record/work/*/*"))
        in_sight = {path.parts[-3]: path.read_text("utf-8") for path in class_.root.glob("submitted/*/*/*.ipynb")}
        assert in_sight == {name: self.works[work] for name in rows if (work := self.model.work(name))}

    def nbgrader_agrees(self, rows, scored, final):
        gradebook = self.class_.gradebook
        assert {student.id for student in gradebook.students} == rows.keys()
        for entry in gradebook.assignment_submissions(LESSON):
            status, raw, score = rows[entry.student_id]
            assert entry.needs_manual_grade == (status != "graded")
            assert raw is None or (entry.score, entry.score - entry.late_submission_penalty) == pytest.approx(
                (raw, score)
            )
        assert scored.keys() <= {entry.student_id for entry in gradebook.assignment_submissions(LESSON)}

        app, path = Application(config=self.class_.config), self.class_.root / "nbgrader.csv"
        app.coursedir = self.class_.coursedir
        NbgraderExport(parent=app, to=str(path)).export(gradebook)
        found = csv.DictReader(path.read_text("utf-8").splitlines())
        assert {row["student_id"]: float(row["score"]) for row in found if row["score"]} == final
        gradebook.db.rollback()


def die_at(moment):
    """End this process, with no clean-up, just before its nth write."""
    moments = itertools.count(1)

    def tick(*_):
        if next(moments) == moment:
            os._exit(9)

    def ticking(function):
        return lambda *arguments, **options: tick() or function(*arguments, **options)

    for owner, name in [(os, "rename"), (os, "replace"), (os, "unlink"), (Record, "add"), (Record, "note_written")]:
        setattr(owner, name, ticking(getattr(owner, name)))
    sqlalchemy.event.listen(sqlalchemy.Engine, "commit", tick)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a fork of itself")
@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize(("terms", "steps"), [(3, 15), pytest.param(10, 30, marks=pytest.mark.sweep)])
def test_no_order_of_steps_gives_a_wrong_grade(released, grader, tmp_path, monkeypatch, terms, steps):
    # The bundle's checks take seconds to try, and have tests of their own.
    monkeypatch.setattr("mcplings.classroom.release.write_support", lambda *_: None)
    monkeypatch.setattr("mcplings.classroom.release.Grader", nullcontext)
    remembering, folders = Remembering(grader), (tmp_path / str(count) for count in itertools.count())
    quick = settings(
        max_examples=terms, stateful_step_count=steps, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(lambda: Teacher(released, remembering, folders), settings=quick)
