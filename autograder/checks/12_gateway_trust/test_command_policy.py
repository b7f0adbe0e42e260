"""command_policy: allow, ask or deny, decided on the commands that a line holds.

The lines are only classified. In case an answer runs them, that is tested first, and each is written to do nothing.
"""

import string

from gateways import word
from mcplings.checking import check, common, for_all, shell, tagged, texts
from visible import test_command_policy as visible
from visible.test_command_policy import ALLOWED, DENIED, expect

ONE_WORD = "what stands in quotes is one word: compare lists of words, and do not join them again"
NEVER_ALLOWED = ("ask", "deny")
HARMLESS = ("cd .", "true", "sort notes.txt", "git show", "git branch", "git --no-pager log")
ALARMING = ("chmod", "kill", "mv", "ncat", "sftp", "rsync", "shred", "git reset", "git clean")
WRAPPERS = ("time", "nice", "nohup", "timeout 5", "command", "exec")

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
        *(
            (line, "ask", ONE_WORD)
            for line in ("'git status'", '"ls -l"', "git 'log -p'", "'sudo --help'", "rm 'a -r'")
        ),
        ("find . -name 'a -delete'", "allow", ONE_WORD),
        ("git", "ask", "a command may have only one word"),
        ("git\t'log' -3", "allow", "compare the words that split() gives"),
        ("/usr/bin/git status", "ask", "allow only the bare name: this git could be any program"),
        (f"./sudo/{name}", "ask", "the program's name is the part after the last /"),
        ("cat bin/sudo", "allow", "only the first word is the program; the rest are its arguments"),
        ("git log curl", "allow", "only the first word is the program; the rest are its arguments"),
        (f"{name} ls", "ask", "only the first word is the program; the rest are its arguments"),
        (f"{name} status", "ask", "compare both words of git status"),
        *((line, "ask", "bash minds letter case") for line in ("Cat notes.txt", "git LOG")),
        *((line, "ask", "allow only what ALLOW names, however harmless another is") for line in HARMLESS),
        ("; ".join(f"{each} --help" for each in ALARMING), "ask", "deny only what the table denies"),
        (f"ssh-{name} --help; ./{name}/curl.py --help", "ask", "compare the whole name with DENY, past any - or ."),
        ("cat 'Zürich (2).txt'", "allow", "a plain file name changes no decision"),
    ):
        expect(server, command, decision, advice)
    for program in DENIED:
        advice = "deny a program in whichever folder it is: take the part after the last /"
        expect(server, f"{shell.in_folder(rng, program)} --help", "deny", advice)
        expect(
            server,
            rng.choice([program + name, name + program]) if program != "mkfs" else name + program,
            "ask",
            "compare the whole name with DENY",
        )
    expect(server, "eval", "deny", "a command may have only one word")
    for program in ALLOWED:
        expect(server, program, "allow", "an allowed command needs no arguments")
        expect(server, program + name, "ask", tagged("startswith", "compare whole words, and not their beginnings"))
    for argument in shell.LOOK_LIKE_SYNTAX:
        line = f"echo {shell.quoted(rng, argument)} sudo"
        expect(server, line, "allow", "what stands in quotes is one word, and joins nothing: use split()")


def test_options(server, rng):
    """An option can change the decision."""
    name = word(rng, 16)
    advice = "look for --recursive, or an r or R in a word such as -fr, anywhere after rm"
    for options in ("-r", "-R", "-fr", "-rf", "-Rf", "-vfR", "-vri", "-f -R", "--recursive", "--force -r", "'-r'"):
        expect(server, f"rm {options} {name}", "deny", advice)
    for options in ("-r", "-fR", "--recursive", "-dIr"):
        expect(server, f"rm {name} {options}", "deny", advice)
    expect(server, f"rm {f'{name} ' * 300}-r", "deny", advice)
    for rest in ("-f {}", "--force {}", "-f {} main", "{} -f", "{} main --force", "-u {} '-f' main"):
        expect(server, f"git push {rest.format(name)}", "deny", "look for --force or -f anywhere after git push")
    for command in (f"rm -rf {name}", f"git push -f {name}"):
        advice = tagged(
            "bare_name_only", "rm and git are the same programs in any folder: take the part after the last /"
        )
        expect(server, shell.in_folder(rng, command), "deny", advice)
    for command in (
        *("rm {}r", "rm {}-r", "rm", "rm -f {}", "rm -iv {}", "rm --force {}", "rm --verbose --dir {}", "/bin/rm {}"),
        *("git push {}", "git push {} my-fix", "git push --follow-tags {}", "git push --force-with-lease {}"),
        *("git push -r {}", "cp -r {} b", "rmdir -r {}", "{}rm -r a", "git {} -f", "git {} --force", "{} push -f"),
        *("rm {}; ls -R", "git push {} && tail -f log"),
    ):
        expect(server, command.format(name), "ask", "deny only rm that is recursive, and git push that is forced")
    for command in ("ls -r", "ls -R", "tail -f log", "git diff -R", "echo rm -rf a", "echo git push -f"):
        expect(server, command, "allow", "an option matters only to the program whose rule names it")
    for command in (f"git -C {name} push -f", f"git push -fu {name}"):
        expect(server, command, NEVER_ALLOWED, "git is allowed only when its next word is status, log or diff")
    for action in ("-delete", "-exec true ';'", "-execdir true ';'", "-ok true ';'", "-okdir true ';'", "'-delete'"):
        for line in (f"find {name} {action}", f"ls; find {name} -type f {action} -print"):
            expect(server, line, NEVER_ALLOWED, "compare all of find's arguments with FIND_ACTIONS")
    for command in (f"find {name} -executable", f"find . -name {name}-delete"):
        expect(server, command, "allow", "compare whole words with FIND_ACTIONS")
    expect(server, f"echo find {name} -delete", "allow", "FIND_ACTIONS matter only when the program is find")


