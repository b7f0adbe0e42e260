"""gateway: all eight guardrails at once, in an order in which they do not undo each other."""

import hashlib
import itertools
from contextlib import suppress
from importlib import import_module

import gateways
import pytest
import trees
from approvals import person
from gateways import expect_passed, expect_refused, send, word
from mcplings.checking import Result, as_object, check, common, show, tagged
from visible import test_gateway as visible

hiding, validation, paths, domains, timeouts, keys, output, confirmation = map(
    import_module,
    (
        "10_gateway_access.test_hide_tools",
        "10_gateway_access.test_validate_arguments",
        "10_gateway_access.test_restrict_paths",
        "10_gateway_access.test_restrict_domains",
        "11_gateway_execution.test_timeouts",
        "11_gateway_execution.test_idempotency",
        "11_gateway_execution.test_normalize_output",
        "12_gateway_trust.test_confirmation",
    ),
)

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


def evidence_in(call):
    return as_object(as_object(call.result.get("_meta")).get("gateway/evidence"))


@check(background=True)
def test_hidden_tools(answer, server, backend, rng):
    """1. Only the role's tools are listed or called."""
    hiding.test_list(server)
    person(server)
    hiding.test_hidden_call(server, backend, rng)
    expect_refused(server, backend, backend.odd_tools[0], {}, "no role names this tool", "name what is allowed")
    advice = "copy ROLES and HideTools as they are"
    expect_passed(server, backend, "get_weather", {"city": "Oslo"}, advice, key := word(rng))
    first = tagged("replays_first", "put HideTools first: a stored result is for those who may call the tool")
    for role, tools in {"reader": hiding.READER, word(rng): set()}.items():
        with answer.stopping_new():
            other = answer.serve(env=gateways.settings(answer, backend) | {"GATEWAY_ROLE": role})
            hiding.expect_listed(other, role, tools, advice)
            expect_refused(other, backend, "get_weather", {"city": "Oslo"}, f"the role is {role}", advice)
            why = f"the role is {role}, and an assistant has made that call with that key"
            expect_refused(other, backend, "get_weather", {"city": "Oslo"}, why, first, key)


def test_validation(server, backend, rng):
    """2. Arguments must fit the schema."""
    validation.test_wrong_type(server, backend)
    validation.test_missing_argument(server, backend)
    for tool, arguments, field, why in (
        ("get_weather", {"city": "Oslo", (extra := word(rng)): None}, extra, "there is no such field"),
        ("web_search", {"query": "mcp", "limit": 0}, "limit", "its minimum is 1"),
    ):
        validation.expect_named(server, backend, tool, arguments, field, why, "copy ValidateArguments as it is")


def test_paths(answer, server, backend, rng):
    """3. Paths stay in the workspace, and off the protected files."""
    paths.test_resolved_path(answer, server, backend)
    paths.test_outside(answer, server, backend, rng)
    paths.test_protected(answer, server, backend)
    with suppress(pytest.skip.Exception):
        name = trees.link(answer.workspace, word(rng), "../outside")
        paths.refuse(server, backend, f"{name}/secret.txt", f"{name} is a symlink that leads outside", trees.RESOLVE)
        way, why = trees.past_a_loop(answer.workspace, "../outside")
        paths.refuse(server, backend, f"{way}/secret.txt", why, trees.PAST_A_LOOP)
        paths.refuse(server, backend, ".env", *trees.link_env(answer.workspace, f"{word(rng)}.settings"))


def test_domains(server, backend, rng):
    """3. Pages come only from the listed hosts, at every hop."""
    domains.expect_no_lookalikes(server, backend, rng, backend.hosts[1:])
    domains.test_odd_urls(server, backend)
    one, two = (f"https://{host}" for host in backend.hosts)
    steps = [(307, f"{two}/a/b", f"{two}/a/b"), (301, "c", f"{two}/a/c"), (302, "b", f"{two}/a/b")]
    domains.expect_followed(server, backend, f"https://{backend.hosts[0].upper()}./", steps)
    hops = [f"{one}/{number}" for number in range(5)]
    for trail, what in (([hops[0], "https://other.test/"], "to other.test"), (hops, "four times")):
        call, asked = domains.fetch(server, backend, trail[0], dict(itertools.pairwise(trail)))
        advice = "check every hop before it is fetched, and follow three at most"
        call.given(f"it redirects {what}").expect(
            asked == trail[:-1], f"no fetch of {trail[-1]}", advice, gateways.saw(asked)
        )
        call.expect_error()


