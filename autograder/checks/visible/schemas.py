"""What the checks of lesson 3 ask of one property of a schema."""

from mcplings.checking import show, tagged, types

HINTS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


def expect_type(tool, name, schema, kind):
    tool.expect(
        types(schema) - {"null"} == {kind},
        received={name: schema},
        expected=f'{name} with "type": "{kind}"',
        next_step=tagged("limit_is_a_float", f"give it the type hint {HINTS[kind]}"),
    )


def expect_not_null(tool, name, schema):
    tool.expect(
        "null" not in types(schema),
        received={name: schema},
        expected=f"a type for {name} that does not allow null",
        next_step=tagged(
            "nullable", "leave out `| None`, which allows null; only a default makes a parameter optional"
        ),
    )


def expect_required(tool, name, required):
    tool.expect(
        name in required,
        received={"required": required},
        expected=f"{name} among the required",
        next_step=f"give {name} no default",
    )


def expect_default(tool, name, value):
    schema = tool.parameters[name]
    tool.expect(
        name not in tool.required and show(schema.get("default")) == show(value),
        received=f"{name} is required" if name in tool.required else {name: schema},
        expected=f'{name} optional, with "default": {show(value)}',
        next_step=f"write the default in the signature, after the hint: = {value!r}",
    )
