"""timeouts: the caller gets an error in time, and the work stops."""

import json
import select
import socket
import time
from contextlib import ExitStack, contextmanager, suppress

import clocked
import gateways
from gateways import QUICK_TOOL, saw
from mcplings.checking import STALL_SECONDS, Failure, Result, check, common, tagged
from visible import test_timeouts as visible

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
# The script heeds SIGTERM, and its helpers do not.
ORPHANING_TESTS = """\
import signal, socket, subprocess, sys
if len(sys.argv) > 1:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
helper = [sys.executable, "-S", __file__, *sys.argv[1:], "helper"]
if len(sys.argv) == 1:
    subprocess.run(helper, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
elif len(sys.argv) == 2:
    subprocess.Popen(helper)
    sys.exit()
socket.create_connection(("127.0.0.1", {port}), timeout=120).recv(1)
"""
# The script itself exits, and its helper keeps the output open. The helper connects when its stdin shows that.
DEPARTING_TESTS = """\
import os, socket, subprocess, sys
if len(sys.argv) == 1:
    helper = subprocess.Popen([sys.executable, "-S", __file__, "helper"], stdin=subprocess.PIPE)
    os._exit(0)
sys.stdin.read()
socket.create_connection(("127.0.0.1", {port}), timeout=120).recv(1)
"""
ONE_PROCESS = 'import socket\nsocket.create_connection(("127.0.0.1", {port}), timeout=120).recv(1)'
STUBBORN = "import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
DOTS = 400_000
"""More than a pipe holds, so the script goes on only once run_tests is reading."""
MUCH_OUTPUT = f'import sys\nif len(sys.argv) == 1:\n    print("." * {DOTS}, flush=True)\n'
GRACE_SECONDS = 6
"""An answer may ask a process to end, and wait some seconds before it kills it."""
KILL = "start the script with **job.options, and on CancelledError call job.kill(script.pid)"

AT_ONCE = 12
NEAR_NAMES = ("get", "weather", "Get_Weather", "get_weather_2", "tests")
"""A limit for one of these is no limit for get_weather or run_tests."""
WEATHER_SECONDS = 130.99

backend, clock = visible.backend, clocked.clock
server = clocked.server_with(TOOL_TIMEOUTS=json.dumps({QUICK_TOOL: 0.2, "get_weather": WEATHER_SECONDS}))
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
    """Gives the server, whose UPSTREAM_TIMEOUT is short. One tool has a longer limit, and is slow meanwhile."""
    limits = {"TOOL_TIMEOUTS": json.dumps(dict.fromkeys(["web_search", *NEAR_NAMES], 60))}
    server = answer.serve(env=gateways.settings(answer, backend) | common.SHORT_TIMEOUT | limits)
    backend.calls.clear()
    with backend.holding(seconds=STALL_SECONDS):
        slow = server.begin("web_search", {"query": "mcp"})
        server.wait_until(lambda: backend.calls or slow.done)
        call = gateways.send(server, "get_weather", {"city": "Oslo"})
    call.given("UPSTREAM_TIMEOUT was 0.2, and the backend took ten times as long")
    call.expect_error("take the limit from TOOL_TIMEOUTS.get(name, TIMEOUT), by the exact name")
    call.expect_waited()
    tries = [one for one in backend.calls if one.name == "get_weather"]
    call.expect(len(tries) < 2, "one call at the backend", "give up when the time is over", saw(tries))
    call = slow.result().given("TOOL_TIMEOUTS gave it 60 seconds, and meanwhile another call passed its 0.2")
    call.expect_success("each call has a deadline of its own, which may be longer than TIMEOUT")
    return server


@check(gate=True, weight=0)
def test_quick_script(answer, server, rng):
    """run_tests gives the exit code and the output of a script that ends by itself."""
    printed = gateways.word(rng)
    (answer.workspace / "tests.py").write_text(f"print({printed!r})\nraise SystemExit(3)", encoding="utf-8")
    call = gateways.send(server, "run_tests", {})
    advice = "leave run_tests as it is for a script that ends by itself"
    result = call.expect_object("exit_code", "output", next_step=advice)
    call.expect(result["exit_code"] == 3 and printed in str(result["output"]), f"exit_code 3, and {printed}", advice)


