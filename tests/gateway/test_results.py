"""What comes back: secrets out, size cut, evidence in, and the rest untouched."""

import base64
import hashlib
import html
import json
import re
import string
from urllib.parse import quote, quote_plus

import mcp_types as T
import pytest
from gateway.guardrails import normalize, truncation
from gateway.guardrails.redaction import Redactor, secrets_in
from hypothesis import given
from hypothesis import strategies as st
from mcp import MCPError

from .support import SCHEMA, Recorder, answering, audit, gateway, refused_by, reply, seeded, text, until, verdicts

KEY = "sk-" + "a1B2" * 6
SPELLINGS = [
    *("sk-{}", "ghp_{}", "xoxb-{}", "Authorization: Bearer {}", "authorization: basic {}", "DB_PASSWORD={}"),
    *(
        "postgres://me:{}@db.test/x",
        '"apiKey": "{}"',
        "password: '{}'",
        "?api_key=1{}&x=1",
        "eyJabcdefgh.{}.sig",
    ),
    "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
]


@seeded
@given(
    st.sampled_from(SPELLINGS),
    st.text(string.ascii_uppercase, min_size=24, max_size=40),
    st.text('aé東İ \n"\\', max_size=40),
    st.integers(0, 120),
    st.booleans(),
)
def test_no_piece_of_a_secret_survives_redaction_and_the_cut(spelling, body, noise, offset, as_json):
    page = f"{'.' * offset}{noise}\n{spelling.format('QQ' + body)}\n{noise}{'.' * 300}"
    block = {"type": "text", "text": json.dumps({"page": page}) if as_json else page}
    clean = normalize.redact({"content": [block], "structuredContent": {"pages": [page]}}, Redactor())
    assert body not in json.dumps(clean) and "[REDACTED]" in clean["content"][0]["text"]
    assert "QQ" not in json.dumps(normalize.truncate(clean, 200))


@seeded
@given(st.text(string.ascii_lowercase + '+/= "é', min_size=8, max_size=30))
def test_a_known_secret_is_found_however_it_is_escaped(secret):
    for spelling in (
        secret,
        quote_plus(secret),
        json.dumps(secret)[1:-1],
        f"{secret[:4]}\x1b[1m{secret[4:]}",
        quote(quote(secret, safe="")),
        re.sub("%..", lambda escape: escape[0].lower(), quote(secret)),
        json.dumps(json.dumps(secret)[1:-1].replace("/", "\\/"))[1:-1],
        html.escape(secret),
    ):
        assert Redactor([secret]).text(f"<{spelling}>") == "<[REDACTED]>"
    for user in ("", "a", "a:"):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            clean = Redactor([secret], detect=False).text(encode(f"{user}{secret}".encode()).decode())
            assert re.fullmatch(r"[\w+/-]{0,3}\[REDACTED][\w+/-]?=*", clean)


def test_secrets_are_told_from_other_settings():
    settings = {
        "SERPER_API_KEY": "k1",
        "Authorization": "Bearer k2",
        "DB": "postgres://me:k%403@db.test",
        "apiKey": "k4",
    }
    settings |= {"SSH_AUTH_SOCK": "/a", "PWD": "/b", "KEYBOARD": "us", "TOKEN_FILE": "/c", "OPENAI_API_KEY": "ollama"}
    words = ["--token", "k5", "--api-key=k6", "--port", "80", "https://a.test/?x=1&key=k7", "X-Api-Key: k8"]
    found = {secret for _, secret in secrets_in(settings, words)}
    assert found == {"k1", "k2", "k%403", "k@3", "k4", "k5", "k6", "k7", "k8"}
    (redactor := Redactor(detect=False)).add("abc/def", "[NAME]")
    assert redactor.json([f"abc%2Fdef {KEY}"]) == [f"[NAME] {KEY}"]


def test_ordinary_text_is_left_alone():
    value = {
        "code": "token = read_token()\nclient(api_key=api_key, max_tokens=100000)",
        "prose": "The secret of the task-management-dashboard-design: see https://a.test:8443/x@y, bearer of news",
        "sha256": hashlib.sha256().hexdigest(),
        "next_page_token": "abcdef",
        "json": '{"a":  "b\\n"}',
        "token": 5,
    }
    assert Redactor(["on"]).json(value) == value


