"""schema_by_hand: the checks that students get."""

import json

from mcplings.checking import Failure, check, show, tagged

SIMPLE = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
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
    run.expect(
        isinstance(schema, dict),
        "one JSON object on stdout",
        tagged("debug_print", "return a dict, and print nothing else there"),
    )
    return schema


def expect_schema(answer, parameters, next_step, positional_only=False, returns=" -> str"):
    """`parameters` gives each name its hint, as source text, and its schema."""
    written = [
        f"{name}: {hint}" + (f" = {schema['default']!r}" if "default" in schema else "")
        for name, (hint, schema) in parameters.items()
    ]
    optional = ["default" in schema for _, schema in parameters.values()]
    if optional != sorted(optional):  # Python then wants them passed by name.
        written.insert(optional.index(True) + 1, "*")
    if positional_only and written:
        written.insert(1, "/")
    line = f"def tool({', '.join(written)}){returns}: ..."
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


@check(gate=True, weight=0, visible=True)
def test_runs(answer):
    """The program runs and prints a JSON object."""
    printed_schema(answer, "def tool(city: str) -> str: ...")


@check(gate=True, weight=0, visible=True)
def test_first_example(answer):
    """tool(city: str, days: int) has its schema."""
    expect_schema(answer, {"city": simple("str"), "days": simple("int")}, 'return {"type": JSON_TYPES[hint]}')
