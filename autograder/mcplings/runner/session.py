"""Names that checks still import from here."""

from mcplings.client.protocol import CLIENT_INFO, LEGACY, META, MODERN, as_object, as_objects

__all__ = ["CLIENT_INFO", "LEGACY", "META", "MODERN", "as_object", "as_objects"]
