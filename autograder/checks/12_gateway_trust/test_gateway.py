"""gateway: all eight guardrails at once, in an order in which they do not undo each other."""

import hashlib
from importlib import import_module

import gateways
from approvals import person
from gateways import expect_passed, expect_refused, send, word
from mcplings.checking import Result, as_object, check, common, show, tagged
from visible import test_gateway as visible
from visible.test_hide_tools import READER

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


def test_hidden_tools(answer, server, backend, rng):
    """1. Only the role's tools are listed or called."""
    hiding.test_list(server)
    person(server)
    hiding.test_hidden_call(server, backend, rng)
    hiding.test_other_role(answer, backend, rng)
    reader = answer.serve(env=gateways.settings(answer, backend) | {"GATEWAY_ROLE": "reader"})
    hiding.expect_listed(reader, "reader", READER, "copy ROLES as it is")
    hiding.test_unknown_role(answer, backend, rng)


def test_validation(server, backend, rng):
    """2. Arguments must fit the schema."""
    validation.test_wrong_type(server, backend)
    validation.test_missing_argument(server, backend)
    validation.test_unknown_argument(server, backend, rng)


def test_paths(answer, server, backend):
    """3. Paths stay in the workspace, and off the protected files."""
    paths.test_resolved_path(answer, server, backend)
    paths.test_outside(answer, server, backend)
    paths.test_protected(answer, server, backend)


def test_domains(server, backend, rng):
    """3. Pages come only from the listed hosts, at every hop."""
    domains.test_listed_hosts(server, backend, rng)
    domains.test_lookalikes(server, backend, rng)
    domains.test_odd_urls(server, backend)
    domains.test_redirects_are_followed(server, backend, rng)
    domains.test_redirect_out(server, backend, rng)
    domains.test_redirect_limit(server, backend)


def test_timeouts(answer, server, backend):
    """4. A call past its limit is cancelled."""
    timeouts.test_deadline(server, backend)
    timeouts.expect_default_limit(answer, backend)


def test_idempotency(answer, server, backend, rng):
    """5. One key, one run."""
    keys.test_retry(server, backend)
    backend.calls.clear()
    keys.test_two_at_once(server, backend, rng)
    keys.test_key_reused(server, backend, rng)
    keys.test_unknown_outcome(server, backend, rng)
    backend.calls.clear()
    keys.test_restart(answer, server, backend, rng)


def test_output(server, backend, rng):
    """6. Secrets are removed, and then long text is cut."""
    output.test_clean_results(server, backend, rng)
    output.test_shape(server, backend, rng)
    output.test_structured(server, backend, rng)
    output.test_errors(server, backend, rng)
    output.test_long_text(server, backend, rng)
    output.test_secret_at_the_cut(server, backend, rng)


def test_confirmation(answer, server, backend, rng):
    """7. A person approves each risky call, once."""
    confirmation.test_nobody_to_ask(answer, server, backend, rng)
    confirmation.test_once(answer, server, backend, rng)
    confirmation.test_not_approved(answer, server, backend, rng)
    arguments, asked = confirmation.draft(answer, rng), person(server)
    confirmation.expect_asked(expect_passed(server, backend, "write_file", arguments), asked, "write_file", arguments)
    confirmation.test_older_hosts(answer, backend, rng)


@check(weight=2)
def test_evidence(answer, server, backend, rng):
    """8. A write comes back with the hash and size of what is on disk."""
    person(server)
    path, data = answer.workspace / f"{word(rng)}.txt", f"28°C {word(rng)}".encode()

    def write_half(arguments):
        with path.open("xb") as file:
            file.write(data)
        return "Success"

    with backend.replying("write_file", write_half):
        call = send(server, "write_file", {"file_path": path.name, "content": data.decode() * 2})
    call.given("the backend said Success, but wrote only half").expect_success()
    wanted = {"sha256": hashlib.sha256(data).hexdigest(), "bytes": len(data)}
    call.expect(
        {name: evidence_in(call).get(name) for name in wanted} == wanted,
        received=f"gateway/evidence: {show(evidence_in(call))}",
        expected=f"gateway/evidence: {show(wanted)}",
        next_step=tagged(
            "hashes_the_argument",
            "after call_next, read the file's bytes yourself, and put their hash and size in result.meta",
        ),
    )
    call = send(server, "write_file", {"file_path": f"{word(rng)}.txt", "content": "a"})
    call.given("the backend reported success, but wrote no file").expect_error("raise ToolError if there is no file")
    with backend.replying("write_file", lambda _: Result.error("The disk is full.")):
        call = send(server, "write_file", {"file_path": f"{word(rng)}.txt", "content": "a"})
    call.given("the backend said that the disk is full")
    call.expect(call.is_error and "disk is full" in call.text, "the backend's own error", "measure only a success")


@check(weight=2, needs=("test_hidden_tools", "test_validation", "test_paths", "test_confirmation"))
def test_no_needless_question(server, backend):
    """Nobody is asked about a call that the rules refuse anyway."""
    advice = tagged("asks_first", "put the confirmation after the guardrails that refuse by rule")
    for tool, arguments, why in (
        ("delete_file", {"file_path": "notes.txt"}, "the role has no such tool"),
        ("write_file", {"file_path": "notes.txt"}, "content is missing"),
        ("write_file", {"file_path": ".env", "content": ""}, "it is protected"),
    ):
        asked = person(server)
        call = expect_refused(server, backend, tool, arguments, why, advice)
        call.expect(not asked, "a refusal with no question", advice, "a question for the person, and then a refusal")


@check(weight=2, needs=("test_idempotency", "test_confirmation"))
def test_keys_and_approval(answer, server, backend, rng):
    """A declined call does not use up its key, and the retry of an approved one asks nobody."""
    arguments, key = confirmation.draft(answer, rng), word(rng)
    advice = tagged(
        "asks_about_a_retry", "split RunOnce in two: look the key up before the confirmation, and reserve it after"
    )
    with common.advising(
        tagged(
            "reserves_before_asking", f"{advice}; a key that is reserved sooner gets the question stored as its result"
        )
    ):
        person(server, "decline")
        expect_refused(server, backend, "write_file", arguments, "the person would decline", "", key)
    with common.advising(advice):
        person(server)
        first = expect_passed(server, backend, "write_file", arguments, advice, key)
        asked = person(server)
        retry = keys.expect_replayed(server, backend, "write_file", arguments, key, first, "it was a retry")
    retry.expect(not asked, "the first result, with no question", advice, "a second question for the person")
    advice = "reserve the key outside the evidence guardrail, so that the stored result has the evidence"
    retry.expect(
        evidence_in(retry) == evidence_in(first), "the first call's evidence", advice, show(evidence_in(retry))
    )


@check(needs=("test_idempotency", "test_output"))
def test_no_stored_secret(answer, server, backend, rng):
    """A secret is neither stored with a key nor replayed."""
    secret, key, arguments = rng.choice(list(backend.secrets.values())), word(rng), keys.alert(rng)
    advice = "a result passes the guardrails in reverse, so add the one that redacts after the one that stores"
    with backend.replying("send_alert", lambda _: f"Sent with {secret}"):
        for _ in range(2):
            call = send(server, "send_alert", arguments, key).given("the backend's result held a secret")
            output.expect_gone(call, secret, advice)
    stored = any(secret.encode() in path.read_bytes() for path in answer.folder.glob("state.db*") if path.is_file())
    call.expect(
        not stored,
        "no secret in the file GATEWAY_STATE",
        advice,
        tagged("stores_before_redacting", "a clean reply, but the secret is on disk"),
    )


test_stdout_is_clean = common.stdout_is_clean_unscored
