"""The base of every table in a policy file."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    # A misspelt key must stop start-up: ignored, it would switch a guardrail off.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
