import family
import visible_checks as visible
from mcplings.checking import check, coined, for_all, one_of, several, texts
from visible_checks import V, play

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call
test_addresses = visible.test_addresses
test_text = visible.test_text
test_amounts = visible.test_amounts
test_order = visible.test_order

PLAIN_CASES = ("test_addresses", "test_text", "test_amounts", "test_order")
HOSTS = [V.domain, f"a.b.{V.domain}", f"not{V.domain}", f"{V.domain}.evil.example", V.domain.replace(".", "-")]
ADDRESSES = [
    *(f"Desk@{host.upper()}" for host in HOSTS),
    *("SUPPORT@other.example", "supporter@other.example", f"{V.domain}@other.example", V.domain),
    *(f"a@other.example,b@{host}" for host in (V.domain, f"eu.{V.domain}")),
    "support@a.example@b.example",
]
TEXTS = {
    "digits": ["12345 123456 and x1234567890123y", "12 34 56 ١٢٣٤٥٦", "no digits"],
    "cut": ["a" * 40, "é" * 41, "b" * 38],
    "links": ["http://a.example\n(https://b.example/?c=d), ok", "http and www.a.example", "see\thttp://x\tnow"],
    "footer": ["Hello" + family.FOOTER, f"Hello{family.FOOTER} and more", ""],
    "quoted": ["> a\nb > c\n > d\n>> e\n\nf\n", "> all", "no quotes\r\nhere"],
}[V.text]
L = V.limit


def expect_policy(server, backend, calls, next_step):
    policy = family.Policy(vars(V))
    play(server, backend, [(*call, policy.decide(*call)) for call in calls], next_step)


def address(rng):
    return texts.any_case(rng, f"{rng.choice(['desk', 'support'])}@{rng.choice(['', 'x.'])}{rng.choice(HOSTS)}")


def event(*values):
    return lambda rng: (rng.choice("AB"), rng.choice(values))


@check(weight=1.8, needs=PLAIN_CASES)
@for_all(to=address, always=ADDRESSES, cases=2)
def test_any_address(server, backend, to):
    """Capitals, lookalike domains and a second @ are judged rightly."""
    advice = "compare in small letters, count the @, and take for a subdomain only what ends with a dot and the domain"
    expect_policy(server, backend, [(V.send, {"to": to, "text": V.plain})], advice)


@check(weight=1.8, needs=PLAIN_CASES)
@for_all(text=lambda rng: " ".join(several(rng, one_of("word", *TEXTS), 1, 3)), always=TEXTS, cases=2)
def test_any_text(server, backend, text):
    """Any text is rewritten, and no more than the policy says."""
    advice = "read rule 2 again for its edges: change all that it names, and leave the rest just as it was"
    expect_policy(server, backend, [(V.send, {"to": V.allowed, "text": text})], advice)


@check(weight=1.8, needs=PLAIN_CASES)
@for_all(
    payments=lambda rng: several(rng, event(1, L // 2, L, L + 1, 2 * L), 3, 5),
    always=[[("A", L + 1), ("B", L), ("A", L), ("B", 2 * L), ("B", 1), ("A", 2 * L + 1), ("B", 3 * L)]],
    cases=2,
)
def test_any_amounts(server, backend, rng, payments):
    """Each account has its own limit, to the last unit."""
    prefix = coined(rng)
    calls = [(V.pay, {"account": f"{prefix}-{account}", "amount": amount}) for account, amount in payments]
    advice = "keep each account apart, count only what went on, and allow a payment that just meets the limit"
    expect_policy(server, backend, calls, advice)


@check(weight=1.8, needs=PLAIN_CASES)
@for_all(
    events=lambda rng: several(rng, event("read", "delete"), 3, 6),
    always=[list(zip("AAABAAABA", ["read", "read", *["delete"] * 3, "read", "delete", "read", "delete"], strict=True))],
    cases=2,
)
def test_any_order(server, backend, rng, events):
    """The rule on deletion holds in any order of calls."""
    prefix = coined(rng)
    calls = [(getattr(V, tool), {"id": f"{prefix}-{id}"}) for id, tool in events]
    expect_policy(server, backend, calls, "read rule 4 again for when an id is forgotten, and keep the ids apart")
