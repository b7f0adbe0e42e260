"""The templates of a class's pages and files. Those that end in .html escape whatever is put into them."""

from typing import Any

import jinja2

from mcplings.verdict.text import printable

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("mcplings.classroom"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
templates.filters |= {"printable": printable, "number": lambda value: f"{round(value, 2):g}", "repr": repr}


def render(template: str, /, **values: Any) -> str:
    return templates.get_template(template).render(values)
