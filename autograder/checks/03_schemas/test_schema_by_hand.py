"""schema_by_hand: from type hints to JSON Schema. Keys that the task does not name are ignored."""

from mcplings.checking import check, every, for_all, lists_of, numbers, several, texts
from visible import test_schema_by_hand as visible
from visible.test_schema_by_hand import SIMPLE, expect_schema, simple

NAMES = ["city", "days", "type", "items", "default", "required", "title", "_page", "userId", "args", "self"]
NAMES += ["cls", "ctx", "context", "kwargs", "größe", "from_", "properties", "description", "enum"]
VALUES = {"str": texts.awkward, "int": numbers.whole, "float": numbers.fraction, "bool": lambda rng: True}
FALSY = {"str": "", "int": 0, "float": 0.0, "bool": False}


def expect_hints(answer, hints, next_step, names=NAMES[:2], **options):
    """One run for a whole list of hints, since a run costs far more than a parameter."""
    names = [names[place] if place < len(names) else f"value_{place}" for place in range(len(hints))]
    expect_schema(answer, dict(zip(names, hints, strict=True)), next_step, **options)


# Each generator gives a hint as source text, and its schema.


def plain(rng):
    return simple(rng.choice(list(SIMPLE)))


def list_of(inner):
    return f"list[{inner[0]}]", {"type": "array", "items": inner[1]}


def literal_of(values):
    return f"Literal{values!r}", {"enum": values}


def described(inner, words):
    return f"Annotated[{inner[0]}, {words!r}]", inner[1] | {"description": words}


def literal(rng):
    """Its values are always in one order, since typing's cache takes two orders for the same hint."""
    values = several(rng, rng.choice([texts.word, numbers.whole, texts.awkward]), 1, 4)
    return literal_of(sorted(set(values), reverse=True))


def any_hint(rng, depth=3, may_describe=True):
    kind = rng.choice(["plain", "literal", *["list", "list", *["described"] * 2 * may_describe] * bool(depth)])
    if kind == "described":
        return described(any_hint(rng, depth - 1, may_describe=False), texts.awkward(rng))
    if kind == "list":
        return list_of(any_hint(rng, depth - 1))
    return literal(rng) if kind == "literal" else plain(rng)


def with_default(rng, hint):
    return hint[0], hint[1] | {"default": value_of(rng, hint[1])}


def value_of(rng, schema):
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if "items" in schema:
        return several(rng, lambda rng: value_of(rng, schema["items"]), 0, 2)
    name = next(name for name, kind in SIMPLE.items() if kind == schema["type"])
    return rng.choice([FALSY[name], VALUES[name](rng)])


def perhaps_optional(hint):
    return lambda rng: rng.choice([made := hint(rng), with_default(rng, made)])


def all_of(*hints):
    return lambda rng: every(rng, hints)


PLAIN = [simple(name) for name in SIMPLE]
LETTERS = literal_of(["b", "a"])
LITERALS = [LETTERS, literal_of(["only"]), literal_of([10, 2, 0]), literal_of(["a", "A", " a", ""])]
LITERALS += [
    literal_of(["a", "b"]),
    literal_of(["auto", None]),
    literal_of([True, False]),
    literal_of(["1", 1, 0, True]),
    literal_of([f"size {number}" for number in range(120)]),
]
DEEP = list_of(list_of(list_of(list_of(list_of(list_of(PLAIN[1]))))))
INSIDE_ONE_ANOTHER = [
    list_of(LETTERS),
    list_of(described(PLAIN[0], "a tag")),
    described(LETTERS, "a letter"),
    described(list_of(described(LETTERS, "a letter")), "some letters"),
    ("list[str]", list_of(PLAIN[0])[1] | {"default": []}),
    (LETTERS[0], LETTERS[1] | {"default": "a"}),
    ("Annotated[int, 'a count']", {"type": "integer", "description": "a count", "default": 0}),
    simple("str", default=None),
    described(PLAIN[0], ""),
    described(PLAIN[0], " two  Lines\n  of " + "many " * 60),
    ("list[int]", list_of(PLAIN[1])[1] | {"default": [3, 1, 1]}),
    simple("str", default=" As  it is "),
    simple("float", default=0.123456789012),
    ("list[int]", list_of(PLAIN[1])[1] | {"default": None}),
    (LETTERS[0], LETTERS[1] | {"default": None}),
    simple("float", default=2),
    simple("bool", default=True),
    simple("str", default="None"),
    simple("int", default=-(2**53) - 1),
    ("list[list[str]]", list_of(list_of(PLAIN[0]))[1] | {"default": [["b", "a"], []]}),
]

test_runs = visible.test_runs
test_first_example = visible.test_first_example


@check(gate=True, weight=2)
@for_all(hints=lambda rng: every(rng, PLAIN) + several(rng, plain, 1, 4), cases=1)
def test_simple_types(answer, hints):
    """It knows the four simple types."""
    expect_hints(answer, hints, "look the hint up in JSON_TYPES; a bool is also an int")


@check(weight=2)
@for_all(
    hints=lists_of(lambda rng: with_default(rng, plain(rng)), 4, 8),
    always=[
        all_of(
            *PLAIN, *(simple(name, default=value) for name, value in FALSY.items()), simple("int", default=5), PLAIN[0]
        ),
        [],
    ],
    cases=1,
)
def test_defaults(answer, hints):
    """A parameter with a default is optional, and shows its default. A function may have no parameters."""
    advice = "test `parameter.default is parameter.empty`, and not its truth; and make a new dict for each parameter"
    expect_hints(answer, hints, advice, NAMES, returns="")


def nested_list(rng):
    hint = plain(rng)
    for _ in range(rng.randint(1, 4)):
        hint = list_of(hint)
    return hint


@check(weight=2)
@for_all(hints=lambda rng: every(rng, [*map(list_of, PLAIN), DEEP]) + several(rng, nested_list), cases=1)
def test_lists(answer, hints):
    """list[X] is an array of X."""
    expect_hints(answer, hints, "get_origin(hint) is list; call schema_of on get_args(hint)[0] for the items")


@check(weight=1)
@for_all(hints=lambda rng: every(rng, LITERALS) + several(rng, literal, 1), cases=1)
def test_literals(answer, hints):
    """A Literal is an enum."""
    expect_hints(answer, hints, "get_origin(hint) is Literal, and list(get_args(hint)) is the enum, just as it is")


@check(weight=2)
@for_all(hints=lambda rng: every(rng, PLAIN), words=texts.awkward, cases=1)
def test_descriptions(answer, hints, words):
    """Annotated adds a description."""
    advice = (
        "get_args(hint) is the inner hint and then the words; get_type_hints drops those unless include_extras=True"
    )
    expect_hints(answer, [*(described(hint, f"The {words}.") for hint in hints), *hints], advice)


@check(needs=("test_defaults", "test_lists", "test_literals", "test_descriptions"))
@for_all(hints=lists_of(perhaps_optional(any_hint), 6, 12), always=[all_of(*INSIDE_ONE_ANOTHER)], cases=2)
def test_hints_inside_hints(answer, hints):
    """The kinds of hint work inside one another."""
    expect_hints(
        answer,
        hints,
        "let schema_of call itself for the inner hint, whatever that is",
        NAMES,
        positional_only=True,
        returns=" -> dict | None",
    )
