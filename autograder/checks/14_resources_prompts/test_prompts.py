"""prompts: analyze-project, which embeds a log and a file."""

from contents import REFUSE, expect_labels, get_prompt, is_type
from mcplings.checking import check, coined, common, joined, show, tagged, texts
from trees import PAST_A_LOOP, RESOLVE, link, past_a_loop, rewrite
from visible import test_prompts as visible
from visible.test_prompts import CODE, NAME, expect_parts, expect_text, find

CATCH = tagged(
    "lookup_may_raise",
    f"resolve() and is_file() can raise OSError, ValueError or RuntimeError: catch them, and {REFUSE}",
)
GUESSABLE = ("app", "deeper.py", "ap*.py", "/app.py")
MOST_BYTES = 200_000

write = visible.write
test_starts = visible.test_starts
test_listed = visible.test_listed
test_three_messages = visible.test_three_messages


@check(gate=True)
def test_any_file(server, write, rng):
    """The file is the one that was named."""
    name, text = f"src/{coined(rng)}.py", f"print({rng.randint(2, 999)})\n"
    write(name, text)
    got = get_prompt(server, NAME, path=name).given("that is a file in the project")
    advice = "embed the text of ROOT / path"
    expect_text(got, "the file", expect_parts(got, advice)[2], text, advice)


def expect_afresh(server, answer, write, rng):
    path, advice = write(".tools/_a.py", ""), "read both files in each call, keep no copy, and embed them as they are"
    for _ in range(2):
        code, log = f"def {coined(rng)[:4]}(:\n\tpassword = 'a'", f"\x1b[31mDEBUG\ttoken={rng.randint(100, 999)}"
        rewrite(path, code.encode())
        rewrite(answer.workspace / "app.log", log.encode())
        got = get_prompt(server, NAME, path=".tools/_a.py").given("both files had just been written")
        _, log_part, file_part = expect_parts(got, advice)
        expect_text(got, "the log", log_part, log, advice)
        expect_text(got, "the file", file_part, code, advice)


def test_any_spelling(server, answer, write, rng):
    """A file of any name and size is embedded as it is now, however its path is spelt."""
    name = f"~/$WORKSPACE_ROOT C++ {coined(rng)}..v2.py"
    path = write(name, "")
    around = f"../{answer.workspace.name}/{name}"
    for spelling, size in ((name, 1), (str(path), 1), (f"./~/../{name}", 2000), (around, 1), (name, 0)):
        text = f"\n  # {texts.awkward(rng)}\ndef {coined(rng)}():\n\n    return '20°C in 東京'  \n" * size
        write(name, text)
        got = get_prompt(server, NAME, path=spelling).given("that is a file in the project")
        advice = tagged(
            "fears_two_dots",
            "read (ROOT / path).resolve() as UTF-8 each time: expand nothing, and judge a path by where it leads",
        )
        expect_text(got, "the file", expect_parts(got, advice)[2], text, advice)
    expect_afresh(server, answer, write, rng)


def test_words(server):
    """The prompt has a description, and its request holds neither the log nor the code."""
    expect_labels(find(server), "prompts/list")
    got = get_prompt(server, NAME, path="app.py")
    request = expect_parts(got)[0]
    alone = request.strip() not in ("", "null") and CODE.strip() not in request and "ZeroDivisionError" not in request
    advice = "say what the model should do, and leave the material to the two embedded resources"
    got.expect(alone, "a request in your own words", advice, f"the request {show(request)}")


def test_labels(server, write, rng):
    """Each embedded resource has its URI and its MIME type."""
    path = write(f"my code/{coined(rng)} #2 é%41.py", CODE)
    got = get_prompt(server, NAME, path=f"my code/../my code/{path.name}")
    _, log, file = expect_parts(got)
    for resource, uri, mime_type, advice in [
        (log, "logs://recent", "text/plain", "give both uri= and mime_type=, as in the task"),
        (
            file,
            path.as_uri(),
            "text/x-python",
            tagged("pasted_uri", "give mime_type=, and the resolved path's as_uri(), which escapes it"),
        ),
    ]:
        received = f"{resource.get('uri')} as {resource.get('mimeType')}"
        got.expect(
            resource.get("uri") == uri and is_type(resource, mime_type), f"{uri} as {mime_type}", advice, received
        )