@check(background=True)
def test_timeouts(answer, server, backend):
    """4. A call past its limit is cancelled."""
    timeouts.test_deadline(server, backend)
    timeouts.expect_default_limit(answer, backend)


def test_idempotency(answer, server, backend, rng):
    """5. One key, one run."""
    keys.expect_whole_retry(server, backend, rng, keys.DEEP)
    keys.expect_retry_waits(server, backend, rng)
    keys.expect_not_run_again(server, backend, rng)
    keys.test_restart(answer, server, backend, rng)


def test_output(answer, server, backend, rng):
    """6. Secrets are removed, and then long text is cut."""
    output.test_clean_results(server, backend, rng)
    output.expect_redacted(server, backend, rng, output.deep(rng))
    output.test_errors(server, backend, rng)
    output.test_secret_at_the_cut(server, backend, rng)
    person(server)
    secret = output.shaped(rng)
    with backend.replying("write_file", lambda _: f"Saved with {secret}"):
        call = send(server, "write_file", confirmation.draft(answer, rng)).given("the backend's reply held a secret")
    output.expect_gone(call, secret, "clean the result of every tool, also one that a person has approved")


def expect_one_run_for_two_approvals(answer, server, backend, rng):
    """On an older host, where a call stays open while the person is asked."""
    arguments, key, lines = confirmation.draft(answer, rng), word(rng), server.process.lines
    person(server)
    before, written = len(backend.calls), len(lines)
    calls = [gateways.begin(server, "write_file", arguments, key) for _ in range(2)]
    # The person answers only once the session reads, which these waits do not make it do.
    server.process.wait_until(lambda: len(lines) > written, idle_seconds=2, poll=0.005)
    server.process.wait_until(lambda: len(lines) > written + 1, idle_seconds=0.1, poll=0.005)
    _, retry = (call.result() for call in calls)
    ran = backend.calls[before:]
    send(server, "write_file", arguments, key)
    if backend.calls[before:] != ran:
        return  # No key works for this call, which the checks of keys report.
    advice = tagged(
        "retry_during_the_question", "hold the key's lock from the look-up, through the question, to the end"
    )
    retry.given("on an older host, it was sent twice before the person had answered, and they approved")
    retry.expect(len(ran) == 1, "one call at the backend", advice, gateways.saw(ran))


@check(background=True)
def test_confirmation(answer, server, backend, rng):
    """7. A person approves each risky call, once."""
    confirmation.test_nobody_to_ask(answer, server, backend, rng)
    confirmation.test_once(answer, server, backend, rng)
    for ticked in (False, "false"):
        person(server, ticked=ticked)
        arguments, why = confirmation.draft(answer, rng), f"the answer was {show(ticked)}"
        expect_refused(server, backend, "write_file", arguments, why, confirmation.ONLY_YES)
    length = 12 * output.KEEP  # Normalize would cut it.
    arguments, asked = confirmation.draft(answer, rng, length), person(server)
    confirmation.expect_asked(expect_passed(server, backend, "write_file", arguments), asked, "write_file", arguments)
    older = confirmation.expect_older_host_asked(answer, backend, rng, length)
    expect_one_run_for_two_approvals(answer, older, backend, rng)
    older.process.release()
    confirmation.expect_older_host_refused(answer, backend, rng)


def expect_evidence(answer, server, backend, name, data, what, claim=None):
    path = answer.workspace / name

    def write(arguments):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        return Result(Result.of("Success"), _meta={"backend/note": name} | (claim or {}))

    with backend.replying("write_file", write):
        call = send(server, "write_file", {"file_path": name, "content": "28°C and sunny"})
    call.given(f"the backend said Success, but wrote {what}").expect_success("read the file as bytes, if it is_file()")
    wanted = {"sha256": hashlib.sha256(data).hexdigest(), "bytes": len(data)}
    if claim:
        advice = tagged(
            "trusts_the_backend", "set gateway/evidence last, so that it replaces any that the backend sent"
        )
        call.expect(evidence_in(call) != claim["gateway/evidence"], "your own measurement", advice, show(claim))
    call.expect(
        {name: evidence_in(call).get(name) for name in wanted} == wanted,
        received=f"gateway/evidence: {show(evidence_in(call))}",
        expected=f"gateway/evidence: {show(wanted)}",
        next_step=tagged(
            "hashes_the_argument",
            "after call_next, read the file's bytes yourself, and put their hash and size in result.meta",
        ),
    )
    kept = call.text == "Success" and as_object(call.result.get("_meta")).get("backend/note") == name
    advice = "add the evidence to what result.meta holds already, and change nothing else"
    call.expect(kept, "the backend's own text and _meta, beside the evidence", advice, show(call.result))


