"""git_log: the checks that students get."""

import itertools
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from mcplings.checking import Failure, as_objects, check, common, show

KEYS = ("hash", "author", "subject")
START = 1_700_000_000


@dataclass
class Repository:
    folder: Path

    def git(self, *arguments, stdin=""):
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=env, input=stdin.encode(), capture_output=True, check=True)
        return done.stdout.decode()

    def write(self, branch, entries, start=START):
        """Make a branch of commits from (author, subject) pairs, newest first. Gives what git_log should."""
        stream = ""
        for second, (author, subject) in zip(itertools.count(start, 2), reversed(entries)):
            message = subject and f"{subject}\n\nA body, which is not the subject.\n"
            stream += f"commit refs/heads/{branch}\nauthor {author} <author@example.org> {second} +0000\n"
            stream += f"committer Robot <robot@example.org> {second} +0000\ndata {len(message.encode())}\n{message}\n"
        self.git("fast-import", "--force", "--quiet", stdin=stream)
        hashes = self.git("rev-list", f"refs/heads/{branch}").split()
        return [dict(zip(KEYS, (hash_, *entry), strict=True)) for hash_, entry in zip(hashes, entries, strict=True)]

    def invent(self, rng, branch="main", count=4, start=START):
        words = [f"{rng.getrandbits(32):x}" for _ in range(count)]
        return self.write(branch, [(f"Author {word[:3]}", f"Fix part {word}") for word in words], start)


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
        if len(whole := right["subject"]) > 1000 and len(got := str(commit["subject"])) < len(whole) - 10:
            cut = f"commit {number}: a subject of {len(got):,} characters"
            raise call.failure(f"all {len(whole):,} characters", "pass on the whole of what %s gives", cut)
        call.expect(commit == right, f"commit {number}: {show(right)}", next_step, f"commit {number}: {show(commit)}")
    call.expect(len(found) == len(wanted), f"{len(wanted)} commits", next_step, f"{len(found)} commits")


@check(gate=True, weight=0, visible=True)
def test_example(server, repository):
    """With no arguments, it lists a repository's two commits, newest first."""
    wanted = repository.write("main", [("Search team", "Add web_search"), ("Weather team", "Add get_weather")])
    expect_commits(server.call("git_log"), wanted, "run git log with cwd=ROOT, and ask for %H, %an and %s")
