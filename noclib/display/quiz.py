"""A few questions, with a reason for every option."""

from collections.abc import Sequence
from typing import NamedTuple

import ipywidgets

from noclib.display.markup import View, box, escape, fold, prose
from noclib.display.widget import Panel, html


class Option(NamedTuple):
    text: str
    reason: str
    right: bool = False


class Question(NamedTuple):
    text: str
    options: Sequence[Option]


class Quiz(Panel):
    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__()
        self.questions = questions
        self.show(*(self._ask(number, each) for number, each in enumerate(questions, 1)))

    def _ask(self, number: int, question: Question) -> ipywidgets.VBox:
        choices = [(option.text, option) for option in question.options]
        radio = ipywidgets.RadioButtons(options=choices, value=None, layout={"width": "auto"})
        feedback = html()

        def explain() -> None:
            feedback.value = _reason(radio.value)

        radio.observe(self.guarded(explain), "value")
        return ipywidgets.VBox([html(_heading(number, question)), radio, feedback])

    def twin(self) -> View:
        lines, markup = [], ""
        for number, question in enumerate(self.questions, 1):
            lines += [f"{number}. {question.text}", *(f"   - {o.text}" for o in question.options)]
            markup += _heading(number, question)
            markup += "".join(fold(escape(each.text), _reason(each)) for each in question.options)
        return View("\n".join(lines), markup)


def _heading(number: int, question: Question) -> str:
    style = "margin-top:10px;line-height:1.45"
    return f'<div style="{style}"><b>{number}.</b> {prose(question.text)}</div>'


def _reason(option: Option) -> str:
    if option.right:
        return box("green", f"<b>✓ Right.</b> {prose(option.reason)}")
    return box("amber", f"<b>✗ Not this one.</b> {prose(option.reason)}")