test_deadline = visible.test_deadline


def expect_last_second(server, backend, clock):
    """A call that ends in the last second of its limit works, unless a busy machine really has used that second up."""
    before, start, skipped = len(backend.calls), time.monotonic(), int(WEATHER_SECONDS)
    with backend.holding():
        pending = server.begin("get_weather", {"city": "Oslo"})
        server.wait_until(lambda: backend.calls[before:] or pending.done)
        clock.advance(skipped)
        server.tools()  # This wakes its loop.
    call = pending.result().given(f"TOOL_TIMEOUTS gave it {WEATHER_SECONDS} seconds, and it took just over {skipped}")
    if skipped + time.monotonic() - start < WEATHER_SECONDS - 0.05:
        call.expect_success(tagged("shortens_the_limit", "use the limit just as it is given, with its fraction"))


@check(needs="test_deadline")
def test_slow_call_in_time(answer, server, backend, clock, rng):
    """A call that is slow, but within its limit, still works."""

    def arrived():
        return sum(one.name == "web_search" for one in backend.calls)

    with backend.holding(), hanging_tests(answer.workspace, MUCH_OUTPUT + ONE_PROCESS) as count:
        script = started(server, count, 1)
        quick = server.begin(QUICK_TOOL, {})
        slow = [server.begin("web_search", {"query": gateways.word(rng)}) for _ in range(AT_ONCE)]
        server.wait_until(lambda: arrived() >= AT_ONCE or any(each.done for each in slow))
        if (at_once := arrived()) >= AT_ONCE:
            clock.advance(130)
            server.tools()  # This wakes its loop.
    quick.result()
    whole_limit = "a tool that is not in TOOL_TIMEOUTS has all of TIMEOUT, here 3600 seconds"
    for each in slow:
        call = each.result().given(f"it was one of {AT_ONCE} slow calls at once, after a call of {QUICK_TOOL}")
        call.expect_success(whole_limit)
    advice = tagged("queues_calls", "send each call on at once: one that waits in a queue loses its time there")
    call.expect(
        at_once >= AT_ONCE, f"{AT_ONCE} calls at the backend", advice, f"{at_once} there, while the rest waited"
    )
    call = script.result().given(f"its script printed {DOTS} dots, and took over two minutes")
    result = call.expect_object("exit_code", "output", next_step=whole_limit)
    is_whole = result["exit_code"] == 0 and str(result["output"]).count(".") >= DOTS
    call.expect(is_whole, "exit_code 0, and all the output", "leave run_tests as it is for a script that ends in time")
    expect_last_second(server, backend, clock)
    complaint = gateways.word(rng)
    with backend.replying("web_search", lambda _: Result.error(complaint)):
        call = gateways.send(server, "web_search", {"query": "mcp"}).given("the backend gave a tool error at once")
    call.expect(call.is_error and complaint in call.text, "the backend's own error", "return what call_next returns")


@check(weight=2, needs="test_deadline", background=True)
def test_default_limit(answer, backend):
    """Any other tool has UPSTREAM_TIMEOUT, the gateway's own included."""
    server = expect_default_limit(answer, backend)
    (answer.workspace / "tests.py").write_text(f"import time\ntime.sleep({STALL_SECONDS})", encoding="utf-8")
    call = gateways.send(server, "run_tests", {}).given("UPSTREAM_TIMEOUT was 0.2, and it took ten times as long")
    call.expect_error("a deadline can interrupt only an await: keep run_tests async, and do not block in it")


def started(server, count, processes):
    pending = server.begin("run_tests", {})
    if not server.wait_until(lambda: count()[0] == processes or pending.done, idle_seconds=10) or pending.done:
        raise pending.result().failure("a script that is still running", "give run_tests TIMEOUT seconds")
    return pending


def expect_ended(server, count, sent, next_step, tag="kills_only_the_script", idle_seconds=1):
    if not server.wait_until(lambda: not count()[1], idle_seconds):
        received = tagged(tag, f"{count()[1]} of the {count()[0]} processes still running")
        raise Failure(sent=sent, received=received, expected="no process left", next_step=next_step)


