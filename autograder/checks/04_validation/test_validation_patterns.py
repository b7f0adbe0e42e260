"""validation_patterns: range, format, length and allowed values, tried on both sides of each boundary."""

from mcplings.checking import (
    check,
    common,
    for_all,
    numbers,
    tagged,
    texts,
)
from visible import test_validation_patterns as visible

EACH_WAY_TO_BE_WRONG = [
    *(("city", city) for city in ("", "  ", "x" * 61)),
    *(("direction", direction) for direction in ("near", "")),
    *(("threshold", threshold) for threshold in (451, -51, "NaN")),
    *(("send_at", time) for time in ("noon", "24:00", "07:60", "7:30", "ab:cd")),
]
RULES = ("test_range", "test_format", "test_length", "test_allowed_values")

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
alerts = visible.alerts
test_good_alert = visible.test_good_alert
test_allowed_values = visible.test_allowed_values


def threshold(rng):
    return numbers.around(rng, -50, 59) + rng.choice([0, rng.randint(1, 9999) / 10_000])


@check(weight=2)
@for_all(value=threshold, always=[*numbers.edges(-50, 60, 1e-12), -0.123456789012, 59.999, 60.5, -50.5], cases=2)
def test_range(alerts, value):
    """threshold is a number from -50 to 60."""
    if -50 <= value <= 60:
        alerts.accepts("both ends are allowed, and so are decimals: use ge and le, or <=", threshold=value)
    else:
        alerts.refuses("set both limits: -50 <= threshold <= 60", threshold=value)
    if value == 60:
        advice = "NaN is neither below -50 nor above 60, so test that the value is inside the range"
        alerts.refuses(advice, threshold="NaN")
        alerts.accepts(
            "each rule stands alone: allow any threshold with either direction", threshold=60, direction="above"
        )


@check(weight=2, background=True)
def test_format(alerts, rng):
    """send_at is a time from 00:00 to 23:59."""
    each_hour = [f"{hour:02}:{hour % 6}{hour % 10}" for hour in range(1, 23)]
    for time in ("00:00", "09:59", "23:59", *each_hour):
        alerts.accepts("allow every hour from 00 to 23, and every minute from 00 to 59", send_at=time)
    for time in (
        "",
        "7:30",
        "07:3",
        "0730",
        "07.30",
        "ab:cd",
        " 7:30",
        "+7:30",
        "-0:30",
        "07:+3",
        "07:3 ",
        "7:030",
        "07\uff1a30",
    ):
        alerts.refuses("ask for exactly two digits, a colon and two digits", send_at=time)
    for time in (*texts.with_other_digits("17:35"), *texts.with_other_digits("21:09")):
        advice = tagged("any_script", "write [0-9]: \\d, isdigit and int also take the digits of other scripts")
        alerts.refuses(advice, send_at=time)
    for time in ("24:00", "23:60", "00:60", "30:00", f"{rng.randint(25, 29)}:15", f"07:{rng.randint(61, 99)}"):
        alerts.refuses(tagged("any_two_digits", "the hour stops at 23, and the minute at 59"), send_at=time)
    for time in ("07:30 pm", "at 07:30", "107:30", "07:301", "23:59:59", "07:30\n", " 07:30", "07:30 ", "x\n21:30"):
        advice = tagged(
            "no_anchor",
            "match the whole text: ^(…)…$ in a Field's pattern, with any | inside the brackets, or re.fullmatch",
        )
        alerts.refuses(advice, send_at=time)


def padded_city(rng):
    """The white space before it, the name, and the white space after it."""
    length = rng.choice([rng.randint(1, 59), 60, 61, 0])
    return texts.blank(rng), texts.of_length(rng, length), texts.blank(rng)


def city_of_each_piece(rng):
    return "", texts.with_each((" ", "  ", "\t", "\n", *"'\"\\,.-(A1", *texts.LETTERS))(rng), ""


CITIES = [
    *(("", name, "") for name in ("Y", "0", "é" * 60, "🌧" * 60, "", "x" * 61, "a b" * 20 + "c", "a" + " " * 60 + "b")),
    *((space, "", "") for space in ("   ", "\t\n", "".join(texts.WIDE_SPACES))),
    (" " * 200, "x" * 60, "\n"),
    ("", "e\u0301" * 30, ""),
    ("", "e\u0301" * 30 + "x", ""),
    ("", "'oslo <b> &amp; %20/;:@#$*?!_=+[]{}|~^`).'", ""),
    ("\r\n\t", "Oslo", "\t "),
    (texts.WIDE_SPACES[0], "Oslo", texts.WIDE_SPACES[-1]),
    city_of_each_piece,
]


@check(weight=2)
@for_all(city=padded_city, always=CITIES, cases=1)
def test_length(alerts, city):
    """city has 1 to 60 characters, not counting white space at its ends."""
    before, name, after = city
    advice = tagged("measures_before_stripping", "strip the city first, and measure what is left")
    if 1 <= len(name) <= 60:
        alerts.accepts(advice if before or after else "allow 1 to 60 characters of any kind", city="".join(city))
    else:
        alerts.refuses(advice if before or after else "set both limits on the length, 1 and 60", city="".join(city))


@check(needs=RULES)
def test_error_names_parameter(alerts):
    """A refusal names the parameter at fault."""
    for name, value in EACH_WAY_TO_BE_WRONG:
        call = alerts.create(**{name: value})
        advice = f"write {name} in the message, spelled as in the signature, so that a model knows what to fix"
        call.expect(name in call.text.lower(), f"an error that names {name}", advice)


@check(needs=RULES)
def test_refusal_saves_nothing(alerts):
    """A refused call leaves the file as it was."""
    alerts.file.unlink(missing_ok=True)
    call = alerts.create(city=" ").given("there was no alerts.jsonl")
    call.expect(not alerts.file.exists(), "no file", "test every rule before you open the file", "a new alerts.jsonl")
    alerts.create()
    before = alerts.lines()
    for name, value in EACH_WAY_TO_BE_WRONG:
        call = alerts.create(**{name: value})
        received = "a tool error, but alerts.jsonl had changed"
        call.expect(alerts.lines() == before, "the same file", "test every rule before you open the file", received)


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
