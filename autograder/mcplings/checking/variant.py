"""How the checks of a family learn which variant they grade."""

import json
from pathlib import Path
from types import SimpleNamespace

from mcplings.course.families import flat


def variant_of(checks_file: str) -> SimpleNamespace:
    """Give it `__file__`. Each name and rule that the family drew is an attribute."""
    return SimpleNamespace(**flat(json.loads(Path(checks_file).with_suffix(".json").read_bytes())))
