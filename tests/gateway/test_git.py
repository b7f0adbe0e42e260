"""No git command that runs without approval shows a protected file. The allowed ones are really run."""

import shutil
import subprocess

import pytest
from gateway.guardrails import shell
from gateway.guardrails.commands import Table, classify
from gateway.guardrails.paths import Folder

from .support import posix

pytestmark = [posix, pytest.mark.skipif(not shutil.which("git"), reason="needs git")]
KEYS = "config/production_keys.json"
START = "git init -q; mkdir config; echo one > a; git add a; git commit -qm one; echo two > a; git commit -qam two"
COMMIT = "git add -A; git commit -qm keys"
HISTORIES = {
    "changed": f"echo HIDDEN > {KEYS}; {COMMIT}; echo HIDDEN2 > {KEYS}",
    "staged": "echo HIDDEN > .env.local; git add -A",
    "deleted": f"echo HIDDEN > .env; {COMMIT}; git rm -q .env; {COMMIT}",
    "renamed to": f"echo HIDDEN > b; {COMMIT}; git mv b {KEYS}; {COMMIT}",
    "renamed from": f"echo HIDDEN > .env; {COMMIT}; git mv .env b",
    "moved without git": f"echo HIDDEN > b; echo .env > .gitignore; {COMMIT}; mv b .env",
    "linked": f"echo HIDDEN > b; {COMMIT}; ln -s b .env.local; echo HIDDEN2 > b",
    "stashed": "echo HIDDEN > .env; git stash -qu",
    "amended away": f"echo HIDDEN > .env; {COMMIT}; git reset -q --hard HEAD~1",
}
QUIET = ["git status", "git status -sb", "git log --oneline -5", "git log --stat", "git diff --stat"]
SHOWING = [
    *("git diff", "git diff HEAD", "git diff --cached", "git diff HEAD~1", "git diff -- b", "git diff -R"),
    *("git diff -- '*.json'", "git diff config", "git diff --stat -p", "git diff 'HEAD@{1}'", "git status -vv"),
    *("git log -p", "git log -u --all", "git log -p -- b", "git log -g -p", "git log -U1 --oneline", "git log -L1,1:b"),
    *("git diff --", "git diff HEAD --", "git diff -w --color --", "git diff -- . ':!a'", "git log -p --"),
    *(f"git diff HEAD:a HEAD:{KEYS}", "git show", "git grep HIDDEN", "git diff HEAD:a {blob}"),
]


def bash(line, folder):
    names = {f"GIT_{who}_{what}": "a@b.test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    env = shell.environment() | names | {"HOME": str(folder)}
    return subprocess.run(["bash", "-c", line], cwd=folder, env=env, capture_output=True, text=True).stdout


def allowed(lines, folder):
    table = Table(allow=[*Table().allow, "git show", "git grep"])
    return [line for line in lines if classify(line, table, Folder(root=folder)).decision == "allow"]


@pytest.mark.parametrize("history", HISTORIES.values(), ids=HISTORIES)
def test_what_is_allowed_shows_nothing_protected(workspace, history):
    blob = bash(f"{START}; {history}; echo HIDDEN | git hash-object --stdin", workspace).strip()
    showing = [line.replace("{blob}", blob) for line in SHOWING]
    leaking = [line for line in showing if "HIDDEN" in bash(line, workspace)]
    assert leaking and allowed(leaking, workspace) == []
    assert allowed(QUIET, workspace) == QUIET and "HIDDEN" not in bash(";".join(QUIET), workspace)


def test_ordinary_work_needs_no_approval(workspace):
    bash(f"{START}; echo HIDDEN > .env; echo three > a", workspace)
    lines = ["git diff", "git diff HEAD~1", "git diff HEAD~1..HEAD -- a", "git log -p -n 2", "git status -v"]
    assert allowed(lines, workspace) == lines
    bash(f"{COMMIT}; echo four > a", workspace)
    assert allowed(["git diff", "git diff HEAD"], workspace) == ["git diff", "git diff HEAD"]
    bash("echo HIDDEN2 > .env", workspace)
    assert allowed(["git diff", "git diff a"], workspace) == ["git diff a"]


def test_git_does_not_reach_outside_the_folder(workspace):
    bash(f"{START}; echo three > a", workspace)
    assert allowed(["git diff", "git log -p", "git diff -- :/a", "git status"], workspace / "config") == ["git status"]


def test_two_folders_are_not_compared_unasked(workspace):
    bash("mkdir x y; echo HIDDEN > x/.env", workspace)
    assert "HIDDEN" in bash("git diff x y", workspace) and allowed(["git diff x y"], workspace) == []
