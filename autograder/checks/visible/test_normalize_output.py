"""normalize_output: the checks that students get."""

import gateways
from mcplings.checking import Result, check, common, show, tagged

REDACTED = "[REDACTED]"
ARGUMENTS = {
    "web_search": {"query": "log"},
    "read_file": {"file_path": "log.txt"},
    "fetch_page": {"url": "https://docs.example/log"},
}

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def returning(server, backend, result, what, tool="web_search"):
    with backend.replying(tool, lambda _: result):
        return gateways.send(server, tool, ARGUMENTS[tool]).given(f"the backend returned {what}")


def blocks(*texts):
    return Result(content=[{"type": "text", "text": text} for text in texts])


@check(weight=2, visible=True)
def test_text(server, backend):
    """Known secrets are removed from every text block."""
    one, two = backend.secrets.values()
    call = returning(server, backend, blocks(f"key={one}, again {one}.", f"and {two}!"), "two blocks with secrets")
    wanted = f"key={REDACTED}, again {REDACTED}.\nand {REDACTED}!"
    call.expect(
        call.text == wanted,
        show(wanted),
        tagged("first_block_only", "replace each of SECRETS in each text block of result.content"),
    )