@check(weight=2)
def test_evidence(answer, server, backend, rng):
    """8. A write comes back with the hash and size of what is on disk."""
    person(server)
    name = f"Drafts/{word(rng)}.txt"
    expect_evidence(answer, server, backend, name, "28°C".encode(), "only the start")
    expect_evidence(answer, server, backend, name, b"a\r\n\xff\n" * 250_000, "a long file that is not UTF-8")
    expect_evidence(answer, server, backend, name, b"", "an empty file")
    claim = {"gateway/evidence": {"sha256": "0" * 64, "bytes": 15}}
    expect_evidence(answer, server, backend, name, b"28", "two bytes, and sent a gateway/evidence of its own", claim)
    for path in (f"{word(rng)}.txt", "Drafts"):
        call = send(server, "write_file", {"file_path": path, "content": "a"})
        call.given("the backend reported success, but no file is there").expect_error(
            "raise ToolError unless is_file()"
        )
    for path in (f"{word(rng)}.txt", name):
        with backend.replying("write_file", lambda _: Result.error("The disk is full.")):
            call = send(server, "write_file", {"file_path": path, "content": "a"})
        call.given("the backend said that the disk is full")
        call.expect(call.is_error and "disk is full" in call.text, "the backend's own error", "measure only a success")
        call.expect(not evidence_in(call), "no evidence", "measure only a success", show(evidence_in(call)))


@check(weight=2, needs=("test_hidden_tools", "test_validation", "test_paths", "test_confirmation"))
def test_no_needless_question(server, backend):
    """Nobody is asked about a call that the rules refuse anyway."""
    advice = tagged("asks_first", "put the confirmation after the guardrails that refuse by rule")
    for tool, arguments, why in (
        ("delete_file", {"file_path": "notes.txt"}, "the role has no such tool"),
        ("write_file", {"file_path": "notes.txt"}, "content is missing"),
        ("write_file", {"file_path": ".env", "content": ""}, "it is protected"),
        ("write_file", {"file_path": "../notes.txt", "content": ""}, "it leads outside"),
        ("write_file", {"file_path": "notes.txt", "content": 7}, "content is not a string"),
        ("write_file", {"file_path": "notes.txt", "content": "", "force": True}, "there is no such field"),
    ):
        asked = person(server)
        call = expect_refused(server, backend, tool, arguments, why, advice)
        call.expect(not asked, "a refusal with no question", advice, "a question for the person, and then a refusal")


@check(weight=2, needs=("test_idempotency", "test_confirmation"))
def test_keys_and_approval(answer, server, backend, rng):
    """A declined call does not use up its key, and the retry of an approved one asks nobody."""
    path, key = answer.workspace / f"{word(rng)}.txt", word(rng)
    path.touch()
    arguments = {"file_path": path.name, "content": word(rng)}
    advice = tagged(
        "asks_about_a_retry", "split RunOnce in two: look the key up before the confirmation, and reserve it after"
    )
    with common.advising(
        tagged(
            "reserves_before_asking", f"{advice}; a key that is reserved sooner gets the question stored as its result"
        )
    ):
        person(server, "decline")
        expect_refused(server, backend, "write_file", arguments | {"content": "a"}, "the person would decline", "", key)
        for action in ("cancel", "accept", "decline"):
            asked = person(server, action, ticked=False)
            call = expect_refused(server, backend, "write_file", arguments, "the person would not approve", "", key)
            call.expect(asked, "a question, since no call with this key has been approved", "")
    with common.advising(advice):
        person(server)
        first = expect_passed(
            server, backend, "write_file", arguments, advice, key, arguments | {"file_path": str(path)}
        )
        path.write_text("changed since", encoding="utf-8")
        asked = person(server)
        retry = keys.expect_replayed(server, backend, "write_file", arguments, key, first, "it was a retry")
    retry.expect(not asked, "the first result, with no question", advice, "a second question for the person")
    advice = "reserve the key outside the evidence guardrail, so that the stored result has the evidence"
    retry.expect(
        evidence_in(retry) == evidence_in(first), "the first call's evidence", advice, show(evidence_in(retry))
    )
    why, advice = "its key had been used with other content", "compare the fingerprints, also for an approved call"
    expect_refused(server, backend, "write_file", arguments | {"content": "a"}, why, advice, key)