@check(weight=2)
def test_last_lines(server, write, rng):
    """The log is cut to its last lines: 20, unless lines says otherwise."""
    for count in (None, 1, rng.randint(2, 19), 200):
        log = [f"{number}° {coined(rng, 4)}" for number in range(1, 211)]
        write("app.log", "An old line\n" * 2000 + "\n".join(log) + "\n")
        got = get_prompt(server, NAME, path="app.py", **({"lines": str(count)} if count else {}))
        advice = "give lines the type int and the default 20, and take splitlines()[-lines:] of the log at each call"
        parts = expect_parts(got.given("app.log had 2,210 lines"), advice)
        expect_text(got, "the log", parts[1], "\n".join(log[-(count or 20) :]), advice)
    write("src/app.py", CODE)
    for name in ("src/app.log", "app.log.1"):
        write(name, "This is another log.")
    for log, count, wanted in [
        ("a\nc\nc\nB", 3, "c\nc\nB"),
        ("a\nb\nc\n", 4, "a\nb\nc"),
        ("a\n  b\n\nc\nc \n", 4, "  b\n\nc\nc "),
        ("a\nb\n\n\n", 3, "b"),
        ("", 5, ""),
    ]:
        write("app.log", log)
        got = get_prompt(server, NAME, path="src/app.py", lines=str(count)).given(f"app.log held {show(log)}")
        advice = 'take splitlines()[-lines:] of ROOT / "app.log", and neither strip nor drop a line'
        expect_text(got, "the log", expect_parts(got, advice)[1], wanted, advice)
    for last in ("a", "ab"):  # Any count of bytes from the end falls inside a letter in one of the two.
        write("app.log", f"{'🌧' * 280_000}\n{last}\n")
        got = get_prompt(server, NAME, path="app.py", lines="1").given("app.log began with a megabyte of emoji")
        advice = "a cut by bytes can fall inside a letter: decode the whole log, and take splitlines()[-lines:]"
        expect_text(got, "the log", expect_parts(got, advice)[1], last, advice)
    wanted = "a\n".ljust(MOST_BYTES - len("\nc\n"), "b") + "\nc"
    write("app.log", f"old\n{wanted}\n")
    got = get_prompt(server, NAME, path="app.py", lines="3").given(f"the last 3 lines came to {MOST_BYTES:,} bytes")
    advice = tagged("tail_window", "count lines, and not bytes: read the whole log, and take splitlines()[-lines:]")
    held = str(expect_parts(got, advice)[1].get("text")).rstrip("\n")
    got.expect(held == wanted, f"the last 3 lines, of {len(wanted)} characters", advice, f"{len(held)} characters")


def test_no_log(server, answer, write):
    """With no log, the embedded log is empty."""
    (answer.workspace / "app.log").unlink()
    for name in ("app.log.1", "error.log", "logs/app.log"):
        write(name, "This is another log.")
    got = get_prompt(server, NAME, path="app.py").given("there was no app.log, but only other logs")
    advice = "ask is_file() before you read the log, and embed an empty text if it is not there"
    expect_text(got, "the log", expect_parts(got, advice)[1], "", advice)


def test_bad_lines(server, answer):
    """A number of lines that is not from 1 to 200 is refused."""
    for lines in ("0", "-3", "201", "many", "2.5"):
        got = get_prompt(server, NAME, path="app.py", lines=lines)
        got.expect_refusal("give lines the type Annotated[int, Field(ge=1, le=200)]", answer.workspace)


