"""A real parser, which also judges the commands inside a substitution."""

import posixpath
import shlex

import tree_sitter_bash
from fastmcp import FastMCP
from tree_sitter import Language, Parser

ALLOW = {"ls", "pwd", "echo", "cat", "head", "tail", "wc", "grep", "find", "git status", "git log", "git diff"}
DENY = {"sudo", "su", "doas", "eval", "dd", "mkfs", "shutdown", "reboot", "curl", "wget", "nc", "ssh", "scp"}
PLAIN = {"program", "list", "pipeline", "command", "command_name", "word", "number", "string", "string_content"}
mcp = FastMCP("commands")


def decisions(node):
    if node.is_named and node.type not in PLAIN | {"raw_string", "concatenation"}:
        yield "ask"
    if node.type == "command":
        program, *rest = shlex.split(node.text.decode())
        name = posixpath.basename(program)
        flags = {letter for word in rest if word[:1] == "-" and word[:2] != "--" for letter in word}
        recursive = name == "rm" and (flags & {"r", "R"} or "--recursive" in rest)
        forced = [name, *rest[:1]] == ["git", "push"] and ("f" in flags or "--force" in rest)
        acts = name == "find" and {"-delete", "-exec", "-execdir", "-ok", "-okdir"} & set(rest)
        listed = " " not in program and {program, " ".join([program, *rest[:1]])} & ALLOW
        yield "deny" if name in DENY or recursive or forced else "allow" if listed and not acts else "ask"
    for child in node.children:
        yield from decisions(child)


@mcp.tool
def classify_command(command: str) -> dict:
    root = Parser(Language(tree_sitter_bash.language())).parse(command.encode()).root_node
    found = set() if root.has_error else set(decisions(root))
    decision = next((each for each in ("deny", "ask", "allow") if each in found), "deny")
    return {"decision": decision, "reason": "the strictest part decides"}


mcp.run()
