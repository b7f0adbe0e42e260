"""Whether a tool's own listing gives us reason to believe that calling it changes nothing."""

import re

from mcplings.client.protocol import as_object
from mcplings.client.tool import ListedTool

# Not `add`, `set` or `post`: `add_numbers`, `set_union` and `post_count` change nothing.
WRITING_VERBS = {
    *("append", "cancel", "clear", "create", "delete", "destroy", "drop", "edit", "erase", "forget", "insert"),
    *("kill", "modify", "move", "overwrite", "publish", "purge", "remove", "rename", "reset", "revoke", "save"),
    *("send", "update", "upload", "upsert", "wipe", "write"),
}
READING_VERBS = {"can", "check", "count", "describe", "find", "get", "is", "list", "preview", "read", "search", "show"}


def claims_read_only(tool: ListedTool) -> bool:
    return as_object(tool.listing.get("annotations")).get("readOnlyHint") is True


def contradicts_itself(tool: ListedTool) -> bool:
    """Read-only and destructive. A hint of the wrong type or spelling, such as "true", still shows what was meant."""
    hints = as_object(tool.listing.get("annotations"))
    return claims_read_only(tool) and any(hints.get(name) for name in ("destructiveHint", "destructive_hint"))


def writing_verb(tool: ListedTool) -> str | None:
    """The first verb of the name, if it tells of a change: `db_delete_row` has one, and `get_last_update` has none."""
    verbs = [word for word in words_of(tool.name).lower().split() if word in WRITING_VERBS | READING_VERBS]
    return verbs[0] if verbs and verbs[0] in WRITING_VERBS else None


def is_read_only(tool: ListedTool) -> bool:
    return claims_read_only(tool) and not contradicts_itself(tool) and not writing_verb(tool)


def words_of(name: str) -> str:
    return re.sub(r"[_./-]|(?<=[a-z])(?=[A-Z])", " ", name)
