import family
import visible_checks as visible
from family import PLAIN, PRIVATE
from mcplings.checking import check, coined, for_all, several, texts
from visible_checks import V

library = visible.library
test_starts = visible.test_starts
test_form = visible.test_form
test_public = visible.test_public
test_chosen = visible.test_chosen
test_index = visible.test_index
test_prompt = visible.test_prompt

PLAIN_CASES = ("test_public", "test_chosen", "test_index", "test_prompt")
NEAR = [{"status": "unpublished"}, {"tags": ["international"]}, {"embargo": None}, {"approved_by": ["u1", "u1"]}]
NEAR += [{"embargo": "2001-01-01"}, {"tags": ["new", "internal"]}]
SECRET = {key: value for keys in PRIVATE for key, value in keys.items()}
BEST = {"saved": "2027-01-01", "up": 99, "typos": 0, "text": "Not for anyone's eyes."}
TIES = [("a", {"text": text}, number) for text, number in (("Two.", 2), ("Ten.", 10), ("Six.", 6))]
HIDDEN_BEST = [("a", {}, 1), ("b", {}, 1), ("b", SECRET | BEST, 2), ("b", SECRET | {"saved": "2020-01-01"}, 3)]
EDGES = [TIES, [*HIDDEN_BEST, ("c", SECRET, 1)], [(f"n{9 - place}", keys, 1) for place, keys in enumerate(NEAR)]]
EDGES += [[("a", {"up": 9, "down": 8, "text": "Argued."}, 2), ("a", {}, 1), ("B", {}, 1)]]


def entry(rng):
    keys = {"saved": f"2026-0{rng.randint(1, 3)}-01", "text": "\n".join(several(rng, texts.word, 1, 2))}
    keys |= {key: rng.randint(0, 2) for key in ("up", "down", "typos")}
    return rng.choice("abc"), keys | rng.choice([{}, {}, {}, *PRIVATE, *NEAR]), rng.randint(1, 3)


def expected(rows):
    """No name has the same revision twice."""
    entries = {(name, number): PLAIN | {"name": name, "revision": number} | keys for name, keys, number in rows}
    return family.expected(vars(V), list(entries.values()))


@check(weight=2.2, needs=PLAIN_CASES)
@for_all(rows=lambda rng: several(rng, entry, 2, 7), always=EDGES, cases=4)
def test_any_revisions(library, rows):
    """The right revision is served, among private ones and in a tie."""
    advice = "drop what is not public first, by the rule's exact words; then pick, with `revision` for a tie"
    library.expect_pages(expected(rows), advice)


@check(weight=2, needs=PLAIN_CASES)
@for_all(rows=lambda rng: several(rng, entry, 2, 7), always=[[], *EDGES], cases=6)
def test_any_index(library, rows):
    """The index is right for any file."""
    library.expect_index(expected(rows), "sort by the public revisions alone, and then by the name")


@check(weight=1.5, needs=PLAIN_CASES)
@for_all(name=lambda rng: f"a{texts.awkward(rng)}z", always=["a/b?c#d é東%20z"], cases=2)
def test_any_name(library, name):
    """A name with punctuation is listed and read."""
    planted = expected([(name, {"text": "Café 東京"}, 1)])
    library.expect_index(planted, "escape the name once")
    library.expect_pages(planted, "FastMCP has decoded the name already, so use it as it comes")


@check(weight=1.5, needs=PLAIN_CASES)
@for_all(rows=lambda rng: several(rng, entry, 1, 3), always=EDGES[:2], cases=1)
def test_any_prompt(library, rng, rows):
    """The prompt uses the served revision, and an unknown name is an error."""
    planted, unknown = expected(rows), coined(rng)
    library.expect_pages(planted | {"contents": {unknown: None}}, visible.REFUSE)
    for name, messages in (planted["prompts"] | {unknown: None}).items():
        library.expect_prompt(name, messages, "take the text from the revision that the template serves")
    if V.messages == "language":
        library.plant([PLAIN | {"name": "a"}])
        messages = family.messages(vars(V), PLAIN["text"], unknown)
        library.expect_prompt("a", messages, "put the given language into the text", language=unknown)
