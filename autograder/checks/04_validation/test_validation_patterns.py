"""validation_patterns: range, format, length and allowed values, tried on both sides of each boundary."""

from mcplings.checking import check, common, tagged
from visible import test_validation_patterns as visible

ONE_BAD_EACH = {"city": "", "direction": "near", "threshold": 451, "send_at": "noon"}
RULES = ("test_range", "test_format", "test_length", "test_allowed_values")

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
alerts = visible.alerts
test_good_alert = visible.test_good_alert
test_allowed_values = visible.test_allowed_values


@check(weight=2)
def test_range(alerts, rng):
    """threshold is a number from -50 to 60."""
    for threshold in (-50, 60, rng.randint(-49, 58) + 0.5):
        alerts.accepts("both ends are allowed, and so are decimals: use ge and le, or <=", threshold=threshold)
    for threshold in (-50.01, 60.01, rng.randint(61, 999), -rng.randint(51, 999)):
        alerts.refuses("set both limits: -50 <= threshold <= 60", threshold=threshold)
    alerts.refuses("NaN is neither below -50 nor above 60, so test that the value is inside the range", threshold="NaN")


@check(weight=2)
def test_format(alerts, rng):
    """send_at is a time from 00:00 to 23:59."""
    for time in ("00:00", "09:59", "19:09", "20:00", "23:59", f"{rng.randrange(24):02}:{rng.randrange(60):02}"):
        alerts.accepts("allow every hour from 00 to 23, and every minute from 00 to 59", send_at=time)
    for time in ("", "7:30", "07:3", "0730", "07.30", "ab:cd"):
        alerts.refuses("ask for exactly two digits, a colon and two digits", send_at=time)
    for time in ("24:00", "23:60", "30:00"):
        alerts.refuses(tagged("any_two_digits", "the hour stops at 23, and the minute at 59"), send_at=time)
    for time in ("07:30 pm", "at 07:30", "107:30", "07:301", "23:59:59", "07:30\n"):
        advice = tagged(
            "no_anchor",
            "match the whole text: ^(…)…$ in a Field's pattern, with any | inside the brackets, or re.fullmatch",
        )
        alerts.refuses(advice, send_at=time)


@check(weight=2)
def test_length(alerts, rng):
    """city has 1 to 60 characters, not counting white space at its ends."""
    longest = rng.randbytes(30).hex()
    for city in ("Y", "New York", longest, "é" * 60):
        alerts.accepts("allow 1 to 60 characters of any kind", city=city)
    for city in ("", longest + "x"):
        alerts.refuses("set both limits on the length, 1 and 60", city=city)
    advice = tagged("measures_before_stripping", "strip the city first, and measure what is left")
    for city in ("   ", "\t\n"):
        alerts.refuses(advice, city=city)
    alerts.accepts(advice, city=f"  {longest}\n")


@check(needs=RULES)
def test_error_names_parameter(alerts):
    """A refusal names the parameter at fault."""
    for name, value in ONE_BAD_EACH.items():
        call = alerts.create(**{name: value})
        advice = f"write {name} in the message, spelled as in the signature, so that a model knows what to fix"
        call.expect(name in call.text.lower(), f"an error that names {name}", advice)


@check(needs=RULES)
def test_refusal_saves_nothing(alerts):
    """A refused call leaves the file as it was."""
    alerts.create()
    before = alerts.lines()
    for name, value in ONE_BAD_EACH.items():
        call = alerts.create(**{name: value})
        received = "a tool error, but alerts.jsonl had changed"
        call.expect(alerts.lines() == before, "the same file", "test every rule before you open the file", received)


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
