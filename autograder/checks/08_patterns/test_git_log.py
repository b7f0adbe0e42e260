"""git_log: a wrapper round a real git, in a repository that the checks make."""

from mcplings.checking import (
    check,
    common,
    tagged,
    texts,
)
from visible import test_git_log as visible
from visible.test_git_log import START, expect_commits

MOST = 50
STATUS = tagged(
    "failure_is_an_empty_list", "if the returncode is not 0, raise ToolError: git has failed, whatever it printed"
)

repository = visible.repository
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def expect_no_trace(call, answer, marker, next_step):
    made = any(answer.folder.rglob(f"{marker}*"))
    call.expect(
        not made,
        "an error, and no new file",
        next_step,
        tagged("trailing_dashes_only", f"the call made the file {marker}"),
    )
    call.expect_error(next_step)


test_example = visible.test_example


@check(gate=True, weight=1)
def test_branch(server, repository, rng):
    """It lists the commits of a branch."""
    wanted = repository.invent(rng, "wind")
    expect_commits(server.call("git_log", revision="wind"), wanted, "pass the revision to git log")


@check(weight=2, background=True)
def test_revision(server, repository, rng):
    """It lists the commits of the revision asked: a branch, a hash or HEAD~2."""
    branch, tag = f"Fix/part-{rng.randint(100, 999)}--é+@#=,1", f"v{rng.randint(1, 9)}.0"
    main, other = repository.invent(rng), repository.invent(rng, branch, start=START + 1)
    robot = ("-c", "user.name=Robot", "-c", "user.email=r@example.org")
    repository.git(*robot, "tag", "-fam", "A release", tag, "main~")
    merge = repository.git(*robot, "commit-tree", "-p", "main", "-p", branch, "-m", "Merge", "main^{tree}").strip()
    by_date = [commit for pair in zip(other, main, strict=True) for commit in pair]
    call = server.call("git_log", revision=merge).given("that commit merged two branches")
    advice = "leave git's choice and order as they are: the commits of both sides of a merge belong to it"
    expect_commits(call, [{"hash": merge, "author": "Robot", "subject": "Merge"}, *by_date], advice)
    for revision, wanted in {
        f"{merge}^2": other,
        branch: other,
        other[1]["hash"]: other[1:],
        other[2]["hash"][:12]: other[2:],
        "HEAD~2": main[2:],
        "@": main,
        f"main^{{/{main[3]['subject'].split()[-1]}}}": main[3:],
        f":/{other[1]['subject'].split()[-1]}": other[1:],
    }.items():
        call = server.call("git_log", revision=revision)
        expect_commits(call, wanted, "pass the revision to git as it is, as one item of the list, before any --")
    repository.git("update-ref", f"refs/heads/{tag}", main[1]["hash"])
    call = server.call("git_log", revision=tag).given("a tag and a branch of that name were at the same commit")
    expect_commits(
        call, main[1:], "pass a tag to git as it is, and go by the returncode: stderr may hold a mere warning"
    )


def test_limit(server, repository, rng):
    """It lists 10 commits, or as many as `limit` says, from 1 to 50."""
    wanted = repository.invent(rng, count=MOST + 2)
    expect_commits(server.call("git_log"), wanted[:10], "give limit the default 10, and pass it as --max-count")
    for limit in (1, MOST):
        expect_commits(server.call("git_log", limit=limit), wanted[:limit], "allow 1 and 50, and pass --max-count")
    limit = rng.randint(11, 40)
    call = server.call("git_log", revision="HEAD~3", limit=limit)
    expect_commits(call, wanted[3 : 3 + limit], "pass --max-count with any revision")
    for limit in (0, -1, MOST + 1):
        server.call("git_log", limit=limit).expect_error("refuse a limit outside 1 to 50, with Field(ge=1, le=50)")


