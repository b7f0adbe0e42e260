"""schema_by_hand: from type hints to JSON Schema. Keys that the task does not name are ignored."""

from mcplings.checking import check
from visible import test_schema_by_hand as visible
from visible.test_schema_by_hand import SIMPLE, expect_schema, simple

NAMES = ["city", "days", "hours", "query", "radius", "sort", "tags", "units", "verbose", "zone"]
WORDS = ["amber", "brisk", "calm", "damp", "frosty", "gusty", "hazy", "mild"]


def named(rng, *parameters):
    return dict(zip(rng.sample(NAMES, len(parameters)), parameters, strict=True))


test_runs = visible.test_runs
test_first_example = visible.test_first_example


@check(gate=True, weight=2)
def test_simple_types(answer, rng):
    """It knows the four simple types, and a function with no parameters."""
    hints = rng.sample(list(SIMPLE), len(SIMPLE))
    expect_schema(answer, named(rng, *map(simple, hints)), "look the hint up in JSON_TYPES; a bool is also an int")
    expect_schema(answer, {}, "")


@check(weight=2)
def test_defaults(answer, rng):
    """A parameter with a default is optional, and shows its default."""
    optional = [simple("int", default=rng.randint(2, 99)), simple("int", default=0)]
    optional += [simple("bool", default=False), simple("str", default="")]
    advice = "test `parameter.default is parameter.empty`, and not its truth; and make a new dict for each parameter"
    expect_schema(answer, named(rng, simple("int"), *optional), advice)


@check(weight=2)
def test_lists(answer, rng):
    """list[X] is an array of X."""
    hint, schema = simple(rng.choice(list(SIMPLE)))
    flat = {"type": "array", "items": schema}
    parameters = named(rng, (f"list[{hint}]", flat), (f"list[list[{hint}]]", {"type": "array", "items": flat}))
    expect_schema(answer, parameters, "get_origin(hint) is list; call schema_of on get_args(hint)[0] for the items")


@check(weight=1)
def test_literals(answer, rng):
    """A Literal is an enum."""
    choices = [rng.sample(WORDS, 3), rng.sample(range(1, 50), 2)]
    parameters = named(rng, *[(f"Literal{values!r}", {"enum": values}) for values in choices])
    expect_schema(answer, parameters, "get_origin(hint) is Literal, and get_args(hint) holds the values")


@check(weight=2)
def test_descriptions(answer, rng):
    """Annotated adds a description."""
    words = " and ".join(rng.sample(WORDS, 2))
    parameters = named(rng, (f"Annotated[float, {words!r}]", {"type": "number", "description": words}), simple("float"))
    advice = (
        "get_args(hint) is the inner hint and then the words; get_type_hints drops those unless include_extras=True"
    )
    expect_schema(answer, parameters, advice)


@check(needs=("test_defaults", "test_lists", "test_literals", "test_descriptions"))
def test_hints_inside_hints(answer, rng):
    """The kinds of hint work inside one another."""
    *values, words = rng.sample(WORDS, 3)
    schema = {"type": "array", "items": {"enum": values}, "description": words, "default": values[:1]}
    parameters = named(rng, (f"Annotated[list[Literal{values!r}], {words!r}]", schema))
    expect_schema(answer, parameters, "let schema_of call itself for the inner hint, whatever that is")
