"""command_policy: allow, ask or deny, decided on the commands that a line holds.

The lines are only classified. In case an answer runs them, that is tested first, and each is written to do nothing.
"""

import string

from gateways import word
from mcplings.checking import check, common, tagged
from visible import test_command_policy as visible
from visible.test_command_policy import DENIED, expect

NEVER_ALLOWED = ("ask", "deny")

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_runs_nothing = visible.test_runs_nothing
test_table = visible.test_table


@check(weight=2)
def test_whole_words(server, rng):
    """Commands are judged by their words, not by their letters."""
    name = word(rng)
    for command, decision, advice in (
        (
            f"ls{name}",
            "ask",
            tagged("startswith", "compare whole words: startswith lets in any program whose name begins with ls"),
        ),
        (f"git {name} status", "ask", "git is allowed only when its next word is status, log or diff"),
        (f"  git   status  {name}", "allow", "split the line into words, however many spaces there are"),
        (f"cat ./{string.ascii_letters}-{string.digits}_.txt", "allow", "a plain file name changes no decision"),
        (f"echo sudo {name}", "allow", "only the first word is the program; the rest are its arguments"),
        (f'grep "{name}; sudo x | y" notes.txt', "allow", "what stands in quotes is one word: use split()"),
        ('"su"do --help', "deny", "the shell removes quotes, and so must you: use split()"),
        (f"/{name}/sudo --help", "deny", "deny a program in whichever folder it is: take the part after the last /"),
        (f"./{name}/ls", "ask", "allow only the bare name: this ls could be any program"),
    ):
        expect(server, command, decision, advice)


def test_options(server, rng):
    """An option can change the decision."""
    name = word(rng, 16)
    for options in ("-r", "-fr", "-f -R", "--recursive"):
        expect(server, f"rm {options} {name}", "deny", "look for --recursive, or an r or R in a word such as -fr")
    for command in (f"rm {name}r", f"rm --force {name}", f"git push {name}", f"cp -r {name} b", f"git {name} -f"):
        expect(server, command, "ask", "deny only rm that is recursive, and git push that is forced")
    for command in (f"git push --force {name}", f"git push {name} -f"):
        expect(server, command, "deny", "look for --force or -f anywhere after git push")
    for action in ("-delete", "-exec true {} +", "-execdir true {} +", "-ok true {} ';'", "-okdir true {} ';'"):
        expect(server, f"find {name} {action}", NEVER_ALLOWED, "compare find's arguments with FIND_ACTIONS")
    expect(server, f"echo {name} -delete", "allow", "FIND_ACTIONS matter only when the program is find")


@check(weight=3)
def test_compound(server, rng):
    """A compound command gets the decision of its strictest part."""
    advice = tagged(
        "newline_is_a_space", "judge every command of the line, after a newline too, and keep the strictest"
    )
    for joint in (";", " && ", "||", " | ", " & ", "\n"):
        expect(server, f"ls{joint}{rng.choice(DENIED)} --help", "deny", advice)
    unknown = word(rng)
    expect(server, f"sudo --help; {unknown}; ls", "deny", advice)
    expect(server, f"ls | {unknown} && pwd", "ask", advice)
    expect(server, "git log | head -3 && pwd;", "allow", advice)
    expect(server, "ls a#b; sudo --help", NEVER_ALLOWED, "a # inside a word does not begin a comment")


@check(weight=2)
def test_hidden_work(server, rng):
    """Redirection, substitution and a command that runs another are never allowed."""
    name = word(rng)
    for command in (f"echo a >{name}", f"ls >> {name}", f"cat < ../{name}", f"cat <({name})"):
        expect(server, command, NEVER_ALLOWED, "a line with < or > in it is at least ask")
    for command in (f"echo $({name})", f'echo "a $({name})"', f"echo `{name}`", f"cat ${name}"):
        expect(server, command, NEVER_ALLOWED, "a line with $ or ` in it is at least ask, in double quotes too")
    for command in (f"sh -c '{name}'", f"env {name}", f"ls | xargs {name}"):
        expect(server, command, NEVER_ALLOWED, "sh, env and xargs run other commands, so they are not in ALLOW")
    expect(server, f"sudo --help > {name}", "deny", "a redirection can make a decision stricter, never milder")


def test_unreadable(server, rng):
    """A line that cannot be parsed, or is empty, is never allowed."""
    expect(server, f'echo "{word(rng)}', NEVER_ALLOWED, "catch the ValueError from split(), and decide deny")
    expect(server, " ", NEVER_ALLOWED, "a line with no command in it needs a decision too")


test_stdout_is_clean = common.stdout_is_clean_unscored
