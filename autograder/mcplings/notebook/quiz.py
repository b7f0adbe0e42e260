"""A lesson's quick-check questions, in a notebook."""

import ipywidgets

from mcplings.base.errors import McplingsError, UsageError
from mcplings.course.catalog import Lesson
from mcplings.course.quiz import Option, Question, questions
from mcplings.notebook.html import render
from mcplings.notebook.views.output import show
from mcplings.progress.store import Progress


def show_quiz(lesson: Lesson, progress: Progress) -> None:
    asked = questions(lesson)
    if not asked:
        raise UsageError(f"Lesson {lesson.id} has no questions.")
    latest = {answer.question: answer.choice for answer in progress.quiz_answers()}
    cards = [Card(number, question, progress, latest.get(question.key)) for number, question in enumerate(asked, 1)]
    lines = []
    for number, question in enumerate(asked, 1):
        lines += [f"{number}. {question.text}", *(f"   {option.letter}. {option.text}" for option in question.options)]
    show(render("quiz", questions=asked), "\n".join(lines), ipywidgets.VBox([card.widget for card in cards]))


class Card:
    """One question. A button for each option, and after an answer the reason for each."""

    def __init__(self, number: int, question: Question, progress: Progress, earlier: str | None) -> None:
        self.question, self.progress = question, progress
        self.buttons = [self._button(option) for option in question.options]
        self.texts = [ipywidgets.HTML(layout={"flex": "1"}) for _ in question.options]
        self.verdict = ipywidgets.HTML()
        self.again = ipywidgets.Button(description="Ask me again", layout={"width": "auto", "flex": "none"})
        self.again.on_click(lambda _: self._ask_again())
        rows = [ipywidgets.HBox(pair) for pair in zip(self.buttons, self.texts, strict=True)]
        self.widget = ipywidgets.VBox(
            [
                ipywidgets.HTML(render("question", number=number, question=question)),
                *rows,
                ipywidgets.HBox([self.verdict, self.again], layout={"grid_gap": "12px"}),
            ],
            layout={"border_left": "4px solid #3b82d6", "padding": "4px 12px", "margin": "6px 0"},
        )
        self._show(next((option for option in question.options if option.text == earlier), None), earlier=True)

    def _button(self, option: Option) -> ipywidgets.Button:
        layout = {"width": "40px", "flex": "none", "margin": "2px 8px 2px 2px"}
        button = ipywidgets.Button(description=option.letter, tooltip=option.text, layout=layout)
        button.on_click(lambda _: self._answer(option))
        return button

    def _answer(self, option: Option) -> None:
        if self.chosen:  # Once the reasons are on show, a click proves nothing.
            return
        self._show(option)
        try:
            self.progress.record_quiz_answer(self.question.key, option.text, option.correct)
        except McplingsError as error:
            self.verdict.value += render("problem", text=f"Your answer was not recorded. {error}")

    def _ask_again(self) -> None:
        self._show(None)
        self.buttons[0].focus()  # The button that had the focus is now hidden.

    def _show(self, chosen: Option | None, earlier: bool = False) -> None:
        self.chosen = chosen
        for option, button, text in zip(self.question.options, self.buttons, self.texts, strict=True):
            text.value = render("option", option=option, chosen=chosen)
            button.button_style = "primary" if option is chosen else ""
        self.verdict.value = render("answered", question=self.question, chosen=chosen, earlier=earlier)
        self.again.layout.display = None if chosen else "none"
