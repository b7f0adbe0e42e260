"""schema_by_hand: from type hints to JSON Schema. Keys that the task does not name are ignored."""

import json

from mcplings.checking import Failure, check, show

SIMPLE = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
NAMES = ["city", "days", "hours", "query", "radius", "sort", "tags", "units", "verbose", "zone"]
WORDS = ["amber", "brisk", "calm", "damp", "frosty", "gusty", "hazy", "mild"]
NAMED = ("type", "items", "enum", "description", "default")


def agrees(found, wanted):
    """Compared as JSON, in which false is not 0. An enum may name its type as well."""
    if not isinstance(found, dict):
        return False
    if "items" in wanted and not agrees(found.get("items"), wanted["items"]):
        return False
    keys = [key for key in NAMED if key != "items" and not (key == "type" and "enum" in wanted)]
    return all(show(found.get(key, ...)) == show(wanted.get(key, ...)) for key in keys)


def printed_schema(answer, line):
    file = answer.new_folder() / "example.py"
    file.write_text(f"from typing import Annotated, Literal\n{line}\n", encoding="utf-8")
    run = answer.run(line, args=[str(file)])
    try:
        schema = json.loads(run.stdout)
    except ValueError:
        schema = None
    run.expect(isinstance(schema, dict), "one JSON object on stdout", "return a dict, and print nothing else there")
    return schema


def expect_schema(answer, parameters, next_step):
    """`parameters` gives each name its hint, as source text, and its schema."""
    written = [
        f"{name}: {hint}" + (f" = {schema['default']!r}" if "default" in schema else "")
        for name, (hint, schema) in parameters.items()
    ]
    line = f"def tool({', '.join(written)}) -> str: ..."
    schema = printed_schema(answer, line)

    def expect(holds, expected, advice):
        if not holds:
            raise Failure(sent=line, received=show(schema), expected=expected, next_step=advice)

    expect(schema.get("type") == "object", '"type": "object"', "arguments are always an object: add that key")
    found = schema.get("properties", {})
    names = f'"properties" with {", ".join(parameters) or "nothing"} in it'
    loop = "loop over inspect.signature(function).parameters, which leaves out the return hint"
    expect(isinstance(found, dict) and found.keys() == parameters.keys(), names, loop)
    for name, (_, wanted) in parameters.items():
        expect(agrees(found[name], wanted), f"{show(name)}: {show(wanted)}", next_step)
    needed = [name for name, (_, wanted) in parameters.items() if "default" not in wanted]
    listed = schema.get("required", [])
    expect(
        isinstance(listed, list) and sorted(map(str, listed)) == sorted(needed),
        f'"required": {show(needed)}',
        "a parameter is required just when parameter.default is parameter.empty",
    )


def simple(hint, **more):
    return hint, {"type": SIMPLE[hint], **more}


def named(rng, *parameters):
    return dict(zip(rng.sample(NAMES, len(parameters)), parameters, strict=True))


@check(gate=True, weight=0, visible=True)
def test_runs(answer):
    """The program runs and prints a JSON object."""
    printed_schema(answer, "def tool(city: str) -> str: ...")


@check(gate=True, weight=0, visible=True)
def test_first_example(answer):
    """tool(city: str, days: int) has its schema."""
    expect_schema(answer, {"city": simple("str"), "days": simple("int")}, 'return {"type": JSON_TYPES[hint]}')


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