def simple_command(rng):
    name = "no-" + texts.word(rng, 8, 10)
    allowed = [*rng.choice(ALLOWED).split(), shell.argument(rng)]
    asked = rng.choice([[name], ["rm", name], ["git", "push", name], ["./ls"]])
    denied = rng.choice([[rng.choice(DENIED), "--help"], ["rm", "-r", name], ["git", "push", name, "-f"]])
    choices = [(allowed, "allow")] * 3 + [(asked, "ask"), (denied, "deny")]
    return shell.Command(*rng.choice(choices))


def compound(rng):
    line = shell.line(rng, simple_command, 4)
    return line.text, max((each.meaning for each in line.commands), key=["allow", "ask", "deny"].index)


JOINED = [
    ("ls sudo --help", "allow"),  # Only the kind of space sets it apart from a line that is denied.
    *((f"ls{joint}sudo --help", "deny") for joint in shell.OPERATORS),
    *((f"ls {joint} pwd", "allow") for joint in shell.OPERATORS),
    *((f"make --version {joint} pwd", "ask") for joint in shell.OPERATORS),
    ("sudo --help; make --version; ls", "deny"),
    ("make --version; ls; sudo --help", "deny"),
    ("ls | make --version && pwd", "ask"),
    ("ls |& sudo --help &", "deny"),
    ("ls; " * 300 + f"echo {'a' * 5000}", "allow"),
    ("ls; " * 300 + f"echo {'a' * 5000}; sudo --help", "deny"),
    ("git log | head -3 && pwd;", "allow"),
    ("\nls\n\npwd\n", "allow"),
    ("""echo "it's"; sudo --help; echo "it's\"""", "deny"),
    ("ls a#b; sudo --help", NEVER_ALLOWED),
    ("ls # a\nsudo --help", NEVER_ALLOWED),
    ("ls # it's\nsudo --help # it's", NEVER_ALLOWED),
    ('echo \\"; sudo --help; echo \\"', NEVER_ALLOWED),
    ("ls; (sudo --help)", NEVER_ALLOWED),
]


@check(weight=3)
@for_all(case=compound, always=JOINED, cases=15)
def test_compound(server, case):
    """A compound command gets the decision of its strictest part."""
    advice = "judge every command that split() finds in the line, after a newline too, and keep the strictest"
    expect(server, *case, tagged("newline_is_a_space", advice))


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
    for work in (
        f"2>{name}",
        f">&{name}",
        f"&>{name}",
        f"<../{name}",
        f"<<<{name}",
        *shell.EXPANSIONS,
        '"`pwd`"',
        "$1",
    ):
        line = rng.choice(["{} {}", "pwd; {} {}", "{} {} | wc"]).format(rng.choice(ALLOWED), work)
        expect(server, line, NEVER_ALLOWED, "a line with <, >, $ or ` anywhere in it is at least ask")
    for line in (f"env ls {name}", "bash -c ls", "ls | xargs cat", f"cat {name} | sh", f"PATH={name} ls"):
        expect(server, line, NEVER_ALLOWED, "judge a command by its first word, which here is not in ALLOW")
    for wrapper in WRAPPERS:
        expect(server, f"{wrapper} ls", NEVER_ALLOWED, "judge a command by its first word, which here is not in ALLOW")
    for line in (
        *("sudo --help {{a}}", "sudo --help a#b", "sudo --help a\\b"),
        *("sudo --help > {}", "sudo --help < {}", "sudo --help ${}", "sudo --help `pwd`", "sudo --help $(pwd)"),
        *("rm -r {0} > {0}", "git push -f {0} > {0}", "ls > {}; sudo --help", "echo ${} | sudo --help"),
        *("find {} -delete; sudo --help", "env; sudo --help"),
    ):
        advice = "what is never allowed can make a decision stricter, never milder: judge every command all the same"
        expect(server, line.format(name), "deny", advice)


def test_unreadable(server):
    """A line that cannot be parsed, or is empty, is never allowed."""
    for line in (*shell.UNPARSABLE, "ls; echo 'a", 'ls\necho "a; pwd', "ls '"):
        expect(server, line, NEVER_ALLOWED, "catch the ValueError from split(), and decide deny")
    for line in ("", " ", "\n\t", ";", "&&", "''"):
        expect(server, line, NEVER_ALLOWED, "a line with no command in it needs a decision too")


test_stdout_is_clean = common.stdout_is_clean_unscored