@check(weight=2)
def test_processes_end(answer, server):
    """When run_tests is cancelled, the script ends with every process below it, and no other does."""
    sent = "run_tests(), whose script started a helper, which started another; then the call was cancelled"
    with hanging_tests(answer.workspace, HANGING_TESTS) as count:
        first = started(server, count, 3)
        with hanging_tests(answer.workspace, ONE_PROCESS) as other_count:
            second = server.begin("run_tests", {})
            overlaps = server.wait_until(lambda: other_count()[0] or second.done)
            first.cancel()
            expect_ended(server, count, f"{sent}, while a second was running", f"{KILL}; each call needs its own Job")
            server.tools()
            if overlaps and not other_count()[1]:
                raise Failure(
                    sent="two calls of run_tests(), of which the first was cancelled",
                    received=tagged("one_job_for_all", "the second one's script ended too"),
                    expected="a second call that is not disturbed",
                    next_step="make a new Job in each call, and kill only what has its mark",
                )
        second.result()


@check(needs="test_processes_end")
def test_orphans_end(answer, server):
    """So does a helper whose parent has already exited, and a process that ignores SIGTERM."""
    with hanging_tests(answer.workspace, ORPHANING_TESTS) as count:
        started(server, count, 2).cancel()
        sent = "run_tests(), whose script's helper started another and exited; then the call was cancelled"
        advice = "children() cannot find an orphan, and terminate() can be ignored: use job.options, and call job.kill"
        expect_ended(server, count, sent, advice, "orphan", GRACE_SECONDS)
    with hanging_tests(answer.workspace, STUBBORN + ONE_PROCESS) as count:
        started(server, count, 1).cancel()
        sent = "run_tests(), whose script ignores SIGTERM; then the call was cancelled"
        expect_ended(server, count, sent, "terminate() can be ignored: call job.kill", idle_seconds=GRACE_SECONDS)
    with hanging_tests(answer.workspace, STUBBORN + DEPARTING_TESTS) as count:
        pending = server.begin("run_tests", {})
        server.wait_until(lambda: count()[0] or pending.done, idle_seconds=10)
        if not server.wait_until(lambda: pending.done, idle_seconds=0.1):  # An answer may stop at the script's exit.
            pending.cancel()
            sent = "run_tests(), whose script started a helper and exited; then the call was cancelled"
            if not server.wait_until(lambda: not count()[1] or has_result(pending), GRACE_SECONDS):
                expect_ended(server, count, sent, "call job.kill even if the script itself has ended", "orphan", 0.1)


def has_result(pending):
    """Whether the call had run to its end before it could be cancelled."""
    return pending.done and not (call := pending.result()).is_error and "result" in call.reply


@check(needs=("test_default_limit", "test_processes_end"), background=True)
def test_deadline_ends_processes(answer, backend):
    """The deadline of run_tests ends its processes too."""
    limits = {"TOOL_TIMEOUTS": json.dumps({"run_tests": 0.3, "get_weather": 0})}
    server = answer.serve(env=gateways.settings(answer, backend) | limits)
    source = HANGING_TESTS.replace("timeout=120", f"timeout=120 if sys.argv[1:] else {STALL_SECONDS}")
    with hanging_tests(answer.workspace, MUCH_OUTPUT + source) as count:
        advice = "look run_tests up in TOOL_TIMEOUTS like any other tool"
        with common.advising(advice):
            call = gateways.send(server, "run_tests", {}).given(
                "TOOL_TIMEOUTS gave it 0.3 seconds, and it took far longer"
            )
        call.expect_error(advice)
        call.expect_waited(0.3)
        for _ in range(3):  # Each look accepts one process.
            count()
        expect_ended(server, count, call.sent, KILL, idle_seconds=GRACE_SECONDS)
    with backend.holding(seconds=STALL_SECONDS):
        call = gateways.send(server, "get_weather", {"city": "Oslo"}).given("TOOL_TIMEOUTS gave it 0 seconds")
    call.expect_error("0 is a limit like any other: write TOOL_TIMEOUTS.get(name, TIMEOUT), with no `or`")


test_stdout_is_clean = common.stdout_is_clean_unscored