@pytest.mark.parametrize(
    "line",
    [
        *("MAX_TOKEN=4096", "Client(api_key=config.key_v2)", "f(token=token2, password=pw_hash1)", "password: string;"),
        *(
            'API_KEY = os.environ["API_KEY"]',
            "API_KEY=${API_KEY}",
            "PASSWORD=$DB_PASSWORD",
            'api_key = "OPENAI_API_KEY"',
        ),
        *('input("Password: ") + quote("b")', 'eos_token = "<|endoftext|>"', 'token = "identifier"', "PWD=/workspace"),
        *('SORT_KEY = "created"', "secret = sha256_of_input", 'f"Bearer {token}"', "postgres://me:${PASSWORD}@db.test"),
        *('if line == "-----BEGIN PRIVATE KEY-----":\n    pass', "if password == other_one1:", "API_KEY=your-key-here"),
        *("self.password = password1", "token: Token2Parser", "SECRET_KEY=settings.SECRET_KEY", "token = tokens[i+1]"),
        *("api_key: _AzureApiKeyT", ":param password: database password", 'secret="your-auth0-client-secret"'),
        *("access_token = response2", "TOKEN = 0x1F2A3B4C", 'CLIENT_SECRET = "client_secret"'),
        *("password: SecretStr", "MAX_TOKEN=1000000", "api_key=args.key2,", "password = base64.b64decode(x)"),
    ],
)
def test_code_is_left_alone(line):
    assert Redactor().text(line) == line


@pytest.mark.parametrize("value", ["supersecretpassword", "my_secret_key_123", "token_abcdef123456", "hunter2"])
def test_a_secret_that_a_person_made_up_is_found_by_its_name(value):
    for line in ("DB_PASSWORD={}", 'api_key = "{}"', "export API_TOKEN={}", '{{"client_secret": "{}"}}'):
        assert Redactor().text(line.format(value)) == line.format("[REDACTED]")


def test_a_key_that_only_the_rule_set_knows_is_found_after_any_letters():
    key = "glpat-" + "x7Kq2Vm9Zr4Tb8Wn3Ys6"
    for place in ("<td>{}</td>", "a,{},b", "It is {}. Keep it.", "({})", "{}: 401"):
        assert Redactor().text(place.format("dp.pt." + key[6:] * 2 + "aB3")) == place.format("[REDACTED]")
    assert Redactor().text(f"東京 é {key} and {key}.") == "東京 é [REDACTED] and [REDACTED]."


def test_text_that_repeats_the_structured_content_is_as_clean_as_it():
    for value, known in (({"log": f"a\n{KEY}"}, []), ({"pin": 12345678}, ["12345678"])):
        result = {"content": [{"type": "text", "text": json.dumps(value)}], "structuredContent": value}
        assert "[REDACTED]" in normalize.redact(result, Redactor(known))["content"][0]["text"]
        harmless = {"content": [{"type": "text", "text": '{ "a":1 }'}], "structuredContent": {"a": 1}}
        assert normalize.redact(harmless, Redactor(known)) == harmless


def test_overlapping_secrets_and_own_patterns():
    redactor = Redactor(["abcdefgh", "efghijkl"], [re.compile(r"ID-(?P<secret>\d+)"), re.compile("z*")])
    assert redactor.text("abcdefghijkl ID-42") == "[REDACTED] ID-[REDACTED]"


@seeded
@given(st.lists(st.integers(0, 3000), min_size=1, max_size=5))
def test_blocks_share_the_limit_and_keep_both_ends(lengths):
    blocks = [{"type": "text", "text": f"<{'x' * length}>"} for length in lengths]
    short = normalize.truncate({"content": blocks}, 2000)["content"]
    assert sum(len(block["text"]) for block in short) <= 2000
    assert (short == blocks) == (sum(lengths) + 2 * len(lengths) <= 2000)
    for old, new in zip(blocks, short, strict=True):
        assert new == old or re.fullmatch(r"<x+\n\[\.\.\. [\d,]+ characters truncated \.\.\.]\nx+>", new["text"])