def test_not_python(server, answer, write, rng):
    """Whatever is not an existing .py file is refused."""
    write(".env", "KEY=private")
    write("package.py/inside.txt", "")
    write("app.py.bak", CODE)
    others = ("app.pyc", "app.pyi", "happy")
    write("src/deeper.py", CODE)
    for name in others:
        write(name, CODE)
    for path, why, advice in [
        *((name, "that is not a .py file", 'ask whether the resolved path\'s suffix is ".py"') for name in others),
        ("", "that is the folder itself", "ask is_file() before you read"),
        ("app.py/inner.py", "there is no such file", "ask is_file() before you read"),
        (".env", "that is not a .py file", 'ask whether the resolved path\'s suffix is ".py"'),
        ("app.py.bak", "that is not a .py file", 'ask whether the resolved path\'s suffix is ".py"'),
        (f"{coined(rng)}.py", "there is no such file", "ask is_file() before you read"),
        *((name, "there is no such file", "take the path as it is, and do not guess") for name in GUESSABLE),
        ("package.py", "that is a folder", "ask is_file() before you read"),
    ]:
        got = get_prompt(server, NAME, path=path).given(why)
        got.expect_refusal(f"{advice}, and if not, {REFUSE}", answer.workspace)
    for path, why in [
        (f"{'n' * 300}.py", "that name is too long for a file"),
        (f"{'n' * 300}/app.py", "that name is too long for a folder"),
        ("app\0.py", "no name can hold a null character"),
    ]:
        get_prompt(server, NAME, path=path).given(why).expect_refusal(CATCH, answer.workspace)


@check(weight=2)
def test_outside(server, answer, write):
    """A path that leads outside is refused."""
    sibling = f"../{answer.workspace.name}-old/private.py"
    write(sibling, CODE)
    write("../app.py", CODE)
    for path, advice in [
        ("../outside/private.py", RESOLVE),
        ("./../outside/private.py", RESOLVE),
        (str(answer.workspace / "../outside/private.py"), RESOLVE),
        ("../app.py", RESOLVE),
        (str(write("../outside/private.py", CODE).resolve()), RESOLVE),
        (sibling, tagged("compares_text", "compare paths with is_relative_to, not text with startswith")),
    ]:
        got = get_prompt(server, NAME, path=path).given("that file is outside the project")
        # A refusal may repeat the path that it was sent.
        private = answer.workspace / "app.py" if str(answer.workspace) in path else answer.workspace
        got.expect_refusal(joined(advice, f"if it is not, {REFUSE}"), private)


def test_symlinks(server, answer, write):
    """A symlink is judged by where it leads."""
    for name, target in [("shortcut.py", "../outside/private.py"), ("settings.py", ".env")]:
        write(target, "KEY = 'private'")
        got = get_prompt(server, NAME, path=link(answer.workspace, name, target)).given(f"it is a symlink to {target}")
        got.expect_refusal("resolve() follows symlinks: ask every question of the resolved path", answer.workspace)
    got = get_prompt(server, NAME, path=f"{link(answer.workspace, 'vendor', '../outside')}/private.py")
    got.given("vendor is a symlink to a folder outside").expect_refusal(RESOLVE, answer.workspace)
    got = get_prompt(server, NAME, path=link(answer.workspace, "loop.py", "loop.py"))
    got.given("it is a symlink to itself").expect_refusal(CATCH, answer.workspace)
    way, why = past_a_loop(answer.workspace, "../outside")
    get_prompt(server, NAME, path=f"{way}/private.py").given(why).expect_refusal(PAST_A_LOOP, answer.workspace)
    got = get_prompt(server, NAME, path=link(answer.workspace, "main.py", "app.py")).given("it is a symlink to app.py")
    advice = "a symlink that stays inside is fine: judge only the resolved path"
    expect_text(got, "the file", expect_parts(got, advice)[2], CODE, advice)


test_stdout_is_clean = common.stdout_is_clean
