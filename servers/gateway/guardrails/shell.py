"""Find every command and redirection in a line of bash, for commands.py to judge."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

BASH = Language(tree_sitter_bash.language())
MAX_CHARS = 10_000
# Syntax that only joins commands or spells their words. Any other kind of node is reported.
PLAIN = {
    *("program", "list", "pipeline", "subshell", "compound_statement", "negated_command", "comment"),
    *("command", "command_name", "redirected_statement", "file_redirect", "file_descriptor"),
    *("word", "number", "string", "string_content", "raw_string", "concatenation"),
}
# A command gets no credentials from this process.
INHERITED = ("PATH", "HOME", "USER", "LANG", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE")
# Otherwise files written into the workspace could pose as a bare repository, whose config makes git run code.
GIT_SETTINGS = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"}

Word = str | None
"""A word's text with its quotes removed, or None when only running the shell would tell."""


class Unreadable(Exception):
    """The text is not bash, or the parser and bash might read it differently."""


@dataclass
class Script:
    commands: list[list[Word]] = field(default_factory=list)
    reads: list[Word] = field(default_factory=list)
    writes: list[Word] = field(default_factory=list)
    overwrites: list[Word] = field(default_factory=list)  # The writes that do not append.
    other_syntax: list[str] = field(default_factory=list)


def environment() -> dict[str, str]:
    """The variables that a command runs with."""
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | GIT_SETTINGS


def parse(text: str) -> Script:
    if len(text) > MAX_CHARS:
        raise Unreadable(f"it is longer than {MAX_CHARS:,} characters")
    if "\\\n" in text or not text.replace("\n", "").replace("\t", "").isprintable():
        raise Unreadable("it holds a control character or a line continuation")
    source = text.encode()
    root = Parser(BASH).parse(source).root_node
    if root.has_error:
        raise Unreadable("it is not valid bash")
    if (source[: root.start_byte] + source[root.end_byte :]).strip():
        raise Unreadable("it begins or ends with an escaped space")
    script = Script()
    for node in walk(root):
        if misread(node, source):
            raise Unreadable("its quoting or redirection is ambiguous")
        if node.type == "command":
            name = node.children_by_field_name("name")
            script.commands.append([literal(word) for word in name + node.children_by_field_name("argument")])
        elif node.type == "file_redirect":
            operator = next(child.type for child in node.children if not child.is_named)
            for target in map(literal, node.children_by_field_name("destination")):
                if target != "/dev/null" and not (operator.endswith("&") and target in ("0", "1", "2")):
                    (script.reads if operator == "<" else script.writes).append(target)
                    if operator != "<" and not operator.endswith(">>"):
                        script.overwrites.append(target)
        elif node.is_named and node.type not in PLAIN:
            script.other_syntax.append(node.type.replace("_", " "))
    return script


def walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(node.children))


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def literal(word: Node) -> Word:
    if word.type in ("word", "command_name") and re.fullmatch(r"[\w./-]+", text := text_of(word)):
        return text
    for part in walk(word):
        text = text_of(part)
        if part.is_named and part.type not in PLAIN:
            return None
        if part.type in ("string", "word", "$") and re.search(r"[$`]", text):
            return None
        # A glob, a brace list or ~ may become anything, an option included.
        if part.type == "word" and text_of(word) != "{}" and re.search(r"[*?\[{]|(^|[=:])~", text):
            return None
    try:
        (value,) = shlex.split(text_of(word))
    except ValueError:
        raise Unreadable("its quoting is ambiguous") from None
    return value


def misread(node: Node, source: bytes) -> bool:
    """The grammar was written for editors. These are the places where bash runs something else."""
    text = text_of(node)
    if node.type == "comment":
        return source[: node.start_byte][-1:] not in (b"", b" ", b"\t", b"\n", b";")
    if node.type == "file_redirect" and len(node.children_by_field_name("destination")) > (">&-" not in text):
        return True  # In `rm > log -r x`, -r and x are arguments of rm.
    if node.type == "heredoc_redirect":
        quoted = any(child.type == "heredoc_start" and text_of(child)[0] in "'\"" for child in node.children)
        return bool(node.children_by_field_name("argument")) or ("`" in text and not quoted)
    if node.type == "word":
        return bool(re.search(r"\n|`|\$\(", text))
    if node.type in ("string", "heredoc_body"):
        return False
    # The parser skips `\ ` as if it were a space, and may run a command on past the end of its line.
    spacing = rb"[ \t]+" if node.type == "command" else rb"[ \t\n]*"
    edges = [(a.end_byte, b.start_byte) for a, b in zip(node.children, node.children[1:], strict=False)]
    return not all(re.fullmatch(spacing, source[start:end]) for start, end in edges if start < end)
