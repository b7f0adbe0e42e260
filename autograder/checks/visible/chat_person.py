"""Uses a chat's widgets as a person would. It is copied beside the answer as person.py.

Stdin has the turns, as JSON: each has `text`, and may have `pick` and `clicks`. The last line of stdout is what was on
the screen at the start, at each question and after each turn.
"""

import asyncio
import json
import os
import sys

import ipywidgets as widgets


def visible(widget):
    if widget.comm is None or widget.layout.display == "none" or widget.layout.visibility == "hidden":
        return []
    return [widget, *(each for child in getattr(widget, "children", ()) for each in visible(child))]


def buttons(view):
    usable = [each for each in visible(view) if isinstance(each, widgets.Button) and not each.disabled]
    return {each.description.strip().lower(): each for each in usable}


def first(view, kind):
    return next(each for each in visible(view) if isinstance(each, kind))


def screen(view):
    picker = first(view, widgets.Dropdown)
    markup, plain = (widgets.HTML, widgets.HTMLMath), (widgets.Label, widgets.Textarea)
    return {
        "texts": [[isinstance(each, markup), each.value] for each in visible(view) if isinstance(each, markup + plain)],
        "buttons": [each.description.strip().lower() for each in visible(view) if isinstance(each, widgets.Button)],
        "options": picker.get_state()["_options_labels"],
        "picked": picker.label,
    }


async def take_turn(view, turn, screens):
    if "pick" in turn:
        picker = first(view, widgets.Dropdown)
        picker.index = next((at for at, label in enumerate(screen(view)["options"]) if turn["pick"] in label), 0)
    first(view, widgets.Text).value = turn["text"]
    clicks, known = list(turn.get("clicks", [])), list(buttons(view).values())
    buttons(view)["send"].click()
    while "send" not in (usable := buttons(view)):
        appeared = any(each not in known for each in usable.values())
        # A chat may use one pair of buttons for all its questions, so a new question counts too.
        if clicks and clicks[0]["button"] in usable and (appeared or clicks[0]["about"] in str(screen(view))):
            screens.append(screen(view))
            known += usable.values()
            usable[clicks.pop(0)["button"]].click()
        elif appeared:
            return False  # It is waiting for a button that this person was not told of.
        await asyncio.sleep(0.02)
    return True


async def use(start):
    view = await start(os.environ["MCP_URL"])
    screens = [screen(view)]
    for turn in json.load(sys.stdin):
        finished = await take_turn(view, turn, screens)
        screens.append(screen(view))
        if not finished:
            break
    print(json.dumps({"screens": screens}))
