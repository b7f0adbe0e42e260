"""One line for each way in which a model's service says no: the cause, and what to do."""

import re

import openai

from agent.defaults import DEFAULT_MODEL
from agent.keys import without_keys

NO_CREDIT = ("insufficient_quota", "credit_balance_exhausted", "billing_not_active")
SPENDING_LIMIT = re.compile(r"(spend|usage)_limit_exceeded$|^billing_hard_limit_reached$")
TOO_LONG = ("context_length_exceeded", "exceed_context_size_error")


def explain(error: openai.APIError, host: str, model: str) -> str:
    if isinstance(error, openai.APITimeoutError):
        return f"The model at {host} did not answer in time. Try again later."
    if not isinstance(error, openai.APIStatusError):
        return f"The model at {host} cannot be reached. Check OPENAI_BASE_URL, and that it is running."
    status, said = error.status_code, words_of(error.body)
    kinds = {str(error.code), str(error.type)}
    instead = "another" if model == DEFAULT_MODEL else f"another, such as OpenAI's {DEFAULT_MODEL}"
    if SPENDING_LIMIT.search(str(error.code)):
        return f"The account at {host} has reached its spending limit. Raise the limit in its billing settings."
    if status == 402 or kinds.intersection(NO_CREDIT):
        return f"The account at {host} has no credit left. Add some in its billing settings."
    if "unsupported_country_region_territory" in kinds:
        return f"{host} does not serve this country or region. For a local model, set OPENAI_BASE_URL."
    if "ip_not_authorized" in kinds:
        return f"{host} does not take requests from this IP address. Check the account's list of allowed addresses."
    if status == 401 or "invalid_api_key" in kinds:  # The service's own words quote part of the key.
        return f"{host} refused the key. Check OPENAI_API_KEY."
    # OpenAI gives a retired model the same code as a misspelt one, so only its words tell them apart.
    if status == 410 or (status in (400, 404) and re.search(r"been (deprecated|retired|decommissioned|shut)", said)):
        return f"{host} has retired the model {model!r}. Set OPENAI_MODEL to {instead}."
    if status == 403:
        return f"{host} does not allow this request for {model!r} (HTTP 403). {said}".strip()
    if blames(error, "reasoning_effort") or (status in (400, 500) and re.search("not support tools|--jinja", said)):
        return f"{model!r} takes no tools through Chat Completions. Use --graph, or set OPENAI_MODEL to {instead}."
    if status == 404 or "model_not_found" in kinds:
        advice = "Check OPENAI_MODEL, and that OPENAI_BASE_URL ends in /v1."
        return f"{host} has no model {model!r}: it is misspelt, retired or not installed. {advice}"
    if kinds.intersection(TOO_LONG):
        return f"The conversation is too long for {model!r}. Ask for less at once, or give the model a larger context."
    if status == 429:
        return f"{host} is limiting the rate of requests. Wait a little, and ask again."
    return f"The model at {host} failed with HTTP {status}. {said}".strip()


def blames(error: openai.APIError, parameter: str) -> bool:
    """Whether the request was refused for this parameter. Not every service fills in `param`."""
    if not isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
        return False
    return error.param == parameter or bool(re.search(rf"\b{parameter}\b", words_of(error.body)))


def words_of(error: object) -> str:
    """A service's own message, fit to show. It is an object's `message` or a bare string, and a web page is neither."""
    said = error.get("message") if isinstance(error, dict) else error
    if not isinstance(said, str) or said.lstrip().startswith("<"):
        return ""
    return " ".join(without_keys(said).split())[:300]
