"""A stale output is noticed, and one that differs on every run is left as it is stored."""

import nbformat
import pytest
from classroom.school import edit, run
from mcplings.authoring.outputs import execute, stale_cells
from nbformat.v4 import new_code_cell, new_notebook, new_output

LESSON = """\
# A lesson

```python
import uuid

print("call", uuid.uuid4())
```

```python
6 * 7
```
"""


def showing(text, **metadata):
    return new_notebook(cells=[new_code_cell(outputs=[new_output("stream", text=text)], metadata=metadata)])


@pytest.mark.parametrize(
    ("stored", "fresh", "stale"),
    [
        ("http://127.0.0.1:4711/mcp", "http://127.0.0.1:39001/mcp", False),
        ("took 0.79 s", "took 12.10 s", False),
        ("'version': '4.2.10'", "'version': '4.3.0'", False),
        ("'date': '2026-12-25'", "'date': '2027-01-02'", False),
        ("image/png, 12,270 bytes", "image/png, 9,770 bytes", False),
        ("16372 characters  {'data': 'iVBORw0KGgoAA+b", "15708 characters  {'data': 'iVBORw0KGgoAA/c", False),
        ("45 characters  {'text': 'Hello", "46 characters  {'text': 'Hello", True),
        ('<img src="data:image/png;base64,iVBORw0KGgoAA=">', '<img src="">', True),
        ("http://127.0.0.1:4711/mcp", "http://127.0.0.1:4711/sse", True),
        ("http://127.0.0.1/", "http://127.0.0.2/", True),
        ("protocol 2025-11-25", "protocol 2026-07-28", True),
        ("-3°C", "-4°C", True),
        ("error -32602", "error -32603", True),
        ("success 231.5", "success 231.6", True),
        ("a" * 64, "b" * 64, True),
    ],
)
def test_only_what_changes_by_itself_is_masked(stored, fresh, stale):
    assert bool(stale_cells(showing(stored), showing(fresh))) == stale


def test_a_cell_that_varies_need_only_show_something():
    stored, silent = showing("fast", tags=["varies"]), showing("", tags=["varies"])
    silent.cells[0].outputs = []
    assert (stale_cells(stored, showing("slow", tags=["varies"])), stale_cells(stored, silent)) == ([], [0])


def test_a_stale_output_is_found_and_a_rebuild_changes_that_alone(tmp_path):
    folder, path = tmp_path / "course/week_1", tmp_path / "lessons/week_1.ipynb"
    folder.mkdir(parents=True)
    texts = {"lesson.md": LESSON, "lesson.toml": "", "exercises.md": "# None\n\n<!-- The exercises go here. -->\n"}
    for name, text in (texts | {"../../nbgrader_config.py": "", "../../private-seed.txt": "1"}).items():
        (folder / name).write_text(text, encoding="utf-8")
    run(tmp_path, "build")
    built = path.read_bytes()

    edit(path, '"42"', '"41"')
    stored = nbformat.read(path, as_version=4)
    assert stale_cells(stored, execute(stored, "lessons/week_1.ipynb")) == [2]
    run(tmp_path, "build", "--run")
    assert path.read_bytes() == built
