"""How nbgrader's `generate_assignment` turns a reference answer into a starter."""

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions

from mcplings.course.regions import starter_of


class MakeStarters(ClearSolutions):
    """nbgrader's stub would stop a program from starting, so a region gives its own starter lines."""

    def _replace_solution_region(self, cell: NotebookNode, language: str) -> bool:
        if cell.cell_type != "code":
            return bool(super()._replace_solution_region(cell, language))
        before, cell.source = cell.source, starter_of(cell.source)
        return bool(cell.source != before)
