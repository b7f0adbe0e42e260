"""timeouts: the caller gets an error in time, and the work stops."""

import select
import socket
from contextlib import ExitStack, contextmanager, suppress

import gateways
from gateways import expect_passed
from mcplings.checking import STALL_SECONDS, Failure, check, common, tagged
from visible import test_timeouts as visible
from visible.test_timeouts import stall

# A script that starts a helper, which starts another.
# Each holds a connection to the check, which so sees when it has ended.
HANGING_TESTS = """\
import socket, subprocess, sys
if len(sys.argv) < 3:
    helper = [sys.executable, "-S", __file__, *sys.argv[1:], "helper"]
    subprocess.Popen(helper, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
socket.create_connection(("127.0.0.1", {port}), timeout=120).recv(1)
"""
# The script's helper starts another and exits. Only then does the script connect, so the last is an orphan by then.
ORPHANING_TESTS = """\
import socket, subprocess, sys
helper = [sys.executable, "-S", __file__, *sys.argv[1:], "helper"]
if len(sys.argv) == 1:
    subprocess.run(helper, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
elif len(sys.argv) == 2:
    subprocess.Popen(helper)
    sys.exit()
socket.create_connection(("127.0.0.1", {port}), timeout=120).recv(1)
"""

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


@contextmanager
def hanging_tests(workspace, source):
    """Gives a function that counts the script's processes: those that have started, and those still alive."""
    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as stack:
        script = source.format(port=listener.getsockname()[1])
        (workspace / "tests.py").write_text(script, encoding="utf-8")
        listener.setblocking(False)
        lines = []

        def count():
            with suppress(BlockingIOError, ConnectionError):
                lines.append(stack.enter_context(listener.accept()[0]))
            return len(lines), len(lines) - len(select.select(lines, [], [], 0)[0] if lines else [])

        yield count


def expect_default_limit(answer, backend):
    """Gives the server, whose UPSTREAM_TIMEOUT is short."""
    server = answer.serve(env=gateways.settings(answer, backend) | common.SHORT_TIMEOUT)
    call, _ = stall(server, backend, "get_weather", {"city": "Oslo"}, "UPSTREAM_TIMEOUT was 0.2")
    call.expect_error("take the limit from TOOL_TIMEOUTS.get(name, TIMEOUT)")
    return server


@check(gate=True, weight=0)
def test_slow_call_in_time(answer, server, backend, rng):
    """A call that is slow, but within its limit, still works."""
    with backend.holding(seconds=0.5):
        advice = "a tool that is not in TOOL_TIMEOUTS has TIMEOUT seconds, here 60"
        expect_passed(server, backend, "web_search", {"query": gateways.word(rng)}, advice)
    printed = gateways.word(rng)
    (answer.workspace / "tests.py").write_text(f"print({printed!r})\nraise SystemExit(3)", encoding="utf-8")
    call = gateways.send(server, "run_tests", {})
    advice = "leave run_tests as it is for a script that ends by itself"
    result = call.expect_object("exit_code", "output", next_step=advice)
    call.expect(result["exit_code"] == 3 and printed in str(result["output"]), f"exit_code 3, and {printed}", advice)


test_deadline = visible.test_deadline


@check(weight=2, needs="test_deadline")
def test_default_limit(answer, backend):
    """Any other tool has UPSTREAM_TIMEOUT, the gateway's own included."""
    server = expect_default_limit(answer, backend)
    (answer.workspace / "tests.py").write_text(f"import time\ntime.sleep({STALL_SECONDS})", encoding="utf-8")
    call = gateways.send(server, "run_tests", {}).given("UPSTREAM_TIMEOUT was 0.2, and it took ten times as long")
    call.expect_error("a deadline can interrupt only an await: keep run_tests async, and do not block in it")


def left_after_cancelling(answer, server, source, processes):
    """How many of the script's processes outlive a cancelled run_tests."""
    with hanging_tests(answer.workspace, source) as count:
        pending = server.begin("run_tests", {})
        if not server.wait_until(lambda: count()[0] == processes or pending.done, idle_seconds=10) or pending.done:
            raise pending.result().failure("a script that is still running", "give run_tests TIMEOUT seconds")
        pending.cancel()
        server.wait_until(lambda: not count()[1], idle_seconds=1)
        return count()[1]


@check(weight=2)
def test_processes_end(answer, server):
    """When run_tests is cancelled, the script ends, and so does every process below it."""
    if left := left_after_cancelling(answer, server, HANGING_TESTS, 3):
        raise Failure(
            sent="run_tests(), whose script started a helper, which started another; then the call was cancelled",
            received=tagged("kills_only_the_script", f"{left} of the 3 processes still running"),
            expected="no process left",
            next_step="start the script with **job.options, and on CancelledError call job.kill(script.pid)",
        )


@check(needs="test_processes_end")
def test_orphans_end(answer, server):
    """So does a helper whose parent has already exited."""
    if left := left_after_cancelling(answer, server, ORPHANING_TESTS, 2):
        raise Failure(
            sent="run_tests(), whose script's helper started another and exited; then the call was cancelled",
            received=f"{left} of the 2 remaining processes still running",
            expected="no process left",
            next_step=tagged("orphan", "children() cannot find an orphan: use job.options, and call job.kill"),
        )


test_stdout_is_clean = common.stdout_is_clean_unscored
