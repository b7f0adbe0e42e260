import inspect
import json
import runpy
import sys
from typing import Annotated, Literal, get_args, get_origin

JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def schema_of(hint) -> dict:
    """The JSON Schema of one type hint."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return schema_of(parts[0]) | {"description": parts[1]}
    if origin is Literal:
        return {"enum": list(parts)}
    if origin is list:
        return {"type": "array", "items": schema_of(parts[0])}
    return {"type": JSON_TYPES[hint]}
    ### END SOLUTION


def input_schema(function) -> dict:
    """The JSON Schema of a function's arguments."""
    ### BEGIN SOLUTION
    #> return {"type": "object"}  # Add "properties" and "required".
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        properties[name] = schema_of(parameter.annotation)
        if parameter.default is parameter.empty:
            required.append(name)
        else:
            properties[name]["default"] = parameter.default
    return {"type": "object", "properties": properties, "required": required}
    ### END SOLUTION


if __name__ == "__main__":
    tool = runpy.run_path(sys.argv[1])["tool"]
    print(json.dumps(input_schema(tool)))