def test_odd_subjects(server, repository, rng):
    """Authors and subjects arrive whole, whatever characters they hold."""
    pieces = (*texts.ONE_LINE, *texts.RARE, "  ", "\t", "||", "|||", "::", " - ", "\x01", "\x1d", "---")
    in_names = [piece for piece in pieces if not set(piece) & set("<>")]
    entries = [
        ("Météo | Zürich", 'Use a | b, "c"; d:\te \\ %s'),
        (texts.with_each(in_names)(rng), f'"{texts.with_each(pieces)(rng)}"'),
        ("東京, Team", ""),
        ("東京, Team", ""),
        ("Team", "  Indented, and " + "long " * 4000 + "at that"),
    ]
    advice = tagged(
        "split_at_bars",
        'separate the fields with %x00, which no subject can hold; pass encoding="utf-8", and split lines at "\\n"',
    )
    (repository.folder / ".mailmap").write_text("Another Name <author@example.org>\n", encoding="utf-8")  # For %aN.
    wanted = repository.write("main", entries)
    expect_commits(server.call("git_log"), wanted, advice)
    call = server.call("git_log", revision="main^{/Use a}")
    expect_commits(call, wanted, "a revision may hold a space: pass it as it is, as one item of the list")
    (commit,) = repository.write("main", [("Team", "A subject that runs\nover two lines")])
    call = server.call("git_log").given("the message's first paragraph had two lines")
    advice = tagged("first_line_only", "ask git for %s, which joins the lines of the first paragraph")
    expect_commits(call, [commit | {"subject": "A subject that runs over two lines"}], advice)


def test_unknown_revision(server, repository, rng):
    """An unknown revision is a tool error, even if a file has that name."""
    repository.invent(rng)
    for revision in (f"nowhere-{rng.randint(100, 999)}", "master", "mai", "HEAD~99", rng.randbytes(20).hex()):
        server.call("git_log", revision=revision).expect_error(STATUS)
    (repository.folder / "notes.txt").touch()
    call = server.call("git_log", revision="notes.txt").given("that is a file's name, and no revision's")
    call.expect_error(
        tagged(
            "file_passes_for_a_revision", 'end the command with "--", which tells git that all before it are revisions'
        )
    )
    wanted = repository.invent(rng, "notes")
    (repository.folder / "notes").touch()
    call = server.call("git_log", revision="notes").given("that is a branch's name, and a file's too")
    expect_commits(call, wanted, 'let git decide what a revision is, and end the command with "--"')


@check(weight=2, needs="test_unknown_revision")
def test_no_shell(answer, server, repository, rng):
    """Shell syntax in a revision is not run."""
    repository.invent(rng)
    marker = f"marker{rng.getrandbits(32):x}"
    for trick in ("HEAD & echo hi > {} #", "HEAD$(echo hi > {})", "HEAD'; echo hi > {}; echo '"):
        call = server.call("git_log", revision=trick.format(marker))
        expect_no_trace(
            call,
            answer,
            marker,
            tagged("through_a_shell", "give subprocess.run a list of arguments, and no shell=True"),
        )


@check(weight=2, needs="test_unknown_revision", background=True)
def test_no_options(answer, server, repository, rng):
    """A revision is never taken as an option. One that is empty, or begins with a dash, is refused."""
    repository.invent(rng)
    marker = f"marker{rng.getrandbits(32):x}"
    advice = 'refuse a leading "-", and put "--end-of-options" before the revision; a "--" after it is too late'
    for revision in (f"--output={marker}", "--all", "-1", "-p"):
        expect_no_trace(server.call("git_log", revision=revision), answer, marker, advice)
    call = server.call("git_log", revision=f"HEAD --output={marker}")
    expect_no_trace(
        call,
        answer,
        marker,
        tagged("splits_the_revision", "keep the revision as one item of the list: do not split a command's text"),
    )
    server.call("git_log", revision="").expect_error("pass the revision to git as it is: an empty one is not HEAD")


test_stdout_is_clean = common.stdout_is_clean
