"""two_eras: a client that finds out which protocol version a server speaks, and speaks it."""

from clients import Plan, Run
from mcplings.checking import LEGACY, META, MODERN, as_object, check, coined, for_all, tagged
from visible import test_two_eras as visible
from visible.test_two_eras import expect_modern_call, expect_outcome, expect_probe, run_against

INITIALIZED = "notifications/initialized"
FALL_BACK = tagged(
    "knows_one_code", "shake hands after any error but -32022, whatever its words: old servers differ in their codes"
)


def expect_handshake(run, next_step):
    expect_probe(run)
    if "initialize" not in run.methods:
        run.expect(False, "initialize, after the probe", next_step, f"the server heard {', '.join(run.methods)}")
    hello = as_object(run.heard("initialize")[0].get("params"))
    info = as_object(hello.get("clientInfo"))
    run.expect_wire(
        hello.get("protocolVersion") == LEGACY
        and isinstance(hello.get("capabilities"), dict)
        and all(isinstance(info.get(key), str) for key in ("name", "version")),
        tagged(
            "no_client_info",
            f'params with "protocolVersion": "{LEGACY}", "capabilities", and a "clientInfo" with a name and a version',
        ),
        "offer the newest legacy version, and give all three keys",
        hello,
    )


def expect_legacy_call(run, next_step):
    expect_handshake(run, next_step)
    expect_outcome(run, run.plan.handshake, 'return the "protocolVersion" that the server answered with')


def expect_no_meta(run):
    for request in run.heard("initialize") + run.heard("tools/call"):
        meta = as_object(as_object(request.get("params")).get("_meta"))
        advice = "add META only when the version is MODERN"
        run.expect_wire(f"{META}protocolVersion" not in meta, "no version in _meta", advice, request)


def expect_refusal(run, next_step):
    expect_probe(run)
    run.expect_wire("initialize" not in run.methods, "no handshake, since the server is a modern one", next_step)
    expect_outcome(run, None, next_step)


def call_no_tool(answer, plan, rng, circumstance, **arguments):
    call = {"name": coined(rng), "arguments": arguments}
    run = Run(answer, plan, call, f"{circumstance}, and had no such tool", {"PROBE_TIMEOUT": "60"})
    run.call = call
    return run


def expect_one_probe(run):
    advice = "probe once: an error or silence already says that it is time for the handshake"
    run.expect_wire(len(run.heard("server/discover")) == 1, "one server/discover", advice)


test_runs = visible.test_runs
test_modern_server = visible.test_modern_server


@check(gate=True, weight=2)
def test_either_era(answer, rng):
    """A call gets through to a server of either protocol version."""
    expect_modern_call(run_against(answer, Plan(coined(rng)), f"the server spoke {MODERN}", coined(rng)))
    run = run_against(answer, Plan(coined(rng), probe_error=-32601), "the probe got error -32601", coined(rng))
    expect_legacy_call(run, "when the probe gets an error, send initialize")


def test_many_versions(answer, rng):
    """MODERN is spoken wherever it stands among the server's versions, and an error comes back whole."""
    plan = Plan(coined(rng), "odd replies", versions=("2031-01-15", MODERN, LEGACY))
    circumstance = f"the server spoke {', '.join(plan.versions)}"
    expect_modern_call(call_no_tool(answer, plan, rng, circumstance, until=None, days=0, note="", _meta={"a": []}))


@check(weight=2, background=True)
def test_initialized(answer, rng):
    """The handshake ends with the notification notifications/initialized."""
    run = run_against(answer, Plan(coined(rng), "slow handshake", probe_error=-32601), "the server was a legacy one")
    steps = [method for method in run.methods if method != "tools/list"]
    advice = f'after the reply to initialize, server.notify("{INITIALIZED}"); many servers ignore a wrong name silently'
    wanted = ["server/discover", "initialize", INITIALIZED, "tools/call"]
    run.expect_wire(steps == wanted, ", ".join(wanted), advice)
    advice = "send initialize with server.request, which waits: its reply says which version to speak"
    run.expect_wire(
        "interrupted" not in run.events,
        tagged("does_not_wait_for_the_handshake", "nothing more until initialize has its reply"),
        advice,
    )
    note = run.heard(INITIALIZED)[0]
    run.expect_wire(
        "id" not in note,
        tagged("notification_with_an_id", "a notification, which has no id"),
        "use server.notify, not server.request",
        note,
    )


def test_no_meta_after_handshake(answer, rng):
    """A legacy call does not claim to be a modern one."""
    run = call_no_tool(answer, Plan(coined(rng), "odd replies", probe_error=-32601), rng, "the server was a legacy one")
    expect_no_meta(run)
    expect_legacy_call(run, FALL_BACK)


@for_all(code=lambda rng: rng.choice([-32600, -32603, -32000, -32002, 400]), always=[-32602, -32021, -32023], cases=1)
def test_any_error_code(answer, rng, code):
    """Any other error from the probe leads to the handshake."""
    run = run_against(answer, Plan(coined(rng), "odd replies", probe_error=code), f"the probe got error {code}")
    expect_legacy_call(run, FALL_BACK)
    expect_one_probe(run)


@check(background=True)
def test_silent_server(answer, rng):
    """So does a probe that gets no reply within PROBE_TIMEOUT."""
    circumstance = "PROBE_TIMEOUT was 0.1; the server ignored the probe, and took longer than that over each reply"
    run = run_against(answer, Plan(coined(rng), "silence"), circumstance, probe_timeout="0.1")
    advice = tagged("waits_for_ever", "pass timeout=PROBE_TIMEOUT with the probe only, and shake hands on None")
    expect_handshake(run, advice)
    expect_one_probe(run)
    advice = tagged("limits_every_request", "give initialize and tools/call no timeout: a tool may take long")
    run.expect(as_object(run.printed).get("reply"), "the call's reply, however late", advice)
    expect_legacy_call(run, advice)


def test_counter_offer(answer, rng):
    """The server's choice of a legacy version is taken if the client knows it, and only then."""
    for version in ("2025-06-18", "2025-03-26", "2024-11-05"):
        plan = Plan(coined(rng), probe_error=-32601, handshake=version)
        run = run_against(answer, plan, f"initialize was answered with {version}")
        expect_legacy_call(run, FALL_BACK)
        expect_no_meta(run)
        run.expect_wire(INITIALIZED in run.methods, INITIALIZED, "finish the handshake for any version in LEGACY")
    advice = tagged("takes_any_version", "return None, and send no more, if the server's version is not in LEGACY")
    for unknown in (f"2025-0{rng.randint(7, 9)}-{rng.randint(10, 28)}", MODERN):
        plan = Plan(probe_error=-32601, handshake=unknown)
        run = run_against(answer, plan, f"initialize was answered with {unknown}")
        expect_outcome(run, None, advice)
        run.expect_wire(INITIALIZED not in run.methods, "no notification", advice)


def test_newer_server(answer, rng):
    """A modern server with no version in common gets no handshake and no call."""
    future = f"20{rng.randint(30, 39)}-01-15"
    run = run_against(answer, Plan(versions=(future, LEGACY), probe_error=-32022), "the probe got error -32022")
    expect_refusal(
        run,
        tagged("falls_back_on_every_error", "-32022 comes from a modern server that lacks your version: return None"),
    )
    advice = tagged("any_result_will_do", 'return None if MODERN is not in the result\'s "supportedVersions"')
    for versions in ((future, f"{MODERN}-draft", LEGACY), ()):
        run = run_against(answer, Plan(versions=versions), f"the probe's result listed {list(versions)}")
        expect_refusal(run, advice)
