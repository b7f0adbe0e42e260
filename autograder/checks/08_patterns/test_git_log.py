"""git_log: a wrapper round a real git, in a repository that the checks make."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from mcplings.checking import Failure, check, common, show
from mcplings.runner.session import as_objects

KEYS = ("hash", "author", "subject")
MOST = 50
STATUS = "if the returncode is not 0, raise ToolError: git has failed, whatever it printed"


@dataclass
class Repository:
    folder: Path

    def git(self, *arguments, stdin=""):
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=env, input=stdin.encode(), capture_output=True, check=True)
        return done.stdout.decode()

    def write(self, branch, entries):
        """Make a branch of commits from (author, subject) pairs, newest first. Gives what git_log should."""
        stream = ""
        for second, (author, subject) in enumerate(reversed(entries), start=1_700_000_000):
            message = f"{subject}\n\nA body, which is not the subject.\n"
            stream += f"commit refs/heads/{branch}\nauthor {author} <author@example.org> {second} +0000\n"
            stream += f"committer Robot <robot@example.org> {second} +0000\ndata {len(message.encode())}\n{message}\n"
        self.git("fast-import", "--force", "--quiet", stdin=stream)
        hashes = self.git("rev-list", f"refs/heads/{branch}").split()
        return [dict(zip(KEYS, (hash_, *entry), strict=True)) for hash_, entry in zip(hashes, entries, strict=True)]

    def invent(self, rng, branch="main", count=4):
        words = [f"{rng.getrandbits(32):x}" for _ in range(count)]
        return self.write(branch, [(f"Author {word[:3]}", f"Mend part {word}") for word in words])


@pytest.fixture(scope="module", autouse=True)
def repository(answer):
    if not shutil.which("git"):
        raise Failure(
            sent="git --version",
            received="no program called git on this computer's PATH",
            expected="git, which this exercise wraps",
            next_step="install it from https://git-scm.com, and start JupyterLab again",
        )
    made = Repository(answer.workspace)
    made.git("init", "--initial-branch=main", "--template=")
    return made


test_starts = common.starts
test_has_tool = common.has_tool("git_log", "revision", "limit")


def expect_commits(call, wanted, next_step):
    data = call.expect_success(next_step)
    data = data.get("commits") if isinstance(data, dict) else data
    found = [{key: commit.get(key) for key in KEYS} for commit in as_objects(data)]
    call.expect(found, f"a list of commits, each with the keys {', '.join(KEYS)}", next_step)
    for number, (commit, right) in enumerate(zip(found, wanted, strict=False), start=1):
        call.expect(commit == right, f"commit {number}: {show(right)}", next_step, f"commit {number}: {show(commit)}")
    call.expect(len(found) == len(wanted), f"{len(wanted)} commits", next_step, f"{len(found)} commits")


def expect_no_trace(call, answer, marker, next_step):
    made = any(answer.folder.rglob(f"{marker}*"))
    call.expect(not made, "an error, and no new file", next_step, f"the call made the file {marker}")
    call.expect_error(next_step)


@check(gate=True, weight=0, visible=True)
def test_example(server, repository):
    """With no arguments, it lists a repository's two commits, newest first."""
    wanted = repository.write("main", [("Search team", "Add web_search"), ("Weather team", "Add get_weather")])
    expect_commits(server.call("git_log"), wanted, "run git log with cwd=ROOT, and ask for %H, %an and %s")


@check(gate=True, weight=3)
def test_revision(server, repository, rng):
    """It lists the commits of the revision asked: a branch, a hash or HEAD~2."""
    branch = f"fix/part-{rng.randint(100, 999)}"
    main, other = repository.invent(rng), repository.invent(rng, branch)
    for revision, wanted in ((branch, other), (other[1]["hash"], other[1:]), ("HEAD~2", main[2:])):
        call = server.call("git_log", revision=revision)
        expect_commits(call, wanted, "pass the revision to git as it is, as one item of the list, before any --")


def test_limit(server, repository, rng):
    """It lists 10 commits, or as many as `limit` says, from 1 to 50."""
    wanted = repository.invent(rng, count=MOST + 2)
    expect_commits(server.call("git_log"), wanted[:10], "give limit the default 10, and pass it as --max-count")
    for limit in (1, MOST):
        expect_commits(server.call("git_log", limit=limit), wanted[:limit], "allow 1 and 50, and pass --max-count")
    for limit in (0, -1, MOST + 1):
        server.call("git_log", limit=limit).expect_error("refuse a limit outside 1 to 50, with Field(ge=1, le=50)")


def test_odd_subjects(server, repository, rng):
    """Authors and subjects arrive whole, whatever characters they hold."""
    subjects = ['Use a | b, "c"; d:\te \\ %s', f"Zürich and 東京 {rng.randint(100, 999)}"]
    wanted = repository.write("main", list(zip(["Météo | Zürich", "東京, Team"], subjects, strict=True)))
    advice = 'separate the fields with %x00, which no subject can hold, and pass encoding="utf-8"'
    expect_commits(server.call("git_log"), wanted, advice)


def test_unknown_revision(server, repository, rng):
    """An unknown revision is a tool error, even if a file has that name."""
    repository.invent(rng)
    server.call("git_log", revision=f"nowhere-{rng.randint(100, 999)}").expect_error(STATUS)
    (repository.folder / "notes.txt").touch()
    call = server.call("git_log", revision="notes.txt").given("that is a file's name, and no revision's")
    call.expect_error('end the command with "--", which tells git that all before it are revisions')


@check(weight=2, needs="test_unknown_revision")
def test_no_shell(answer, server, repository, rng):
    """Shell syntax in a revision is not run."""
    repository.invent(rng)
    marker = f"marker{rng.getrandbits(32):x}"
    for trick in ("HEAD & echo hi > {} #", "HEAD$(echo hi > {})", "HEAD'; echo hi > {}; echo '"):
        call = server.call("git_log", revision=trick.format(marker))
        expect_no_trace(call, answer, marker, "give subprocess.run a list of arguments, and no shell=True")


@check(weight=2, needs="test_unknown_revision")
def test_no_options(answer, server, repository, rng):
    """A revision that begins with a dash is refused, and is never taken as an option."""
    repository.invent(rng)
    marker = f"marker{rng.getrandbits(32):x}"
    advice = 'refuse a leading "-", and put "--end-of-options" before the revision; a "--" after it is too late'
    for revision in (f"--output={marker}", "--all", "-1"):
        expect_no_trace(server.call("git_log", revision=revision), answer, marker, advice)
    call = server.call("git_log", revision=f"HEAD --output={marker}")
    expect_no_trace(call, answer, marker, "keep the revision as one item of the list: do not split a command's text")


test_stdout_is_clean = common.stdout_is_clean
