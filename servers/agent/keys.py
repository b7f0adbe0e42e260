"""Keeps the keys in this process's environment out of what is shown, stored or sent to the model."""

import os
import re
from typing import Any

SECRET_NAME = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# A shorter value, such as Ollama's "ollama", is a placeholder, and hiding it would damage ordinary text.
SHORTEST = 8


def without_keys(value: Any) -> Any:
    """A copy of a string or of JSON data, with each key replaced by the name of its variable."""
    if isinstance(value, dict):
        return {without_keys(name): without_keys(item) for name, item in value.items()}
    if isinstance(value, list):
        return [without_keys(item) for item in value]
    if isinstance(value, str):
        for name in filter(SECRET_NAME.search, os.environ):
            if len(key := os.environ[name].strip()) >= SHORTEST:
                value = value.replace(key, f"[{name}]")
    return value
