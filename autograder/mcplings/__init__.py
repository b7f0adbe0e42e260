"""mcplings: learn the Model Context Protocol in JupyterLab. In a notebook, begin with `%load_ext mcplings`.

This file imports nothing until it is asked, because the grader's processes import the package too.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def load_ipython_extension(shell: "InteractiveShell") -> None:
    from mcplings.notebook.magics import load

    load(shell)
