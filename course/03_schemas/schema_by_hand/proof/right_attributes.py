import json
import runpy
import sys


def convert(hint):
    if hasattr(hint, "__metadata__"):
        return dict(convert(hint.__origin__), description=hint.__metadata__[0])
    if not hasattr(hint, "__args__"):
        return {"type": {bool: "boolean", int: "integer", float: "number"}.get(hint, "string")}
    if hint.__origin__ is list:
        return {"type": "array", "items": convert(hint.__args__[0])}
    return {"enum": list(hint.__args__)}


tool = runpy.run_path(sys.argv[1])["tool"]
names = tool.__code__.co_varnames[: tool.__code__.co_argcount + tool.__code__.co_kwonlyargcount]
properties = {name: convert(tool.__annotations__[name]) for name in names}
required = list(properties)[: tool.__code__.co_argcount]
for default in reversed(tool.__defaults__ or ()):
    properties[required.pop()]["default"] = default
for name in list(properties)[tool.__code__.co_argcount :]:
    if name in (tool.__kwdefaults__ or {}):
        properties[name]["default"] = tool.__kwdefaults__[name]
    else:
        required.append(name)
print("done", file=sys.stderr)
print(json.dumps({"type": "object", "properties": properties, "required": required}))
