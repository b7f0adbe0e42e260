import inspect
import json
import runpy
import sys
import typing

NAMES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


def convert(hint):
    match typing.get_origin(hint), typing.get_args(hint):
        case None, _:
            return {"type": NAMES[hint.__name__]}
        case typing.Annotated, (inner, words):
            return {"description": words, **convert(inner)}
        case typing.Literal, values:
            return {"enum": values, **convert(type(values[0]))}
        case _, (inner,):
            return {"items": convert(inner), "type": "array"}


tool = runpy.run_path(sys.argv[1])["tool"]
hints = typing.get_type_hints(tool, include_extras=True)
schema = {"type": "object", "properties": {}, "additionalProperties": False}
for name, parameter in reversed(inspect.signature(tool).parameters.items()):
    schema["properties"][name] = {"title": name.title(), **convert(hints[name])}
    if parameter.default is inspect.Parameter.empty:
        schema.setdefault("required", []).append(name)
    else:
        schema["properties"][name]["default"] = parameter.default
json.dump(schema, sys.stdout, indent=2)
