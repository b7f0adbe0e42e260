"""`mcplings review` of an answer, which the grader starts, and so inside the sandbox if there is one."""

from typing import TYPE_CHECKING, Any

from mcplings.checking.answer import Answer

if TYPE_CHECKING:
    from mcplings.review.report import Review

SECONDS = 20


def review_of(answer: Answer, **launch: Any) -> "Review":
    from mcplings.review.run import review_by
    from mcplings.review.secrets import Secrets
    from mcplings.review.stdio import StdioLink
    from mcplings.review.target import Program
    from mcplings.review.visit import Options

    target = Program(answer.name, [answer.name], {}, Secrets())
    return review_by(lambda: StdioLink(target, answer.launch(**launch)[1], "legacy", SECONDS), target, Options(SECONDS))
