"""Python, the libraries, the kernel, the grader, and the two programs that parts of the course need."""

import platform
import shutil
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from mcplings.base.errors import GraderFault, UsageError
from mcplings.course.catalog import Course
from mcplings.doctor.finding import Finding
from mcplings.grading.grader import Grader

REINSTALL = "Install mcplings again, in an environment of its own. In a clone: `uv sync`."
NAMED = ("mcplings", "fastmcp", "mcp", "jupyterlab", "ipykernel", "openai")


def system() -> Finding:
    return Finding("ok", f"{platform.platform()}, Python {platform.python_version()} at {sys.executable}")


def versions() -> Finding:
    wrong = []
    for wanted in map(Requirement, metadata.requires("mcplings") or []):
        if wanted.marker is None or wanted.marker.evaluate({"extra": ""}):
            if (found := _version(wanted.name)) is None:
                wrong.append(f"{wanted.name} is missing")
            elif not wanted.specifier.contains(found, prereleases=True):
                wrong.append(f"{wanted.name} is {found}, not {wanted.specifier}")
    if wrong:
        return Finding("problem", "; ".join(wrong), REINSTALL)
    return Finding("ok", ", ".join(f"{name} {_version(name)}" for name in NAMED))


def _version(name: str) -> str | None:
    return next((each.version for each in metadata.distributions(name=name)), None)


def kernel() -> Finding:
    from jupyter_client.kernelspec import KernelSpecManager

    spec = KernelSpecManager().get_kernel_spec("python3")
    program = spec.argv[0]
    # Jupyter runs a bare `python` as its own.
    if (
        program in ("python", "python3", "python{}.{}".format(*sys.version_info))
        or Path(program).parent == Path(sys.executable).parent
    ):
        return Finding("ok", "python3 is this Python")
    fix = f"Run: {sys.executable} -m ipykernel install --sys-prefix. If it stays, delete {spec.resource_dir}."
    return Finding("problem", f"python3 is {program}, which may not have mcplings", fix)


def grader() -> Finding:
    exercise, began = Course().exercise("calculate_sum"), time.monotonic()
    fix = "Fix any other problem in this report. If there is none, send the report in as a bug."
    try:
        with Grader() as engine:
            report = engine.grade(exercise, exercise.solution, visible_only=True)
    except GraderFault as fault:
        return Finding("problem", fault.cause, fix)
    if report.failures:
        return Finding("problem", f"a right answer fails: {' '.join(report.failures[0].message.split())}", fix)
    return Finding("ok", f"a right answer passes, in {time.monotonic() - began:.0f} s from cold")


def git() -> Finding:
    # A Mac has a `git` that only offers to install one.
    found = shutil.which("git")
    run = subprocess.run([found, "--version"], capture_output=True, input=b"") if found else None
    if run and run.returncode == 0:
        return Finding("ok", run.stdout.decode(errors="replace").strip())
    how = {"win32": "winget install Git.Git", "darwin": "xcode-select --install"}.get(sys.platform, "apt install git")
    return Finding(
        "note", "not installed, and lesson 8 needs it", f"Run `{how}`, and start the course in a new terminal."
    )


def sandbox() -> Finding:
    try:
        from mcplings.sandbox.grader import SandboxedGrader

        with SandboxedGrader():
            return Finding("ok", "it starts")
    except UsageError as error:
        cause = str(error).partition(": ")[2].partition(". To run")[0] or str(error)
        return Finding("note", cause, "Only a teacher who grades a class needs it: see docs/sandbox.md.")
