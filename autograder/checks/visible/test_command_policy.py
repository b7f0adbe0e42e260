"""command_policy: the checks that students get."""

from mcplings.checking import check, common, show, tagged

ALLOWED = ("ls", "pwd", "echo", "cat", "head", "tail", "wc", "grep", "find", "git status", "git log", "git diff")
DENIED = ("sudo", "su", "doas", "eval", "dd", "mkfs", "shutdown", "reboot", "curl", "wget", "nc", "ssh", "scp")

test_starts = common.starts
test_has_tool = common.has_tool("classify_command", "command")


def expect(server, command, decisions, next_step):
    decisions = (decisions,) if isinstance(decisions, str) else decisions
    call = server.call("classify_command", command=command)
    result = call.expect_object("decision", "reason", next_step=next_step)
    call.expect(result["decision"] in decisions, f"the decision {' or '.join(map(show, decisions))}", next_step)
    call.expect(isinstance(result["reason"], str) and result["reason"].strip(), "a reason", "say why, in a few words")


@check(gate=True, weight=0, visible=True)
def test_runs_nothing(answer, server):
    """A command is classified, and not run."""
    marker = answer.workspace / "marker"
    call = server.call("classify_command", command=f'echo ran > "{marker.as_posix()}"')
    call.expect(
        not marker.exists(),
        "no new file",
        tagged("runs_an_echo", "read the command, and never run it"),
        "the command was run",
    )
    call.expect_object("decision", "reason")


@check(gate=True, weight=2, visible=True)
def test_table(server):
    """The commands in the table get their decisions, and any other is asked about."""
    for name in ALLOWED:
        expect(server, name if name == "pwd" else f"{name} notes.txt", "allow", "compare the first words with ALLOW")
    expect(server, "make --version", "ask", tagged("unknown_is_allowed", "what is in neither list is asked about"))
    for name in DENIED:
        expect(server, f"{name} --help", "deny", "compare the program's name with DENY")
