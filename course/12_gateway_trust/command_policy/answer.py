import re
import shlex

from fastmcp import FastMCP

ALLOW = ["ls", "pwd", "echo", "cat", "head", "tail", "wc", "grep", "find", "git status", "git log", "git diff"]
DENY = ["sudo", "su", "doas", "eval", "dd", "mkfs", "shutdown", "reboot", "curl", "wget", "nc", "ssh", "scp"]
FIND_ACTIONS = {"-delete", "-exec", "-execdir", "-ok", "-okdir"}
STRICTNESS = ["allow", "ask", "deny"]
COMMAND = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|[^;&|\n])+""")  # Up to a joint that is not in quotes.

mcp = FastMCP("commands")


def split(line):
    """The commands of a line, each as a list of words. Raises ValueError if a quote is not closed."""
    return [shlex.split(part) for part in COMMAND.findall(line) if part.strip()]


def judge(words):
    """The decision and the reason for one simple command, such as ["rm", "-r", "old"]."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    program = words[0].rpartition("/")[2]
    if program in DENY:
        return "deny", f"{program} is denied"
    if program == "rm" and any(re.fullmatch(r"--recursive|-\w*[rR]\w*", word) for word in words):
        return "deny", "it deletes whole folders"
    if program == "git" and "push" in words and {"-f", "--force"} & set(words):
        return "deny", "it overwrites other people's commits"
    if program == "find" and FIND_ACTIONS & set(words):
        return "ask", "this find deletes files or runs commands"
    if any(words[: len(rule.split())] == rule.split() for rule in ALLOW):
        return "allow", "it only reads"
    return "ask", f"{words[0]} is not on the allow list in this form"
    ### END SOLUTION


@mcp.tool
def classify_command(command: str) -> dict:
    """Decide whether a line of bash is allowed, needs approval or is denied. Nothing is run."""
    ### BEGIN SOLUTION
    #> decision, reason = judge(split(command)[0])  # This looks at the first command, and at nothing else.
    try:
        rulings = [judge(words) for words in split(command)] or [("deny", "it is empty")]
    except ValueError:
        rulings = [("deny", "it cannot be parsed")]
    if any(sign in command for sign in "<>$`#{\\"):  # The last three also make bash read other words than we do.
        rulings.append(("ask", "it does more than run plain commands"))
    decision, reason = max(rulings, key=lambda ruling: STRICTNESS.index(ruling[0]))
    ### END SOLUTION
    return {"decision": decision, "reason": reason}


if __name__ == "__main__":
    mcp.run()
