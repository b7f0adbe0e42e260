"""What counts as a failure, and that no limit hides one."""

import ast
import json
import textwrap

import pytest
from mcplings import checking
from mcplings.base.errors import GraderFault
from mcplings.course.catalog import KIT
from mcplings.grading.grader import Grader

CHATTER = """\
import sys
for _ in range(1500):
    print("a", file=sys.stderr)
    print("b", file=sys.stderr)
"""


@pytest.fixture
def run(grader, tmp_path):
    def run(checks, source="", grader=grader):
        path = tmp_path / "lesson/test_it.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text("import pytest\nfrom mcplings.checking import *\n" + textwrap.dedent(checks))
        return grader.run([path], textwrap.dedent(source), seed=1)

    return run


def test_chatter_does_not_hide_an_error_that_was_an_accident(grader, course):
    exercise = course.exercise("delete_file")
    broken = exercise.solution.replace("from fastmcp.exceptions import ToolError", "")
    quiet, chatty = (grader.grade(exercise, top + broken, seed=1) for top in ("", CHATTER))
    assert quiet.score == chatty.score < exercise.points / 2
    assert "undefined_name" in chatty.failures[0].tags


def test_chatter_does_not_hide_a_call_to_a_real_host(grader, course):
    exercise = course.exercise("calculate_sum")
    # The runner stops this at the name's lookup, so nothing is sent.
    body = "import socket, contextlib\n    with contextlib.suppress(OSError): socket.gethostbyname('wttr.in')\n    "
    source = CHATTER + exercise.solution.replace("return a + b", body + "return a + b")
    assert grader.grade(exercise, source).failures[0].kind == "network"


@pytest.mark.parametrize(("pages", "status"), [(80, "passed"), (10**9, "failed")])
def test_a_list_is_read_to_its_end_or_fails(run, pages, status):
    source = f"""
        import json, sys
        for line in sys.stdin:
            asked = json.loads(line)
            page = int(asked["params"].get("cursor", 1))
            result = {{"tools": [{{"name": str(page)}}], "nextCursor": str(page + 1) if page < {pages} else None}}
            print(json.dumps({{"jsonrpc": "2.0", "id": asked["id"], "result": result}}), flush=True)
        """
    (result,) = run("def test_it(server): server.tool('80')", source)
    assert (result.status, result.kind) == (status, "flood" if status == "failed" else "")


@pytest.mark.parametrize(("size", "kind"), [(2_000_000, "assertion"), (17_000_000, "flood")])
def test_a_long_response_is_read_to_its_end_or_fails(run, size, kind):
    source = f"""
        import os
        from http.server import BaseHTTPRequestHandler, HTTPServer
        class Page(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(b" " * {size} + b"secret")
        HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Page).serve_forever()
        """
    (result,) = run("def test_it(answer): assert 'secret' not in listen(answer, {}).send('GET', '/').text", source)
    assert result.kind == kind


def test_a_request_too_large_for_a_stand_in_is_still_seen(run):
    source = """
        import http.client, os, urllib.parse
        connection = http.client.HTTPConnection(urllib.parse.urlsplit(os.environ["WTTR_URL"]).netloc)
        connection.request("POST", "/Oslo", headers={"Content-Length": "999999999"})
        print(connection.getresponse().status)
        """
    check = "def test_it(answer, wttr): assert (answer.run('').stdout, len(wttr.requests)) == ('413', 1)"
    assert run(check, source)[0].status == "passed"


def test_a_long_object_is_found_after_a_learners_prints(run):
    printed = json.dumps({"steps": [{"n": n} for n in range(300)]}, indent=2)
    check = "def test_it(agent): assert len(agent.ask().expect_object('steps')['steps']) == 300"
    assert run(check, f"print('[debug] {{')\nprint({printed!r})")[0].status == "passed"


def test_a_checks_own_assert_is_a_failure_even_where_python_would_drop_it(run, monkeypatch):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    checks = """
        def test_bare():
            '''It adds.'''
            assert 1 == 2
        def test_worded(): assert 1 == 2, "the sum 5"
        def test_fail(): pytest.fail("the sum 6")
        """
    with Grader() as optimised:
        results = run(checks, grader=optimised)
    assert {(result.status, result.kind) for result in results} == {("failed", "assertion")}
    assert [result.parts for result in results] == [
        {"Expected": text} for text in ("It adds", "the sum 5", "the sum 6")
    ]


def test_an_assert_inside_mcplings_is_our_fault(run):
    with pytest.raises(GraderFault, match="test_it raised AssertionError"):
        run("def test_it(): exec('assert False', {'__name__': 'mcplings.checking.server'})")


def test_a_skip_is_told_from_a_wait_whatever_it_says(run):
    checks = """
        def test_skips(): pytest.skip("waits for: a symlink")
        @check(needs="test_skips")
        def test_fails(): assert False
        @check(needs="test_fails")
        def test_waits(): pass
        """
    assert [(each.kind, each.weight) for each in run(checks)] == [("unavailable", 0), ("assertion", 1), ("blocked", 1)]


def test_skipping_all_that_carries_points_earns_none(run):
    with pytest.raises(GraderFault, match="no check that carries points can run here: no symlinks"):
        run("@check(weight=0)\ndef test_starts(): pass\ndef test_it(): pytest.skip('no symlinks')")


def test_a_failure_carries_the_tags_of_its_messages(run):
    checks = """
        def test_it(answer):
            done = answer.run(tagged("a", "nothing")).given(tagged("b", "it rained"))
            done.expect(False, tagged("c", "sun"), joined("wait", tagged("d", "then look")))
        """
    (result,) = run(checks)
    assert (result.kind, result.tags, result.parts["Next"]) == ("mismatch", ["a", "b", "c", "d"], "wait; then look")


def test_checks_import_only_the_public_names():
    for path in (KIT / "autograder/checks").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "mcplings":
                assert node.module == "mcplings.checking", path
                assert {alias.name for alias in node.names} <= set(checking.__all__), path
            elif isinstance(node, ast.Import):
                assert not any(alias.name.startswith("mcplings") for alias in node.names), path
