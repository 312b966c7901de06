"""The exercises of each lesson, and which are done."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from noclib.display.markup import RGB, Tone, View, box, escape, pre, small
from noclib.display.widget import Panel, html, row

HEADLINE = "{done} of {total} exercises done, {main_done} of {main} on the main path"
KEY = "✓ done · ✗ tried · ○ not tried · * going further"


class Row(NamedTuple):
    lesson: str
    name: str
    main_path: bool
    passed: bool
    attempts: int


class ProgressPanel(Panel):
    def __init__(self, load: Callable[[], tuple[list[Row], str]]) -> None:
        super().__init__()
        self._load = load
        self._table = html()
        self.refresh()
        self.show(self._table, row(self.button("Refresh", self.refresh)))

    def refresh(self) -> None:
        self._view = progress_view(*self._load())
        self._table.value = self._view.html

    def twin(self) -> View:
        return self._view


def progress_view(rows: Sequence[Row], notice: str = "") -> View:
    main = [each for each in rows if each.main_path]
    headline = HEADLINE.format(
        done=sum(each.passed for each in rows),
        total=len(rows),
        main_done=sum(each.passed for each in main),
        main=len(main),
    )
    lines, markup = [headline], f"<div><b>{escape(headline)}</b></div>"
    for lesson, group in groupby(rows, key=lambda each: each.lesson):
        marks = [_mark(each) for each in group]
        lines.append("  ".join([lesson, *(label for label, _ in marks)]))
        chips = " ".join(_chip(label, tone) for label, tone in marks)
        markup += f'<div style="line-height:2"><b>{escape(lesson)}</b> {chips}</div>'
    markup += small(KEY) + (box("amber", pre(notice, code=False)) if notice else "")
    return View("\n".join(filter(None, [*lines, KEY, notice])), markup)


def _mark(each: Row) -> tuple[str, Tone]:
    name = each.name if each.main_path else f"{each.name}*"
    if each.passed:
        return f"✓ {name}", "green"
    return (f"✗ {name}", "amber") if each.attempts else (f"○ {name}", "plain")


def _chip(label: str, tone: Tone) -> str:
    style = (
        f"background:rgba({RGB[tone]},0.18);border-radius:9px;padding:2px 8px;white-space:nowrap"
    )
    return f'<span style="{style}">{escape(label)}</span>'
