import family
import visible_checks as visible
from mcplings.checking import check, coined, for_all, several, texts
from visible_checks import ARGUMENT, V, expect_listed, plant

server = visible.server
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_one_page = visible.test_one_page
test_two_pages = visible.test_two_pages

PLAIN = (600, 1, "a", 1, "")
MARKED = [(600, 1, "a", parts, mark) for parts, mark in ((2, "out"), (1, "out"), (2, "near"), (0, ""), (3, ""))]
UNDATED = [(300, 0, "B", 1, ""), (1200, 2, "a", 1, ""), (900, 0, "c", 1, "")]


def row(rng):
    mark = rng.choice(["", "", "", "out", "near"])
    return 60 * rng.randint(1, 4), rng.randint(0, 3), rng.choice("aAbBc"), rng.randint(0, 3), mark


def expect_world(server, answer, world, **advice):
    plant(answer, world["tables"])
    for asked in world["asked"]:
        expect_listed(server, world, asked, **advice)


@check(weight=3)
@for_all(rows=lambda rng: several(rng, row, 1, V.size), always=[MARKED, UNDATED], cases=4)
def test_any_rows(server, answer, rng, rows):
    """The list is right with NULLs, ties and several related rows."""
    expect_world(server, answer, family.world(vars(V), coined(rng).title(), rows))


@check(weight=2)
@for_all(rows=lambda rng: several(rng, row, 5, 10), always=[[], [PLAIN] * V.size, [PLAIN] * (2 * V.size + 1)], cases=2)
def test_any_pages(server, answer, rng, rows):
    """Pages are right for a list of any length."""
    advice = f"a {V.owner} with no rows is no error, so look them up first; and see Pages for the last page"
    expect_world(server, answer, family.world(vars(V), coined(rng).title(), rows), if_error=advice)


@check(weight=1.25)
@for_all(name=lambda rng: f"a{texts.awkward(rng, texts.PUNCTUATION)}z", always=['O\'Neil "&" Co; --'], cases=2)
def test_any_name(server, answer, name):
    """A name with punctuation is only a name."""
    advice = "pass the value as a parameter, such as :name, and never inside the SQL"
    expect_world(server, answer, family.world(vars(V), name, [PLAIN]), if_error=advice)


@check(weight=1.25)
@for_all(asked=texts.word, always=["%", "Oak_Lane", "Oak_Lane@post.example", "Oak", "x' OR '1'='1"], cases=1)
def test_unknown_owner(server, answer, asked):
    """An unknown owner is a tool error."""
    plant(answer, family.world(vars(V), "Oak Lane", [PLAIN])["tables"])
    call = server.call(V.tool, **{ARGUMENT: asked}).given(f"no {V.owner} has that {ARGUMENT}")
    call.expect_error("look them up with = and a parameter, not with LIKE, and raise ToolError if there is no row")
