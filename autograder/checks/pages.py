"""Lists that a backend gives in pages."""


def in_pages(backend, kind, items, size):
    """Serve `items` as the list of that kind, such as "tools", with `size` on a page."""
    items = list(items)

    def page(params):
        cursor = str(params.get("cursor"))
        start = int(cursor) if cursor.isdecimal() else 0
        end = start + size
        return {kind: items[start:end]} | ({"nextCursor": str(end)} if items[end:] else {})

    backend.methods[f"{kind}/list"] = page
