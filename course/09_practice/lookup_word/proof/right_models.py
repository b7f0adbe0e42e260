"""Async, with Pydantic for the argument and the result."""

import os
from typing import Annotated
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, StringConstraints

server = FastMCP("dictionary", mask_error_details=True)


class Meaning(BaseModel):
    part_of_speech: str
    definition: str
    example: str | None = None
    synonyms: list[str] = []


class Word(BaseModel):
    word: str
    phonetic: str | None = None
    meanings: list[Meaning]


@server.tool
async def lookup_word(word: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]):
    async with httpx.AsyncClient(timeout=float(os.environ["UPSTREAM_TIMEOUT"])) as client:
        response = await client.get(os.environ["DICTIONARY_URL"] + "/api/v2/entries/en/" + quote(word, safe=""))
    if response.status_code == 404:
        raise ToolError("No such word")
    entries = response.raise_for_status().json()
    every = [meaning for entry in entries for meaning in entry["meanings"]]
    meanings = [Meaning(part_of_speech=each["partOfSpeech"], **each["definitions"][0]) for each in every]
    return Word(**entries[0] | {"meanings": meanings})


server.run()
