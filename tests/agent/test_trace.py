"""The notebook's view of an agent's run."""

import pytest
from mcp_types import CallToolResult, TextContent
from mcplings.notebook import Trace
from mcplings.notebook.views import output

DECISIONS = [{"guardrail": "visibility", "verdict": "passed"}, {"guardrail": "paths", "verdict": "refused"}]


@pytest.fixture
def shown(monkeypatch):
    bundle = {}
    monkeypatch.setattr(output, "display", lambda data, raw: bundle.update(data))
    return bundle


def refusal(text):
    content = [TextContent(type="text", text=text)]
    return CallToolResult(content=content, is_error=True, _meta={"gateway/decisions": DECISIONS})


def test_each_step_is_a_row(shown):
    with Trace("Read it") as trace:
        trace.route({"tool": "read_file", "reason": "A file."})
        trace.call("read_file", {"file_path": ".env"}, refusal("Protected."))
        trace.answer("No.")
    assert shown["text/plain"].splitlines() == [
        "question  Read it",
        "route     read_file: A file.",
        'call      read_file(file_path=".env")',
        "gateway   ✓ visibility  ✗ paths (refused)",
        "error     Protected.",
        "answer    No.",
    ]


def test_text_stays_text_and_keys_stay_out_even_after_a_crash(shown, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    text = "<script>" + "x" * 280 + "sk-0123456789"  # The key lies across the place where a result is cut.
    with pytest.raises(ValueError), Trace(text) as trace:
        trace.route({"tool": text, "reason": text})
        trace.call("f", {"a": text}, refusal(text))
        raise ValueError(text)
    assert "<script>" not in shown["text/html"] and "&lt;script&gt;" in shown["text/html"]
    assert "sk-0" not in str(shown)
    assert shown["text/plain"].endswith("stopped   ValueError")
