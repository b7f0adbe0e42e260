"""JSON mode, one user message, and a Pydantic model for each route."""

import os
import re
import sys
from typing import Annotated, Literal

import openai
from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError


class City(BaseModel):
    city: str


class Query(BaseModel):
    query: str


class Weather(BaseModel):
    tool: Literal["get_weather"]
    params: City
    reason: str


class Search(BaseModel):
    tool: Literal["web_search"]
    params: Query
    reason: str


class Empty(BaseModel):
    pass


class Nothing(BaseModel):
    tool: Literal["none"]
    params: Annotated[Empty, BeforeValidator(lambda _: {})]
    reason: str


routes = TypeAdapter(Weather | Search | Nothing)
prompt = f"Route this question: {sys.argv[1]}\nAnswer in JSON that fits {routes.json_schema()}"
reply = openai.chat.completions.create(
    model=os.getenv("OPENAI_MODEL"),
    messages=[{"role": "user", "content": prompt}],
    response_format={"type": "json_object"},
    temperature=0,
    max_completion_tokens=500,
)
print("the model said:", reply.choices[0].message.content)
found = re.search(r'\{\s*".*["}\d]\s*\}', reply.choices[0].message.content or "", re.DOTALL)
try:
    route = routes.validate_json(found[0] if found else "")
except ValidationError:
    route = Nothing(tool="none", params={}, reason="unreadable")
print(route.model_dump_json(indent=2))
