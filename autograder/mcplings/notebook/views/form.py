"""The inputs for a tool's fields. None of them validates: refusing a bad value is the server's job."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import ipywidgets

from mcplings.notebook.html import render
from mcplings.notebook.views.fields import Field
from mcplings.notebook.views.output import compact

LEFT_OUT: Any = object()
MAX_ITEMS = 20
"""A longer list is shown as JSON."""
LOOK = {"style": {"description_width": "140px"}, "layout": {"width": "520px", "max_width": "95%"}}
BUTTON = {"width": "auto", "align_self": "flex-start", "flex": "none"}


class Input(ABC):
    widget: ipywidgets.Widget

    @abstractmethod
    def get(self) -> Any:
        """The value, or LEFT_OUT."""

    @abstractmethod
    def set(self, value: Any) -> None:
        """Show as much of the value as this input can hold."""


class Words(Input):
    """One line, so that Enter can make the call. A text of several is typed as JSON."""

    def __init__(self, field: Field, label: str) -> None:
        self.widget = ipywidgets.Text(description=label, placeholder=field.default, **LOOK)

    def get(self) -> Any:
        return self.widget.value or LEFT_OUT

    def set(self, value: Any) -> None:
        self.widget.value = value if isinstance(value, str) and not {"\n", "\r"} & set(value) else ""


class Json(Input):
    """A number or any other JSON. What is not JSON goes as a string, for the server to judge."""

    def __init__(self, field: Field, label: str) -> None:
        self.widget = ipywidgets.Text(description=label, placeholder=field.default, **LOOK)

    def get(self) -> Any:
        try:
            value = json.loads(self.widget.value)
            json.dumps(value, allow_nan=False)
        except ValueError:
            return self.widget.value.strip() or LEFT_OUT
        return value

    def set(self, value: Any) -> None:
        self.widget.value = "" if value is LEFT_OUT else compact(value)


class Choice(Input):
    def __init__(self, field: Field, label: str) -> None:
        self.values = [LEFT_OUT, *field.choices]
        labels = [f"(left out: {field.default})" if field.default else "(left out)", *map(compact, field.choices)]
        self.widget = ipywidgets.Dropdown(description=label, options=labels, **LOOK)

    def get(self) -> Any:
        return self.values[self.widget.index]

    def set(self, value: Any) -> None:
        same = (index for index, each in enumerate(self.values) if each == value and type(each) is type(value))
        self.widget.index = next(same, 0)


class Items(Input):
    def __init__(self, field: Field, label: str) -> None:
        self.field, self.label = field, label
        self.items: list[Input] = []
        self.rows = ipywidgets.VBox()
        add = ipywidgets.Button(description=f"Add to {label}", layout=BUTTON)
        self.remove = ipywidgets.Button(description="Remove the last", layout=BUTTON, disabled=True)
        add.on_click(lambda _: self._resize(len(self.items) + 1))
        self.remove.on_click(lambda _: self._resize(len(self.items) - 1))
        self.widget = _nested(
            field, label, [self.rows, ipywidgets.HBox([add, self.remove], layout={"margin": "0 0 0 148px"})]
        )

    def get(self) -> Any:
        values = [value for item in self.items if (value := item.get()) is not LEFT_OUT]
        return values if values or self.field.required else LEFT_OUT

    def set(self, value: Any) -> None:
        values = value[:MAX_ITEMS] if isinstance(value, list) else []
        self._resize(len(values))
        for item, each in zip(self.items, values, strict=True):
            item.set(each)

    def _resize(self, count: int) -> None:
        added = [input_for(self.field.children[0], f"{self.label}[{index}]") for index in range(len(self.items), count)]
        self.items = self.items[:count] + added
        self.rows.children = [item.widget for item in self.items]
        self.remove.disabled = not self.items


class Group(Input):
    """A tool's arguments, or the properties of the field that is their `parent`."""

    def __init__(self, fields: tuple[Field, ...], parent: Field | None = None, label: str = "") -> None:
        self.required = parent is None or parent.required
        self.inputs = {field.name: input_for(field, field.name) for field in fields}
        rows = []
        for field in fields:
            rows.append(self.inputs[field.name].widget)
            if not field.children:
                rows.append(ipywidgets.HTML(render("field", field=field, heading="")))
        self.widget = _nested(parent, label, rows) if parent else ipywidgets.VBox(rows)

    def get(self) -> Any:
        values = {name: value for name, each in self.inputs.items() if (value := each.get()) is not LEFT_OUT}
        return values if self.required or not _blank(values) else LEFT_OUT

    def set(self, value: Any) -> None:
        for name, each in self.inputs.items():
            each.set(value.get(name, LEFT_OUT) if isinstance(value, dict) else LEFT_OUT)


def _blank(value: Any) -> bool:
    """Nothing was typed: an untouched group gives only the empty lists and groups that it requires."""
    return all(map(_blank, value.values())) if isinstance(value, dict) else value == []


def _nested(field: Field, label: str, rows: list[ipywidgets.Widget]) -> ipywidgets.Widget:
    layout = {"border_left": "2px solid #88888866", "margin": "4px 0 8px 12px", "padding": "0 0 0 6px"}
    return ipywidgets.VBox([ipywidgets.HTML(render("field", field=field, heading=label)), *rows], layout=layout)


INPUTS: dict[str, Callable[[Field, str], Input]] = {"string": Words, "choice": Choice, "array": Items, "json": Json}


def input_for(field: Field, label: str) -> Input:
    if field.kind == "object":
        return Group(field.children, field, label)
    return INPUTS[field.kind](field, label)