@check(weight=0, needs=("test_domains", "test_idempotency"))
def test_keys_and_redirects(server, backend, rng):
    """A fetch and its redirects count as one call, with one key."""
    start, end = (f"https://{backend.hosts[0]}/{name}" for name in ("old", "new"))
    arguments, key = {"url": start}, word(rng)
    advice = tagged("key_for_each_hop", "put RestrictDomains after the middlewares that look up and reserve the key")

    def page(given):
        return {"status": 302, "location": end} if given.get("url") == start else backend.acknowledge(given)

    with backend.replying("fetch_page", page), common.advising(advice):
        first = send(server, "fetch_page", arguments, key).given(f"it redirects to {end}")
        first.expect(not first.is_error and first.holds(backend.receipt), "the last page", advice)
        keys.expect_replayed(server, backend, "fetch_page", arguments, key, first, "it was a retry", advice)


@check(needs=("test_domains", "test_output"))
def test_secrets_and_redirects(server, backend, rng):
    """A redirect's address is followed as it came, and only the last result is cleaned."""
    secret, site = rng.choice(list(backend.secrets.values())), f"https://{backend.hosts[0]}"
    signed = f"{site}/file?key={secret}&sign={output.shaped(rng)}&more={word(rng, 3 * output.KEEP)}"
    page = {"status": 200, "text": secret}
    call, asked = domains.fetch(server, backend, f"{site}/", {f"{site}/": signed}, last=page)
    call.given("it redirects to a long address that holds a secret, and so does that page")
    advice = tagged(
        "cleans_the_location", "put Normalize before RestrictDomains, so that it meets only the last result"
    )
    call.expect(asked == [f"{site}/", signed], "a fetch of that very address", advice, gateways.saw(asked))
    wanted = page | {"text": output.REDACTED}
    call.expect(call.structured == wanted, show(wanted), advice, show(call.structured))
    output.expect_gone(call, secret, advice)


def is_stored(answer, secrets):
    stored = b"".join(path.read_bytes() for path in answer.folder.glob("state.db*") if path.is_file())
    return any(secret.encode() in stored for secret in secrets)


@check(needs=("test_idempotency", "test_output"))
def test_no_stored_secret(answer, server, backend, rng):
    """A secret is neither stored with a key nor replayed."""
    secrets = [*backend.secrets.values(), output.shaped(rng)]
    text = f"Sent with {' and '.join(secrets)}"
    advice = "a result passes the guardrails in reverse, so add the one that redacts after the one that stores"
    for result in (Result.of({"log": [text]}), Result.error(text), None):
        key, arguments = word(rng), keys.alert(rng)
        with backend.replying("send_alert", lambda _, result=result: result) if result else backend.breaking(text):
            calls = [send(server, "send_alert", arguments, key) for _ in range(2)]
        for call, secret in itertools.product(calls, secrets):
            output.expect_gone(call, secret, advice)
        calls[0].given("the backend's reply held secrets").expect(
            not is_stored(answer, secrets),
            "no secret in the file GATEWAY_STATE",
            advice,
            tagged("stores_before_redacting", "a clean reply, but a secret is on disk"),
        )
    key, advice = word(rng), tagged("stores_the_arguments", "store the SHA-256 of the fingerprint, and not its text")
    call = expect_passed(server, backend, "send_alert", {"city": "Oslo", "message": text}, key=key)
    call.expect(not is_stored(answer, secrets), "no secret in the file GATEWAY_STATE", advice, "its arguments on disk")
    other = {"city": "Oslo", "message": text.replace(secrets[-1], output.shaped(rng))}
    expect_refused(server, backend, "send_alert", other, "its key had been used with another secret", advice, key)


test_stdout_is_clean = common.stdout_is_clean_unscored
