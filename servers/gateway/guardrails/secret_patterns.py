"""Recognise a secret that nobody told us of: by its vendor's format, or by the name that it is given.

Vendors' formats come from Kingfisher, which carries the Betterleaks rules. It only scans here, and contacts nobody.
Those rules skip keys that are cut short or not random enough, and most passwords, so a few of our own follow.
"""

import re
from collections.abc import Iterator
from functools import cache

from kingfisher_sdk import Scanner

Span = tuple[int, int]

SHORT_CHARS = 300
KEY_LIKE = re.compile(rb"[\w+=-]{12}")
JSON_ESCAPES = {"\\\\": "??", "\\n": " \n", "\\r": "  ", "\\t": "  ", '\\"': ' "'}
# These guess from a name or a header alone, and so damage code that handles keys.
OWN_RULE_INSTEAD = ("betterleaks.generic-", "betterleaks.private-key")
PUNCTUATION = bytes.maketrans(b",:<>()[]{}&!?*|#@^\r\n", b" " * 20)
LINE_ENDS = bytes.maketrans(b"\r\n", b"  ")
NAME = r"(?:(?:api|access|private|secret)[_-]?key(?:_base)?|secret|token|passw(?:or)?d|passphrase|pwd|(?-i:_KEY|_PASS))"
FIELD = re.compile(rf"(?i)(?:{NAME}|authorization)$")
# A paging cursor is called a token, but the model needs it for its next call.
NOT_SECRET = re.compile(r"(?i:(?:page|next|continuation|cursor|sync)\w*token|(?:public|site)_key)$|^(?:OLD)?PWD$")
# Before Python 3.11.5, a possessive repeat of a group can end at the wrong place. An atomic group does not.
ASSIGNMENT = re.compile(
    rf"""(?ix) (?P<name>{NAME}) (?:[ ]?["']\]?(?:[ ]value)?)? (?::[ ]?str)?
    (?P<sign>[ \t]{{0,20}}(?::=|=>|[:=])[ \t]{{0,20}})
    (?: b?(?P<quote>["'])(?P<quoted>(?>(?:\\.|(?!(?P=quote))[^\\\n]){{1,4000}}))(?P=quote)
      | (?P<bare>(?>(?:[^\s"'`&;\\]|[&;](?![\w ]{{1,30}}=)){{1,4000}})) )"""
)
KEY_LINE = r"(?>(?:[\s\"',+#>-]|\\[rn])*)(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)"
# How a secret can begin, in lower case, and its pattern. Trying a pattern only where it can begin is many
# times faster than searching with it. Where there is a group named `secret`, only that part is replaced.
SHAPES = [
    (
        "-----begin",
        rf"-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY[A-Z ]{{0,6}}-----(?={KEY_LINE})"
        rf"(?:(?>(?:[^-]++|-(?!----[A-Z]))*)-----END [A-Z ]{{0,40}}-----|(?>(?:{KEY_LINE})+))",
    ),
    ("sk- sk_ rk_", r"(?<!\w)(?<!\w-)(?:sk-(?![a-z-]+(?![\w-]))[\w-]{16,}|[sr]k_live_\w{16,})"),
    ("gh github_ xox tvly-", r"\b(?:tvly-[\w-]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|xox[a-z]-[\w-]{10,})"),
    ("akia asia aiza", r"\b(?:A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35})"),
    ("eyj", r"(?<!\w)(?<!\w-)eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    ("bearer", r"Bearer (?![A-Z]?[a-z_-]+\b|[A-Z]+_[A-Z_]+\b)(?P<secret>[\w.~+/=-]{12,})"),
    ("authorization", r"""(?i)authorization[ "']{0,2}: [ "']{0,2}(?:basic|bearer|token) (?P<secret>[\w.~+/=-]{12,})"""),
    (
        "define(",
        r"""define\( ?['"]\w*(?:PASSWORD|SECRET|TOKEN|_KEY|_SALT)['"], ?(['"])(?P<secret>(?:(?!\1).){6,200})\1""",
    ),
    ("machine", r"machine \S+\s+login \S+\s+password (?P<secret>\S+)"),
    ("password", r"(?:(?<=WITH )|(?<=with ))(?i:password) '(?P<secret>[^'\s%${]{6,})'"),
    (
        "--token --passw --api-key --secret",
        r"--(?:token|password|api-key|secret) (?P<secret>(?=\S{0,200}\d)[^\s$<{\[\"']{10,})",
    ),
    ("<passw", r"(?i)<password>(?P<secret>[^\s<$%{]{6,})</"),
    ("://", r"://[^\s/:@\"']*+:(?![$%{<*\[]|(?i:pass(?:word|wd)?|pwd?)@)(?P<secret>[^\s/@\"']++)@"),
]
PATTERNS = [(start.encode(), re.compile(pattern)) for starts, pattern in SHAPES for start in starts.split()]
NAME_STARTS = [b"api", b"access", b"private", b"secret", b"token", b"passw", b"passphrase", b"pwd", b"_key", b"_pass"]
STARTS = {*NAME_STARTS, *(start for start, _ in PATTERNS)}
# Searching a long text takes time, and one search for a part rules out every start that has it.
SHARED_PARTS = {part: {start for start in STARTS if part in start} for part in (b"pass", b"--", b"k_", b"ia")}
ANY_START = re.compile(b"|".join(map(re.escape, [*STARTS, b"-----end"])))
# What `tail` shows of a private key, read backwards from its last line.
KEY_END = re.compile(r"-----END [A-Z ]{0,20}PRIVATE KEY")
KEY_TAIL = re.compile(r"\s*(?P<secret>[A-Za-z0-9+/=]+(?:\s+[A-Za-z0-9+/=]{60,})+)")

TEMPLATE = re.compile(
    r"^\$[A-Za-z_]+\d?$|^%\w+%$|^[<\[({].*[>\])}]$|^[<\[({]\w*$|\$[({]|\{\w*\}|\{\{|%\(|%s\b|^your[_-]|^(.)\1*$|\.\.\.|^[~.]?/\w+[/.]|://"
)
EXPRESSION = re.compile(r"[-+*&!=@$]*[A-Za-z_][\w.]*(?:[(\[<]|->|::|\?\.)|[=>(\[{<]|0x\w{1,16}$")
ABOUT_SECRETS = re.compile(r"(?i)pass|secret|token|key")
FIELD_WORDS = {
    "api",
    "key",
    "apikey",
    "secret",
    "token",
    "password",
    "passwd",
    "access",
    "refresh",
    "client",
    "auth",
    "x",
}
TYPES = {"string", "number", "boolean", "object", "unknown", "required", "optional", "undefined", "bytearray"}


@cache
def scanner() -> Scanner:
    """The first use on a computer compiles the rules, which takes seconds. Kingfisher keeps them in its cache."""
    return Scanner()


def find(text: str) -> Iterator[Span]:
    if "\\" in text and text.lstrip().startswith(("{", "[")):
        for escape, blank in JSON_ESCAPES.items():  # They would hide secrets. Blanking them keeps every position.
            text = text.replace(escape, blank)
    data = text.encode("ascii", "replace")  # One byte for each character, so positions agree.
    folded = data.lower()
    # Most strings are short and hold nothing, and one search that says so costs less than all the others.
    if len(data) > SHORT_CHARS or KEY_LIKE.search(data):
        yield from vendors_keys(data)
    if len(data) > SHORT_CHARS or ANY_START.search(folded):
        yield from own_shapes(text, folded)


def vendors_keys(data: bytes) -> Iterator[Span]:
    # Many rules expect a quote or a space after a key, as in code. In prose, CSV and HTML there is punctuation.
    spaced = (data + b" ").translate(PUNCTUATION).replace(b". ", b"  ")[:-1]
    for view in (data,) if spaced == data.translate(LINE_ENDS) else (data, spaced):
        for finding in scanner().scan(view):
            if finding.visible and not finding.rule_id.startswith(OWN_RULE_INSTEAD):
                yield finding.location["start_offset"], finding.location["end_offset"]


def own_shapes(text: str, folded: bytes) -> Iterator[Span]:
    absent = [part for part in SHARED_PARTS if part not in folded]
    present = {start for start in STARTS.difference(*map(SHARED_PARTS.__getitem__, absent)) if start in folded}
    for start, pattern in PATTERNS:
        for match in at_each(start, pattern, text, folded) if start in present else ():
            yield match.span(pattern.groupindex.get("secret", 0))
    for start in present.intersection(NAME_STARTS):
        yield from filter(None, map(assigned_secret, at_each(start, ASSIGNMENT, text, folded, overlap=100)))
    done = 0
    for end in at_each(b"-----end", KEY_END, text, folded) if b"--" not in absent else ():
        if tail := KEY_TAIL.match(text[done : end.start()][::-1]):
            yield end.start() - tail.end("secret"), end.start() - tail.start("secret")
        done = end.end()


def at_each(
    start: bytes, pattern: re.Pattern[str], text: str, folded: bytes, overlap: int = 0
) -> Iterator[re.Match[str]]:
    """The matches that begin at `start`. One may begin in the last `overlap` characters of the one before."""
    at = 0
    while (at := folded.find(start, at)) >= 0:
        if match := pattern.match(text, at):
            yield match
        at = max(at + 1, match.end() - overlap if match else 0)


def assigned_secret(match: re.Match[str]) -> Span | None:
    """The value in `password = ...`, unless it is code, a number of something, or a placeholder."""
    before = match.string[max(0, match.start() - 60) : match.start()]
    name = re.split(r"[^\w-]", before)[-1] + match["name"]
    if match["quote"]:
        value = match["quoted"].rstrip()
        # In input("Password: ") the quote closes a string.
        literal = not re.match(r"[\s,)\]:;]|[+%.] |\.\w+\(", value)
        start = match.start("quoted")
        return (start, start + len(value)) if literal and is_secret_field(name, value) else None
    value = match["bare"].rstrip(",;:.)]}")
    lead = before.removesuffix(name.removesuffix(match["name"]))
    in_code = value != match["bare"] or lead.endswith(("self.", "(", '"'))
    if not is_secret_field(name, value) or EXPRESSION.match(value):
        return None
    if re.fullmatch(r"[-*&!]*[A-Za-z_][\w.]*", value) and (is_type_name(value) or not looks_random(value)):
        # It could be a variable. A line of a .env or YAML file has none, and few variables end in a digit.
        setting = name.isupper() and match["sign"] == "="
        in_yaml = match["sign"].startswith(": ") and value.islower() and value not in TYPES
        plain_word = value.isalnum() and (in_yaml or (value[-1].isdigit() and not is_numbered(name, value)))
        goes_on = not name.startswith("--") and re.match(r" +[A-Za-z=|]", match.string[match.end() : match.end() + 20])
        if in_code or "." in value or not (setting or (plain_word and not goes_on)):
            return None
    return match.start("bare"), match.start("bare") + len(value)


def is_secret_field(name: str, value: str) -> bool:
    """Is this string, under this name, a secret?"""
    if len(value) < 6 or not FIELD.search(name := name[-60:]) or NOT_SECRET.search(name):
        return False
    if name.lower().endswith("authorization"):
        return bool(re.fullmatch(r"(?:\w+ )?[\w.~+/=:-]{12,}", value))
    if TEMPLATE.search(value) and not re.fullmatch(r"(?!your)[\w+/=-]{20,}", value):
        return False
    if name.endswith("_KEY") and not re.search(r"(?:API|ACCESS|PRIVATE|SECRET)_KEY$", name):
        return len(value) >= 12 and looks_random(value)  # Dictionaries and keyboards have keys too.
    if looks_random(value):
        return True
    if name.lower().endswith("token") and not re.search(r"(?i)(?:api|access|auth|refresh|bot)[_-]?token$", name):
        # Parsers and language models have tokens too.
        shortest = 8 if name.isupper() else 16
        return len(value) >= shortest and bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]+", value))
    if is_placeholder(name, value):
        return False
    return " " not in value or ("pass" in name.lower() and bool(re.fullmatch(r"[a-z0-9 ]+|.*\d.*", value)))


def is_placeholder(name: str, value: str) -> bool:
    """Such as "OPENAI_API_KEY", "client_secret", "put-key-here" or "Wrong password"."""
    words = set(re.findall(r"[^\W_]+", value.lower()))
    if words <= FIELD_WORDS | set(re.findall(r"[^\W_]+", name.lower())) or words & {"your", "here", "changeme"}:
        return True
    return bool(re.fullmatch(r"[A-Z][A-Z\d]*(_[A-Z\d]+)+", value)) or (
        " " in value and bool(ABOUT_SECRETS.search(value))
    )


def is_numbered(name: str, value: str) -> bool:
    """A variable such as response2. As a password, people do choose such a word."""
    return "pass" not in name.lower() and value[:-1].isalpha()


def is_type_name(value: str) -> bool:
    return bool(re.fullmatch(r"_?(?:[A-Z][a-z]{2,})+[A-Z]?", value))


def looks_random(value: str) -> bool:
    """Names are made of words. In a generated key, letters, capitals and digits change places all the time."""
    if " " in value or len(value) < 8:
        return False
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    changes = len(runs) - len(re.findall(r"[A-Za-z\d]+", value))
    return changes >= 3 and sum(map(len, runs)) / len(runs) < 3.2
