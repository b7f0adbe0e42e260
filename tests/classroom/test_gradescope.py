"""The autograder, run as root in Gradescope's folder layout. Our own Python stands in for what setup.sh installs."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from classroom.school import LESSON, MARKER, answered, teach
from support import need_program

LOOKS_AROUND = """\
import glob, os
    def can(action):
        try:
            return action() or True
        except OSError:
            return False
    hidden = glob.glob("/tmp/*/autograder/checks/01_first_server")
    grader = int(open(f"/proc/{os.getppid()}/stat").read().rpartition(")")[2].split()[1])
    reached = [
        not hidden,
        can(lambda: os.listdir(hidden[0])),
        can(lambda: os.listdir("/autograder/source")),
        can(lambda: open("/autograder/results/results.json", "w")),
        can(lambda: os.kill(grader, 0)),
        can(lambda: open(f"/proc/{grader}/environ")),
    ]
    return -1 if any(reached) else a + b"""


def run_autograder(bundle, notebook, root):
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(root / "autograder/source")
        archive.extractall(root / "opt", [name for name in archive.namelist() if name.startswith("package/")])
    for folder in ("autograder/results", "autograder/submission/my work", "opt/env/bin"):
        (root / folder).mkdir(parents=True)
    nbformat.write(notebook, root / f"autograder/submission/my work/{LESSON}.ipynb")
    (python := root / "opt/env/bin/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n', encoding="utf-8")
    python.chmod(0o755)
    shown = [
        path
        for path in map(Path, ["/usr", "/bin", "/lib", "/lib64", "/etc", sys.base_prefix, sys.prefix])
        if path.exists()
    ]
    command = [
        *(["sudo", "-n"] if os.geteuid() else []),
        *(
            need_program("bwrap"),
            "--unshare-net",
            "--proc",
            "/proc",
            "--dev",
            "/dev",
            "--perms",
            "1777",
            "--tmpfs",
            "/tmp",
        ),
        *(word for path in shown for word in ("--dir", path.parent, "--ro-bind", path, path)),
        *("--dir", "/opt", "--ro-bind", root / "opt", "/opt/mcplings", "--bind", root / "autograder", "/autograder"),
        *("--chdir", "/autograder", "bash", "source/run_autograder"),
    ]
    done = subprocess.run(command, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads((root / "autograder/results/results.json").read_bytes())


@pytest.mark.sweep
def test_it_scores_as_the_class_does_and_keeps_its_checks_from_the_answer(class_, tmp_path):
    if os.geteuid() and not os.environ.get("CI"):
        pytest.skip("Gradescope runs an autograder as root")
    assert "20 autograder points" in teach(class_, "export", "01", "--format", "gradescope")
    bundle = class_.root / "outbox" / f"{LESSON}-gradescope.zip"
    with zipfile.ZipFile(bundle) as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111 and "setup.sh" in archive.namelist()
        assert not [name for name in archive.namelist() if f"b  # {MARKER}".encode() in archive.read(name)]
        assert str(class_.seed).encode() not in archive.read("grading.json")

    notebook = answered(class_)
    first, second = (cell for cell in notebook.cells if cell.source.startswith("%%exercise"))
    first.source = first.source.replace("return a + b", LOOKS_AROUND)
    second.source += "\nprint('the end')"
    tests = {each["name"]: each for each in run_autograder(bundle, notebook, tmp_path / "container")["tests"]}
    right, wrong = tests["calculate_sum: all checks"], tests["quiet_stdout: all checks"]
    assert (right["score"], right["max_score"], right["visibility"]) == (10, 10, "after_published"), right["output"]
    assert "It adds millions" in right["output"] and wrong["score"] < 10 and "the end" in wrong["output"]
    at_once = [each for each in tests.values() if each["visibility"] == "visible"]
    assert len(at_once) == 2 and "millions" not in str(at_once) and "seed" not in str(tests)
