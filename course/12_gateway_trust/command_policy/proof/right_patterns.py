"""Regular expressions over each command's words. It denies all that is never allowed."""

import json
import re
import shlex

from fastmcp import FastMCP

COMMAND = re.compile(r"""(?:"[^"]*"|'[^']*'|[^;&|\n])+""")
DENY = re.compile(
    r"(\S*/)?(sudo|su|doas|eval|dd|mkfs|shutdown|reboot|curl|wget|nc|ssh|scp"
    r"|rm( .*)? (-[a-zA-Z]*[rR][a-zA-Z]*|--recursive)|git push( .*)? (-f|--force)"
    r"|find( .*)? -(delete|exec|execdir|ok|okdir)) "
)
ALLOW = re.compile(r"(ls|pwd|echo|cat|head|tail|wc|grep|find|git (status|log|diff)) ")
mcp = FastMCP("commands")


def flat(words):
    return "".join(re.sub(r"\s", "?", word) + " " for word in words)


def decide(line):
    try:
        commands = [flat(shlex.split(part)) for part in COMMAND.findall(line) if part.strip()]
    except ValueError:
        return "deny"
    if not commands or re.search(r"[<>$`#\\]", line) or any(map(DENY.match, commands)):
        return "deny"
    return "allow" if all(map(ALLOW.match, commands)) else "ask"


@mcp.tool
async def classify_command(command: str) -> str:
    return json.dumps({"decision": decide(command), "reason": "see the table"})


mcp.run()
