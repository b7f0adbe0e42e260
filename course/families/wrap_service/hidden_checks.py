import family
import visible_checks as visible
from mcplings.checking import check, coined, faults, for_all, several, texts
from visible_checks import MARKS, PLAIN, V, expect_report

service, server = visible.service, visible.server
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_example = visible.test_example
test_left_out = visible.test_left_out

LOOK_LEFT_OUT = [{"status": "not cancelled"}, {"tags": ["tested", "latest"]}, {"tags": []}, {"status": "held"}]
KEPT = [PLAIN, {"status": "ready"}, *(PLAIN | keys for keys in LOOK_LEFT_OUT)]
OUT = [PLAIN | keys for keys in MARKS[V.left_out]]
WEIGHTS = [500, 1, 1999, 20_000, 1_204_500, 3_000_000]


def item(rng):
    return rng.randint(1, 50_000), rng.choice([*KEPT, *OUT])


def expect_items(server, service, name, items, if_count, if_kg, page_size=20):
    service.plant(name, items, page_size)
    weights = [grams / 1000 for grams, keys in items if keys not in OUT]
    kg = family.FIGURES[V.figure](weights) if weights else 0
    expect_report(server, service, name, len(weights), kg, if_count, if_kg)


@check(weight=2)
@for_all(
    items=lambda rng: several(rng, item, 0, 6),
    always=[
        [],
        [(700, OUT[0])],
        [(1000 + 37 * number**2, keys) for number, keys in enumerate(KEPT + OUT)],
        *([(grams, PLAIN), (other, PLAIN)] for grams, other in zip(WEIGHTS[:3], WEIGHTS[3:], strict=True)),
    ],
    cases=2,
)
def test_any_items(server, service, rng, items):
    """The figures are right for any items, or none."""
    if_kg = "read Weights again: mind each form of a weight and each key that may be missing, and round only at the end"
    if not any(keys not in OUT for _, keys in items):
        if_kg = "when no item counts, return 0 for both before you work anything out"
    expect_items(server, service, coined(rng), items, "read again just which items are left out", if_kg)


@check(weight=2.5)
@for_all(
    items=lambda rng: several(rng, item, 3, 7),
    size=lambda rng: rng.randint(2, 3),
    always=[([(900, PLAIN), (100, OUT[0]), (200, OUT[0]), (300, OUT[0]), (5000, PLAIN), (70, PLAIN)], 2)],
    cases=2,
)
def test_pages(server, service, rng, items, size):
    """Every page is read, once."""
    advice = f"ask with `{V.paging}` until the last page, and leave items out only once you have them all"
    expect_items(server, service, coined(rng), items, advice, advice, size)


@check(weight=1)
@for_all(name=lambda rng: f"a{texts.awkward(rng)}z", always=["a/b?c#d&e=f+g%20 é東z"], cases=2)
def test_any_name(server, service, rng, name):
    """Any name reaches the service whole."""
    advice = "let the HTTP library escape the name, or quote(name, safe='') where it is part of the path"
    expect_items(server, service, name, [(rng.randint(1, 9000), PLAIN), (9500, PLAIN)], advice, advice)


@check(weight=1)
def test_unknown_name(server, service, rng):
    """An unknown name is a tool error."""
    call = server.call(V.tool, **{V.place: coined(rng)}).given("the service does not know that name")
    sign = "the status" if V.errors == "status" else f"`{V.errors}` in the reply"
    call.expect_error(f"look at {sign}, and raise ToolError: a count of 0 would mislead the model", [service.key])


@check(weight=1)
@for_all(
    fault=faults.failure,
    later=lambda rng: rng.choice([False, True]),
    always=[(faults.Fault(500, "good"), True), (faults.Fault(401), False), (faults.DROPS[0], True)],
    cases=1,
)
def test_failing_service(server, service, rng, fault, later):
    """A failure on any page is a tool error that does not show the key."""
    service.plant(name := coined(rng), [(grams, PLAIN) for grams in (100, 200, 300)], page_size=2)

    def respond(request):
        is_first = service.start_of(request, service.places[name]) == 0
        return service.respond(request) if later and is_first else fault.reply(service, request)

    with service.answering(respond):
        call = server.call(V.tool, **{V.place: name})
    call.given(f"on the {'second' if later else 'first'} page, the service {fault}")
    call.expect_error("look at the status of every page, and raise ToolError: half a sum is wrong", [service.key])
