"""The manual is true to the project: its links, its list of commands, and its order of imports."""

import re

import click
import pytest
from mcplings.cli import mcplings
from mcplings.course.catalog import KIT, PACKAGE

PAGES = sorted(KIT.glob("docs/*.md"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [KIT / "README.md", KIT / "CONTRIBUTING.md", *PAGES], ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = (KIT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in readme] == []


def test_every_command_is_in_the_reference_and_in_the_help():
    context, reference = click.Context(mcplings), (KIT / "docs/commands.md").read_text("utf-8")
    shown = " ".join(mcplings.get_help(context).split())
    for name in mcplings.list_commands(context):
        assert re.search(f"`{name}\\b", reference)
        assert f"{name} {mcplings.get_command(context, name).help.splitlines()[0]}" in shown


def test_imports_flow_as_the_architecture_says():
    table = (KIT / "docs/architecture.md").read_text("utf-8").partition("| part | job |")[2].partition("\n\n")[0]
    order = [name for row in table.splitlines()[1:] for name in re.findall(r"`(\w+)`", row.split("|")[1])]
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if not part.startswith("_"):
            imported = re.findall(r"^ *(?:from|import) mcplings(?:\.| import )(\w+)", path.read_text("utf-8"), re.M)
            assert set(imported) <= set(order[: order.index(part) + 1]), path
