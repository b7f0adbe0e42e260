"""structured_output: the checks that students get."""

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from mcplings.checking import check, common, properties, show, tagged, types

NUMBER = {"number", "integer"}
FIELDS = {"city": {"string"}, "celsius": NUMBER, "humidity": NUMBER, "condition": {"string"}}
CONVERT = tagged(
    "promises_numbers_and_sends_strings",
    "the service sends numbers as strings: convert them with int(), or return a Pydantic model, which does",
)

test_starts = common.starts
test_has_tool = common.has_tool("get_conditions", "city")


def expect_conditions(server, asked, place):
    call = server.call("get_conditions", city=asked)
    call.expect_success(CONVERT)
    result = call.structured
    call.expect(isinstance(result, dict), "structured content", "return an instance of your model, and not text")
    broken = best_match(Draft202012Validator(server.tool("get_conditions").output_schema).iter_errors(result))
    call.expect(not broken, f"a result that obeys the output schema, but {broken and broken.message}", CONVERT)
    wanted = {"city": place.name, "celsius": place.temp_c, "humidity": place.humidity, "condition": place.condition}
    for name, value in wanted.items():
        advice = f"take {name} from the part of the report that the task's table names"
        call.expect(result.get(name) == value, f"{name}: {show(value)}", advice, f"{name}: {show(result.get(name))}")


@check(gate=True, weight=2, visible=True)
def test_schema(server):
    """The output schema names the four fields and their types."""
    tool = server.tool("get_conditions")
    fields = properties(tool.output_schema)
    for name, kinds in FIELDS.items():
        tool.expect(
            name in fields,
            received=f"the output schema {show(tool.output_schema)}" if tool.output_schema else "no output schema",
            expected=f"an output schema with the property {name}",
            next_step=tagged(
                "plain_dict",
                "write a Pydantic model with the four fields, and make it the return hint; dict names no fields",
            ),
        )
        wanted, hint = ("a number", "int or float") if kinds == NUMBER else ("a string", "str")
        found = types(fields[name])
        tool.expect(found and found <= kinds, f"{name} as {wanted}", f"hint it as {hint}", {name: fields[name]})


@check(gate=True, weight=0, visible=True)
def test_mumbai(server, wttr):
    """The result for Mumbai obeys the schema."""
    expect_conditions(server, "Mumbai", wttr.places["mumbai"])
