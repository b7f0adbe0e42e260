"""The templates of a class's pages and files. Those that end in .html escape whatever is put into them."""

from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from mcplings.verdict.text import printable

# HTML in it stays text, and it loads no picture.
MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("mcplings.classroom"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
templates.filters |= {"printable": printable, "number": lambda value: f"{round(value, 2):g}", "repr": repr}
templates.filters["markdown"] = lambda text: Markup(MARKDOWN.render(text))


def render(template: str, /, **values: Any) -> str:
    return templates.get_template(template).render(values)
