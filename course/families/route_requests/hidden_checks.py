import family
import visible_checks as visible
from mcplings.checking import check, coined, for_all, one_of, several
from visible_checks import V

desk = visible.desk
test_one_call = visible.test_one_call
test_offered = visible.test_offered
test_calls = visible.test_calls
test_arguments = visible.test_arguments
test_server = visible.test_server
test_fallback = visible.test_fallback

PLAIN_CASES = ("test_offered", "test_calls", "test_arguments", "test_server", "test_fallback")
TIED, EASTERN, LISTING = f"{V.thing}_history", f"{V.thing}_admin_contact", f"list_{V.thing}s"
(LEFT_OUT,) = V.tools.keys() - V.offer
GOOD = (V.western, {"id": 7})
UNUSABLE = [(LEFT_OUT, {"id": 1, "other": "x"}), ("made_up", {}), (V.western, '{"id": 1'), (V.western, "[1]")]
EDGES = [
    [[(TIED, {"id": 2})]],
    [[(LISTING, {"id": family.BROKEN_ID, "note": "", "limit": 5, "size": "\ta b\n"})]],
    [[(EASTERN, {"id": 5})]],
    [[(LISTING, {"id": 0, "note": None}), (LISTING, {"note": None, "id": 0})]],
]


def call(rng):
    more = rng.choice([{}, {"detail": " all "}, {"extra": None}])
    return rng.choice([V.shared, TIED, EASTERN, V.western]), {"id": rng.choice([2, 1, family.BROKEN_ID]), **more}


def replies(item, most):
    """To a few questions, each with one turn of calls."""
    return lambda rng: several(rng, lambda rng: [several(rng, item, 1, 3)], 1, most)


def expect_routed(desk, rng, script):
    host = family.Host(vars(V))
    cases = [host.play(f"What about {coined(rng)} number {number}?", turns) for number, turns in enumerate(script)]
    desk.play(cases)
    for case in cases:
        desk.expect(case)


# One case carries the boundaries and the search, since each case starts the program.
@check(weight=4, needs=PLAIN_CASES)
@for_all(script=lambda rng: EDGES + replies(call, 3)(rng), cases=1)
def test_any_calls(desk, rng, script):
    """The rules hold together, on any calls."""
    expect_routed(desk, rng, script)


@check(weight=3.25, needs=PLAIN_CASES)
@for_all(
    script=lambda rng: [[[*UNUSABLE, GOOD, *UNUSABLE]], [UNUSABLE], *replies(one_of(*UNUSABLE, GOOD), 2)(rng)], cases=1
)
def test_unusable_calls(desk, rng, script):
    """A call that is not usable is ignored."""
    expect_routed(desk, rng, script)