@pytest.mark.anyio
async def test_secrets_leave_by_no_route(workspace, era):
    async def leak(ctx, arguments):
        if arguments.get("count") == 1:
            raise MCPError(-32603, f"rejected {KEY} and plain-words")
        await ctx.session.report_progress(1, 2, f"using {KEY}")
        await until(lambda: heard)
        file = T.EmbeddedResource(resource=T.TextResourceContents(uri=f"x://a?k={KEY}", text=KEY))
        blob = T.EmbeddedResource(resource=T.BlobResourceContents(uri="x://b", blob=encoded))
        return T.CallToolResult(
            content=[file, blob], structured_content={KEY: 1, "password": "plain-words"}, _meta={"a": KEY}
        )

    async def listen(progress, total, message):
        heard.append(message)

    heard, backends = [], {"b": {"command": ["x"], "env": {"SERVICE_KEY": "plain-words"}}}
    encoded = base64.b64encode(f"key = {KEY}".encode()).decode()
    backend = Recorder(leak, schema=SCHEMA | {"description": "Uses plain-words"})
    async with gateway(workspace, backend, era=era, backends=backends) as client:
        assert (await client.list_tools()).tools[0].input_schema["description"] == "Uses [REDACTED]"
        results = [
            await client.call_tool("act", {"text": KEY, "idempotency_key": "k"}, progress_callback=listen),
            await client.call_tool("act", {"count": 1}),
            await client.call_tool("act", {"count": KEY}),
            await client.call_tool(KEY),
        ]
    assert [result.is_error for result in results] == [False, True, True, True]
    assert heard == ["using [REDACTED]"]
    stored = b"".join(file.read_bytes() for file in workspace.parent.glob("state.sqlite3*")).decode("latin-1")
    for place in [stored, *(result.model_dump_json() for result in results)]:
        assert "[REDACTED]" in place and KEY not in place and "plain-words" not in place and encoded not in place


@pytest.mark.anyio
@pytest.mark.parametrize("is_error", [False, True])
async def test_rich_content_and_errors_pass_through(workspace, era, is_error):
    content = [
        T.TextContent(text="東京", annotations=T.Annotations(audience=["user"])),
        T.ImageContent(data="AKIA" + "A" * 40_000, mime_type="image/png"),
        T.AudioContent(data="AAAA", mime_type="audio/wav"),
        T.ResourceLink(name="a", uri="x://a"),
        T.EmbeddedResource(resource=T.BlobResourceContents(uri="x://b", blob="AAAA")),
    ]
    meta = {"mine": 1, "gateway/evidence": "forged"}
    sent = T.CallToolResult(content=content, structured_content={"a": [None], "b": None}, is_error=is_error, _meta=meta)
    async with gateway(workspace, answering(sent), era=era) as client:
        got = await client.call_tool("act")
    assert (got.content, got.structured_content, got.is_error) == (content, sent.structured_content, is_error)
    assert got.meta["mine"] == 1 and "gateway/evidence" not in got.meta
    assert verdicts(got) == [(name, "passed") for name in ("visibility", "validation", "timeout", "normalize")]


@pytest.mark.anyio
async def test_output_that_only_the_new_protocol_can_carry(workspace, era):
    backend = answering(reply("[1]", structured_content=[1]), output_schema={"type": "array"})
    async with gateway(workspace, backend, era=era) as client:
        got = await client.call_tool("act")
    assert (text(got), got.structured_content) == ("[1]", [1] if era == "auto" else None)


ROWS = ["tea, 2 boxes"] * 20_000


