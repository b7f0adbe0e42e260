"""What OpenAI refuses of particular models. Any other name, such as the stand-in's own, takes every parameter."""

import re

from mcplings.standins.model.conversation import Prompt
from mcplings.standins.model.refusals import Refused, one_of

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
RETIRED = re.compile(r"gpt-(3\.5|4)|o[134](-|$)|gpt-5(-mini|-nano|-pro)?$")
"""The last of these, GPT-4o and GPT-4.1, are shut down from 2027-01-14."""
REASONS_BY_DEFAULT = re.compile(r"gpt-(5\.6|6)")
ALWAYS_REASONS = re.compile(r"gpt-6(\.\d+)?-astra|gpt-6\.1-sol")


def expect_supported(prompt: Prompt) -> None:
    body, model, is_chat = prompt.body, prompt.body["model"], prompt.api == "chat"
    if RETIRED.match(model):
        raise Refused(f"The model `{model}` has been deprecated.", None, "model_not_found", status=404)
    param = "reasoning_effort" if is_chat else "reasoning.effort"
    reasoning = body.get("reasoning")
    effort = body.get(param) if is_chat else reasoning.get("effort") if isinstance(reasoning, dict) else None
    if effort is not None:
        one_of(effort, EFFORTS, param)
    if not REASONS_BY_DEFAULT.match(model):
        return
    if effort == "minimal" or (effort == "none" and ALWAYS_REASONS.match(model)):
        raise Refused(f"Unsupported value: {effort!r} is not supported with {model!r}.", param, "unsupported_value")
    if is_chat and body.get("max_tokens") is not None:
        message = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        raise Refused(message, "max_tokens", "unsupported_parameter")
    if effort == "none":
        return
    if is_chat and prompt.tools:
        raise Refused(
            f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
            param,
        )
    for name in ("temperature", "top_p"):
        if body.get(name) not in (None, 1):
            raise Refused(f"Unsupported value: {name!r} can only be 1 with this model.", name, "unsupported_value")
