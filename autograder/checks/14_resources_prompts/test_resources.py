"""resources: a text, a list and a picture, each read afresh."""

import base64
from pathlib import Path

from contents import REFUSE, expect_labels, read
from mcplings.checking import check, coined, common, joined, shorten, show, tagged, texts
from trees import rewrite
from visible import test_resources as visible
from visible.test_resources import PNG, TYPES, find

FILES = {"station://notes": "notes.md", "station://cities": "cities.txt", "station://map": "map.png"}
AFRESH = tagged("reads_once", "read the file inside the function, so that it is read for every request")

_furnished = visible._furnished


def expect_notes(server, answer, text, write=rewrite):
    write(answer.workspace / "notes.md", text.encode())
    got = read(server, "station://notes").given("notes.md had just been written")
    content = got.expect_content("text/markdown")
    got.expect("text" in content, "text, and not a blob", 'return a str: use read_text(encoding="utf-8")')
    got.expect(content["text"] == text, show(text), joined(AFRESH, "read it as UTF-8, and return it as it is"))


test_starts = visible.test_starts
test_listed = visible.test_listed
test_first_read = visible.test_first_read


@check(gate=True)
def test_notes(server, answer, rng):
    """The notes are the file's text."""
    expect_notes(server, answer, f"Rain in {coined(rng)}", Path.write_bytes)


def test_any_notes(server, answer, rng):
    """Any text comes back whole, as it is at each read."""
    for degrees in rng.sample(range(10, 40), 2):
        expect_notes(server, answer, f"---\na: 1\n---\n\n\n\n<!-- b -->\n\t{degrees}°C in 東京\n")
    for text in (
        f"\n  {texts.with_each(texts.ONE_LINE + texts.RARE)(rng)}  \n\n",
        "",
        " \n",
        texts.of_length(rng, 100_000),
    ):
        expect_notes(server, answer, text)


def test_labels(server):
    """The list gives each resource's description and MIME type."""
    for uri, mime_type in TYPES.items():
        expect_labels(find(server, uri), "resources/list", mime_type)


@check(weight=2)
def test_cities(server, answer, rng):
    """The cities are a JSON array of the file's lines, without the empty ones."""
    first, second = f"São {coined(rng).title()}", f"{coined(rng).title()}, Peru"
    odd, many = texts.with_each()(rng), [f"Camp  {number}" for number in range(2500)]
    for text, cities in [
        (f"{first}\n\n{second}\nOslo\n", [first, second, "Oslo"]),
        (second, [second]),
        (second.upper(), [second.upper()]),
        ("", []),
        ("\n\n", []),
        ("Oslo\r\n\r\nLima\r\nOslo\r\nOslo\r\noslo\r\n", ["Oslo", "Lima", "Oslo", "Oslo", "oslo"]),
        ("\n".join(many), many),
        (f"\n# Cities\n0\n{odd}\n", ["# Cities", "0", odd]),
    ]:
        rewrite(answer.workspace / "cities.txt", text.encode())
        got = read(server, "station://cities").given(f"cities.txt held {show(text)}")
        advice = f"use splitlines(), and keep each line that is not empty; {AFRESH}"
        got.expect(got.expect_json() == cities, show(cities), advice)


@check(weight=2)
def test_map(server, answer, rng):
    """The map is a blob that decodes to the file's bytes."""
    for data in (PNG + rng.randbytes(24), PNG + rng.randbytes(24), PNG + bytes(range(256)) * 400 + b"\0 \n", b""):
        rewrite(answer.workspace / "map.png", data)
        got = read(server, "station://map").given(f"map.png had just been written, with {len(data)} bytes")
        advice = tagged("encodes_twice", f"return what read_bytes() gives, and leave the base64 to FastMCP; {AFRESH}")
        wanted = base64.b64encode(data).decode()
        got.expect(
            got.expect_content("image/png", advice).get("blob") == wanted, f"the blob {shorten(wanted, 60)}", advice
        )


@check(weight=2)
def test_missing_file(server, answer, rng):
    """A file that is not there is refused with -32602, and can be read once it is back."""
    for name in ("notes.txt", "README.md", "cities.csv", "map.jpg", "old/notes.md", "old/cities.txt", "old/map.png"):
        (answer.workspace / name).parent.mkdir(exist_ok=True)
        (answer.workspace / name).write_bytes(b"Another file")
    for uri, name in FILES.items():
        (answer.workspace / name).rename(answer.workspace / f"{name}.bak")
        got = read(server, uri).given(f"there was no {name}, but only files with names like it")
        got.expect_refusal(
            tagged("internal_error", f"if the file is not there, {REFUSE}; other exceptions become -32603"),
            answer.workspace,
        )
    expect_notes(server, answer, coined(rng), Path.write_bytes)
    for uri, name in list(FILES.items())[1:]:
        (answer.workspace / name).write_bytes(PNG if name == "map.png" else b"Lima")
        read(server, uri).given(f"{name} had gone, and was back").expect_content(TYPES[uri], AFRESH)


test_stdout_is_clean = common.stdout_is_clean
