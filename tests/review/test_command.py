"""The command and the magic: statuses, JSON, what is shown, and what is left behind."""

import json
import re
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcplings.base.errors import UsageError
from mcplings.cli import mcplings as cli
from mcplings.client.tool import ListedTool
from mcplings.course.catalog import PACKAGE
from mcplings.notebook.review import ReviewMagics, review_view
from mcplings.review.listing import listing_findings
from mcplings.review.probes import probes
from mcplings.review.schemas import flaw, mismatch
from mcplings.review.text import as_text
from mcplings.workspace import Workspace
from support import PATIENT, mcplings, wait_for

# A helper that leaves its parent's session and outlives it, as a daemon does.
DAEMON = """
    import subprocess
    sleeper = "import subprocess, sys; print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(999)'], "
    sleeper += "start_new_session=True).pid)"
    with open(__file__ + ".tmp", "w") as pids:
        subprocess.run([sys.executable, "-c", sleeper], stdout=pids, stdin=subprocess.DEVNULL)
        print(os.getpid(), file=pids)
    os.rename(__file__ + ".tmp", __file__ + ".pids")
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to an ancestor")


def survivors(server):
    pids = server.with_suffix(".py.pids").read_text().split()
    assert len(pids) == 2
    return [pid for pid in map(int, pids) if psutil.pid_exists(pid)]


@linux
def test_an_error_exits_1_with_only_json_and_nothing_is_left(write):
    server = write(DAEMON + "    print('Hello'); del TOOL['description']")
    done = mcplings("review", "server.py", "--json", "--timeout", PATIENT)

    assert (done.returncode, done.stderr, survivors(server)) == (1, "", [])
    report = json.loads(done.stdout)
    assert (report["passed"], report["called"], report["left_alone"]) == (False, ["get_lows"], [])
    assert [(found["rule"], found["severity"], found["lesson"]) for found in report["findings"]] == [
        ("stdout-noise", "error", "01_first_server"),
        ("missing-description", "warning", "03_schemas"),
    ]
    assert all(found["message"] and found["evidence"] and found["fix"] for found in report["findings"])


def test_warnings_exit_0_and_a_rule_can_be_ignored(write):
    write("print('Hello'); TOOLS.append({'name': 'forget', 'inputSchema': {'type': 'object'}})")
    done = mcplings("review", "--ignore", "stdout-noise", "--", sys.executable, "-u", "server.py")
    assert done.returncode == 0 and "Left alone, as they may change things: forget." in done.stdout
    assert done.stdout.endswith("No errors and 1 warning (1 ignored) in 10 calls to 1 of 2 tools.\n")


@linux
def test_a_terminated_review_leaves_nothing(write):
    server = write(DAEMON + "    time.sleep(999)")
    with subprocess.Popen([sys.executable, "-m", "mcplings", "review", server, f"--timeout={PATIENT}"]) as running:
        wait_for(server.with_suffix(".py.pids").exists)
        running.terminate()
    assert (running.returncode, survivors(server)) == (143, [])


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["missing.py"], "not a Python file that exists"),
        (["."], "The folder . has no __main__.py. Name the server's Python file. Or put its command after --"),
        (["weather_serch"], "Did you mean 'weather_search'"),
        (["no-such-program --token s3cret"], "'no-such-program' is not a Python file, a command"),
        ([""], "Name a server"),
        (["python 'server.py"], "not closed"),
        (["ftp://127.0.0.1/mcp"], "not an address"),
        (["http://127.0.0.1:port/mcp"], "not an address"),
        (["python", "-m", "server"], "put -- before"),
        (["server.py", "--call", "get_lows=[1]"], "JSON object"),
        (["server.py", "--env", "s3cret"], "NAME=VALUE"),
        (["server.py", "--header", "A: b"], "for a URL"),
        (["server.py", "--header", "A: s3cret\r\nB: c"], "on one line"),
        (["server.py", "--ignore", "stdout-nose"], "Did you mean 'stdout-noise'"),
    ],
)
def test_wrong_use_is_refused_before_anything_starts(write, words, complaint):
    write()
    with pytest.raises(UsageError, match=complaint) as refusal:
        cli(["review", *words], standalone_mode=False)
    assert "s3cret" not in str(refusal.value)


def test_a_servers_text_stays_text(write, look, tmp_path):
    nasty = "<img src=x onload=alert(1)>\x1b[2J\u202e`code`\n::warning::forged"
    review = look(write(f"TOOL['name'] = {nasty!r}; print({nasty!r}); unknown = lambda _: text('Error: ' + {nasty!r})"))
    assert len(review.findings) == 4

    shown = review_view(review, Workspace(tmp_path))
    html, text = shown["text/html"], shown["text/plain"]
    assert "&lt;img src=x" in html and "<img" not in html and "<code>code" not in html
    assert r"\x1b[2J\u202e" in text and not {"\x1b", "\u202e"} & set(html + text)
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_secrets_are_not_shown_however_they_came_or_are_spelled(write, look, monkeypatch):
    server = write("""
        from urllib.parse import quote
        key, own = os.environ["SERVICE_KEY"], open(os.path.dirname(__file__) + "/.env").read()
        import base64
        print(key, quote(key), quote(key).lower(), base64.b64encode(key.encode()), end=' ')
        print(json.dumps(key), own, sys.argv[1:], os.environ["DATABASE_URL"])
        unknown = lambda city: text("Error: " + "x" * 420 + os.environ["GIVEN"] * 9)
    """)
    server.with_name(".env").write_text("SERPER_API_KEY=zebra-1111\n")
    monkeypatch.setenv("SERVICE_KEY", 'zebra "2222"/é')
    monkeypatch.setenv("DATABASE_URL", "postgres://ann:zebra-4444@db/notes")
    env = {"GIVEN": "zebra-3333"}

    review = look(server, "--api-key", "zebra-5555", "--password=zebra-6666", env=env)

    shown = as_text(review) + json.dumps(review.to_json())
    assert "[SERVICE_KEY] [SERVICE_KEY]" in shown and "ann:[password]@db" in shown
    assert "zebra" not in shown and "emVicmE" not in shown and "3333" not in shown


def test_the_magic_shows_a_review_or_one_line(write, monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr("mcplings.notebook.review.display", lambda bundle, raw: shown.append(bundle["text/html"]))
    magics = ReviewMagics(None, Workspace(tmp_path))
    magics.shell = SimpleNamespace(
        user_ns={"path": write("unknown = lambda city: text('Error: where is ' + city, city != 'Rome')")}
    )

    magics.review("""$path --call 'get_lows={"city":"Rome"}'""")
    assert "where is Rome" in shown[0] and 'href="../lessons/05_errors.ipynb"' in shown[0]

    with pytest.raises(UsageError, match=r"^There is no tool 'get_low'. Did you mean 'get_lows'\?$"):
        magics.review("{path} --call get_low")
    with pytest.raises(UsageError, match="no variable called paht"):
        magics.review("$paht")


KEYWORDS = "type properties required items enum const anyOf oneOf $ref $defs $id $schema minimum exclusiveMinimum "
KEYWORDS += "maxLength minLength minItems pattern format examples description default a"
WORDS = ["object", "string", "array", "integer", "a", "#", "#/$defs/a", "#/required/0", "#/type/a", "(", "http://["]
ANYTHING = st.recursive(
    st.sampled_from([*WORDS, None, True, 0, -1, 2.5, 10**400, float("inf")]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner, max_size=4),
    max_leaves=8,
)
SCHEMAS = st.dictionaries(st.sampled_from(KEYWORDS.split()), ANYTHING, max_size=4)


@settings(max_examples=80)
@given(SCHEMAS, ANYTHING)
def test_no_schema_breaks_the_review(part, value):
    schema = {"type": "object", "properties": {"a": part}, "required": ["a"]}
    for written in (schema, part):
        tool = ListedTool({"name": "t", "inputSchema": written, "outputSchema": written})
        assert "missing-description" in [finding.rule for finding in listing_findings([tool], "legacy")]
        json.dumps([probe.arguments for probe in probes(tool, None, read_only=True)], allow_nan=True)
        if not flaw(written):
            mismatch({"a": value}, written)


def test_the_review_does_not_import_the_grader():
    for path in [*PACKAGE.glob("review/*.py"), *PACKAGE.glob("*/review.py")]:
        assert not re.search(r"mcplings\.(checking|runner|grading|verdict)", path.read_text("utf-8")), path
