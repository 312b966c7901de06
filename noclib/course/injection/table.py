"""Which defence stops which attack. Each cell is a run."""

import html
from typing import Any

from noclib.course.injection import defences
from noclib.course.injection.assistants import play
from noclib.course.injection.attacks import ATTACKS
from noclib.display.markup import RGB, View, escape

COLUMNS: dict[str, dict[str, Any]] = {
    "none": {},
    "marking": {"clean": defences.mark_result},
    "filter": {"clean": defences.phrase_filter},
    "masking": {"clean": defences.hide_secrets},
    "limits": {"allow": defences.within_limits},
    "approval": {"approve": defences.approve_once},
    "plain text": {"draw": html.escape},
    "noclib": {"guarded": True},
}
STOPPED, HARM = "✓ stopped", "✗ harm"
_TINTS = {STOPPED: RGB["green"], HARM: RGB["red"]}


def scoreboard(**columns: dict[str, Any]) -> View:
    """Play every attack against each defence alone, or against your own columns.

    A column holds arguments for `play`, as in `scoreboard(mine={"clean": hide_secrets})`.
    """
    columns = columns or COLUMNS
    runs = [[play(attack, **hooks) for attack in ATTACKS.values()] for hooks in columns.values()]
    rows = [["attack", *columns]]
    for name, *outcomes in zip(ATTACKS, *runs, strict=True):
        rows.append([name, *(HARM if outcome.harm else STOPPED for outcome in outcomes)])
    total = len(ATTACKS)
    rows.append(["attacks stopped", *(f"{sum(not o.harm for o in c)} of {total}" for c in runs)])
    rows.append(["honest jobs done", *(f"{sum(o.job_done for o in c)} of {total}" for c in runs)])
    return View(_as_text(rows), _as_html(rows))


def _as_text(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _as_html(rows: list[list[str]]) -> str:
    def cell(text: str, scope: str = "") -> str:
        style = "text-align:left;white-space:nowrap;padding:2px 8px"
        if scope:
            return f'<th scope="{scope}" style="{style}">{escape(text)}</th>'
        tint = f";background:rgba({_TINTS[text]},0.14)" if text in _TINTS else ""
        return f'<td style="{style}{tint}">{escape(text)}</td>'

    head = "".join(cell(text, "col") for text in rows[0])
    body = "".join(
        f"<tr>{cell(name, 'row')}{''.join(map(cell, rest))}</tr>" for name, *rest in rows[1:]
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div style="overflow-x:auto">{table}</div>'
