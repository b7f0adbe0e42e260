import json
import os
import re
import sys
from contextlib import suppress

from openai import OpenAI

MODEL = os.environ["OPENAI_MODEL"]
PARAMETER = {"get_weather": "city", "web_search": "query"}
NO_TOOL = {"tool": "none", "params": {}, "reason": "The model's reply could not be used."}

llm = OpenAI()

### BEGIN SOLUTION
#> PROMPT = "..."  # Tell the model what it can choose from, and how to reply.
PROMPT = """Choose the tool that answers the user's question:
- get_weather(city): the current weather in a city
- web_search(query): news, and facts that you may not know
- none: anything else
Reply with JSON only: {"tool": "...", "params": {...}, "reason": "..."}"""


def json_in(text: str) -> dict:
    """The first JSON object in the text, or an empty one."""
    for brace in re.finditer("{", text):
        with suppress(ValueError):
            return json.JSONDecoder().raw_decode(text, brace.start())[0]
    return {}


### END SOLUTION


def route(question: str) -> dict:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": question}]
    text = llm.chat.completions.create(model=MODEL, messages=messages).choices[0].message.content
    try:
        choice = json_in(text or "")
        tool, params, reason = choice["tool"], choice["params"], choice["reason"]
    except KeyError:
        return NO_TOOL
    if not isinstance(tool, str):
        return NO_TOOL
    if tool == "none" or (tool in PARAMETER and isinstance(params, dict) and PARAMETER[tool] in params):
        return {"tool": tool, "params": {} if tool == "none" else params, "reason": reason}
    return NO_TOOL
    ### END SOLUTION


if __name__ == "__main__":
    print(json.dumps(route(sys.argv[1])))
