"""Spares our own processes an import that they never use."""

import sys


def skip_iri_grammar() -> None:
    """Where Jupyter has installed it, jsonschema spends a second and 15 MB importing this, to check `format: iri`."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
