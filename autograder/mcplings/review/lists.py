"""Reading all the pages of what a server offers."""

from contextlib import suppress
from dataclasses import dataclass, field

import mcp_types
from pydantic import BaseModel

from mcplings.client.protocol import Message, as_object, as_objects, show
from mcplings.review.replies import shape_findings
from mcplings.review.report import found
from mcplings.review.visit import Unanswered, Visit

MAX_PAGES = 200
MAX_ITEMS = 1_000
# By method: the capability, the key of the items, and the type of a page.
LISTS: dict[str, tuple[str, str, type[BaseModel]]] = {
    "tools/list": ("tools", "tools", mcp_types.ListToolsResult),
    "resources/list": ("resources", "resources", mcp_types.ListResourcesResult),
    "resources/templates/list": ("resources", "resourceTemplates", mcp_types.ListResourceTemplatesResult),
    "prompts/list": ("prompts", "prompts", mcp_types.ListPromptsResult),
}


@dataclass
class Listed:
    items: list[Message] = field(default_factory=list)
    whole: bool = False


def read_list(visit: Visit, method: str) -> Listed:
    capability, declared = LISTS[method][0], visit.link.capabilities.keys()
    # A server that declares nothing may have forgotten its tools.
    if capability not in declared and (capability != "tools" or declared & {"resources", "prompts"}):
        return Listed(whole=True)
    listed = Listed()
    with suppress(Unanswered):
        listed.whole = _read_pages(visit, method, listed.items)
    del listed.items[MAX_ITEMS:]
    return listed


def _read_pages(visit: Visit, method: str, items: list[Message]) -> bool:
    """Adds to `items`, and says whether it came to the end."""
    (capability, key, page_type), report = LISTS[method], visit.report
    cursors: list[object] = []
    while len(cursors) < MAX_PAGES and len(items) <= MAX_ITEMS:
        reply = visit.ask(method, {"cursor": cursors[-1]} if cursors else {}, method)
        if "result" not in reply:
            # Many a server has resources and no handler for templates, or the reverse, and hosts allow for that.
            absent = capability != "tools" and as_object(reply.get("error")).get("code") == mcp_types.METHOD_NOT_FOUND
            if absent or capability not in visit.link.capabilities:
                return True
            message = f"The server says that it has {capability}, but answers {method} with an error."
            report.add(found("malformed-reply", message, show(reply.get("error"))))
            return False
        report.add(*shape_findings(page_type, method, reply["result"]))
        page = as_object(reply["result"])
        if (cursor := page.get("nextCursor")) in cursors:
            message = f"The list of {capability} never ends: a cursor leads back to itself."
            report.add(found("malformed-reply", message, show({"nextCursor": cursor})))
            return False
        items += as_objects(page.get(key))
        if not cursor and len(items) <= MAX_ITEMS:
            return True
        cursors.append(cursor)
    report.note(f"Only the first {min(len(items), MAX_ITEMS):,} {capability} were read.")
    return False
