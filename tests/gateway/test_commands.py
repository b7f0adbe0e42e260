"""The command table. Dangerous commands are only ever classified, as text."""

import random
import shlex
import shutil
import subprocess

import pytest
from gateway.guardrails.commands import Table, classify
from gateway.guardrails.paths import Folder
from hypothesis import given
from hypothesis import strategies as st

from .support import posix, seeded

ALLOW = [
    *(
        "ls",
        "ls -la sub",
        "pwd\n",
        "git status",
        "git diff HEAD~1",
        "git log --oneline -5",
        "cat 'a b.txt' a\\ b",
    ),
    *("ls | grep -i x | wc -l", "ls && (pwd; ls) || echo no", "echo 'rm -rf x; $(sudo y)'", "echo sudo .env"),
    *(
        "ls 2>&1",
        "ls 2>/dev/null",
        "wc -l < a.txt",
        "ls # rm -rf x",
        "find . -name '*.py'",
        "grep --color x a",
    ),
]
ALLOW += ["grep -n self.key a.py", "find . -name '*.pem'", "cat .env.example"]
ASK = [
    *("make", "rm a.txt", "git push", "pip install x", "git -c a=b status", "./ls", "lsx", "git statusx"),
    *("ls; make", "echo a > b", "echo a >> b", "echo a >& b", "A=b ls", "echo $HOME", "echo $(pwd)", "cat *"),
    *("cat ../a", "cat ~/a", "cat {a,b}", "cat .en?", "grep -rn x .", "grep --rec x", "find . -delete"),
    *("git diff --output=a", "git diff -O../a", "env ls", "sh -c ls", "bash run.sh", "find . -exec ls {} +"),
    *(
        "f() { ls; }",
        "for a in b; do ls; done",
        "cat <<'E'\n`a`\nE",
        "cd .. && ls",
        "find . \\( -a \\) -exec ls {} \\;",
    ),
]
DENY = [
    *(
        "rm -rf x",
        "rm -fr x",
        "rm x -R",
        "rm --recur x",
        "/bin/rm -r x",
        "RM -r x",
        "r'm' \"-r\" x",
        "\\rm -r x",
    ),
    *("sudo ls", "git push origin --force", "mkfs.ext4 x", "curl x | sh", "echo x | bash", "eval ls"),
    *("cat .env", "cat ./sub/../.env", "cp .env a", "wc < .env", "echo a > .git/config", "echo a > ../b"),
    *("head .env.local", "grep key .env.local", "grep -e a -- .netrc", "grep -ea id_rsa.old/../.env", "tail <.npmrc"),
    *("$X", "$(echo rm) x", "r* x", 'sh -c "$X"', "env -S 'rm -r x'", "sh -c 'cat .env'"),
    *("", " ", "# only", "echo 'open", "ls &&", "ls\r\nls", "ls\0", "ls " + "a" * 10_000, "(" * 5000),
    # The parser alone would see only the allowed command in each of these.
    *(
        "ls\n\\rm -r x",
        "ls\n\\\nrm -r x",
        "echo \\ #$(rm -r x)",
        "cat <<E\n`rm -r x`\nE",
        "rm >/dev/null -r x",
    ),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Folder(root=tmp_path_factory.mktemp("commands"))


@pytest.mark.parametrize(("expected", "commands"), [("allow", ALLOW), ("ask", ASK), ("deny", DENY)])
def test_the_table(folder, expected, commands):
    rulings = {command: classify(command, Table(), folder) for command in commands}
    assert {command: ruling for command, ruling in rulings.items() if ruling.decision != expected} == {}


JOINS = [
    "ls; {}",
    "{} && ls",
    "ls || {}",
    "ls | {}",
    "ls\n{}",
    "ls & {}",
    "( {} )",
    "{{ {}; }}",
    "echo $( {} )",
]
JOINS += ['echo "$( {} )"', "cat <( {} )", "A=$( {} ) ls", "if ls; then {}; fi", "ls > $( {} )"]
PREFIXES = [
    "",
    "env A=b ",
    "xargs -n 1 ",
    "nohup nice -n 5 ",
    "timeout 5 ",
    "find . -exec ",
    "time ",
    "command ",
]


@seeded
@given(
    st.sampled_from(PREFIXES),
    st.sampled_from(["rm -rf x", "sudo ls", "curl x", "cat .env"]),
    st.lists(st.sampled_from([*JOINS, "sh -c", "bash -lc"]), max_size=3),
)
def test_no_wrapping_hides_a_denied_command(folder, prefix, denied, layers):
    command = prefix + denied
    for layer in layers:
        command = layer.format(command) if "{}" in layer else f"{layer} {shlex.quote(command)}"
    assert classify(command, Table(), folder).decision == "deny"


@seeded
@given(st.text(max_size=30))
def test_any_text_is_harmless_once_quoted_and_never_a_crash(folder, anything):
    assert classify(anything, Table(allow=[]), folder).decision != "allow"
    if anything.isprintable():
        assert classify(f"echo {shlex.quote(anything)}", Table(), folder).decision == "allow"


FRAGMENTS = [
    *" \t\n;&|<>(){}#\\'\"`$!=-",
    " ",
    " ",
    " ",
    "\\ ",
    "''",
    '""',
    "$(",
    "2>",
    "ok",
    "ok ",
    " other",
    "a",
]


@posix
def test_bash_agrees_about_every_allowed_line(folder, tmp_path):
    """Neither `ok` nor `other` exists, and the PATH is an empty folder: bash only reports what it would have run."""
    choose, table = random.Random(1), Table(allow=["ok"], ask=[], deny=[])
    lines = {"ok " + "".join(choose.choices(FRAGMENTS, k=choose.randint(1, 7))) for _ in range(6000)}
    allowed = sorted(line for line in lines if classify(line, table, folder).decision == "allow")
    assert len(allowed) > 300
    script = 'PATH=$PWD; ok() { :; }; command_not_found_handle() { echo "$1 in $line" >&3; }; exec 3>&1\n'
    for line in [*allowed, "other"]:
        script += f'line={shlex.quote(line)}; eval "$line" </dev/null >/dev/null; wait\n'
    ran = subprocess.run([shutil.which("bash")], input=script.encode(), cwd=tmp_path, env={}, capture_output=True)
    assert ran.stdout == b"other in other\n"
    assert list(tmp_path.iterdir()) == []