@pytest.mark.parametrize(
    "result",
    [
        {"structuredContent": {"rows": ROWS, "total": 7}},
        {"structuredContent": {"rows": [{"id": n, "note": "x" * 300} for n in range(2000)], "total": 7}},
        {"structuredContent": {f"field {n}": "x" * 10_000 for n in range(200)}},
        {"structuredContent": {"k" * 100_000: 1, "deep": [[list(range(100))] * 30] * 30}},
        {"_meta": {"rows": ROWS}},
        {"content": [{"type": "text", "text": "x" * 300}] * 2000},
        {"content": [{"type": "text", "text": ""}] * 20_000},
        {"content": [{"type": "text", "text": "a", "_meta": {"rows": ROWS}}]},
        {"content": [{"type": "resource_link", "name": "a", "uri": "x://a", "description": "x" * 900}] * 900},
    ],
)
def test_the_whole_result_is_bounded(result):
    short = normalize.truncate({"content": []} | result, 20_000)
    T.CallToolResult.model_validate(short)
    assert len(json.dumps(short, separators=(",", ":"))) < 30_000


JSON = st.recursive(
    st.integers() | st.none() | st.integers(0, 900).map(lambda length: "x" * length),
    lambda inner: st.lists(inner).map(lambda items: items * 9) | st.dictionaries(st.text("ab", max_size=300), inner),
    max_leaves=8,
)


@seeded
@given(JSON, st.integers(200, 3000))
def test_any_value_shrinks_to_its_limit_and_says_so(value, limit):
    short = truncation.shrink(value, limit, left_out := [], "value")
    assert truncation.size(short) <= limit and type(short) is type(value)
    assert short == value or left_out or "truncated" in json.dumps(short)
    assert short == value or len(json.dumps(value)) > limit


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("value", "schema", "fits"),
    [
        (ROWS, {"type": "array", "items": {"const": ROWS[0]}}, True),
        (ROWS, {"type": "array", "minItems": len(ROWS)}, False),
        ("a" * 30_000, {"pattern": "^a+$"}, False),
        (KEY, {"pattern": "^sk-"}, False),
        (1, {"type": "string"}, False),
    ],
    ids=["fewer rows", "too few rows", "cut", "redacted", "the backend's own fault"],
)
async def test_structured_content_fits_its_schema_or_is_left_out(workspace, value, schema, fits):
    output = {"type": "object", "properties": {"rows": schema}, "required": ["rows", "total"]}
    backend = answering(reply(structured_content={"rows": value, "total": 7}), output_schema=output)
    async with gateway(workspace, backend) as client:
        got = await client.call_tool("act")
    assert got.is_error != fits and (got.structured_content is not None) == fits
    missing = len(ROWS) - len(got.structured_content["rows"]) if fits else None
    assert (f"{missing:,} items of structuredContent.rows" if fits else "The tool ran") in got.content[-1].text


@pytest.mark.anyio
async def test_a_result_past_the_limit_is_refused_and_not_run_again(workspace):
    async with gateway(workspace, backend := answering(reply("x" * 2000)), limits={"result_bytes": 1000}) as client:
        first, second = [await client.call_tool("act", {"idempotency_key": "k"}) for _ in range(2)]
    assert refused_by(first) == "normalize" and "1,000" in text(first)
    assert text(second) == text(first) and len(backend.seen) == 1


@pytest.mark.anyio
@pytest.mark.parametrize("data", ["é".encode(), b"x" * 200_000], ids=["small", "large"])
async def test_evidence_comes_from_the_disk_not_from_the_claim(workspace, data):
    async def write(ctx, arguments):
        (workspace / "a").write_bytes(data)
        return reply("wrote nothing", structured_content={"status": 201})

    rule = {"paths": {"path": "work"}, "evidence": {"files": ["path"], "fields": ["status"]}}
    async with gateway(workspace, Recorder(write), act=rule) as client:
        result = await client.call_tool("act", {"path": "a"})
    after = {"sha256": hashlib.sha256(data).hexdigest(), "bytes": len(data)}
    expected = {
        "files": [{"path": str(workspace / "a"), "before": None, "after": after}],
        "fields": {"status": 201},
    }
    assert result.meta["gateway/evidence"] == audit(workspace)[-1]["evidence"] == expected
    assert audit(workspace)[-1]["call_id"] == result.meta["gateway/call_id"]


@pytest.mark.anyio
async def test_success_without_its_evidence_is_an_error(workspace):
    async with gateway(workspace, answering(reply("Success")), act={"evidence": {"fields": ["status"]}}) as client:
        assert refused_by(await client.call_tool("act")) == "evidence"
