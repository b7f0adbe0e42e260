"""two_eras: the checks that students get."""

from clients import Plan, Run, weather_in
from mcplings.checking import MODERN, as_object, check, show, tagged


def run_against(answer, plan, circumstance, city="Oslo", probe_timeout="60"):
    call = weather_in(city)
    run = Run(answer, plan, call, circumstance, {"PROBE_TIMEOUT": probe_timeout})
    run.call = call
    return run


def expect_probe(run):
    if not run.lines:
        run.expect(False, "server/discover", 'begin with server.request("server/discover", …)', "nothing was sent")
    run.expect_json_rpc()
    run.expect_wire(
        run.methods[0] == "server/discover",
        tagged("never_probes", "server/discover first"),
        "try the newer protocol version before the older",
    )
    run.expect_modern(run.messages[0])


def expect_outcome(run, version, next_step):
    outcome = as_object(run.printed)
    received = f"the version {show(outcome.get('version'))}"
    run.expect(outcome.get("version") == version, f"the version {show(version)}", next_step, received)
    if version is None:
        run.expect_wire("tools/call" not in run.methods, "no call", next_step)
    else:
        run.expect_calls([run.call], 'send "tools/call", with the call\'s name and arguments as params')
        run.expect(run.answers(run.call, outcome.get("reply")), "the whole reply", "return what server.request gives")


def expect_modern_call(run):
    expect_probe(run)
    run.expect_wire("initialize" not in run.methods, "no handshake", f"{MODERN} has none: go straight to the call")
    expect_outcome(run, MODERN, 'return MODERN if it is in the result\'s "supportedVersions"')
    run.expect_modern(run.heard("tools/call")[0])


@check(gate=True, weight=0, visible=True)
def test_runs(answer):
    """The program runs and prints its outcome."""
    run = run_against(answer, Plan(), "the server was a modern one")
    run.expect("version" in as_object(run.printed), 'an object with a "version"', "leave the last block as it was")


@check(gate=True, weight=0, visible=True)
def test_modern_server(answer):
    """A modern server is probed, and called with no handshake."""
    expect_modern_call(run_against(answer, Plan(), f"the server spoke {MODERN}"))
