"""A name that checks still import from here."""

from mcplings.processes.deadline import patience

__all__ = ["patience"]
