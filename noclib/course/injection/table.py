"""Which defence stops which attack. Each cell is a run."""

import html
from typing import Any

from noclib.course.injection import defences
from noclib.course.injection.assistants import play
from noclib.course.injection.attacks import ATTACKS
from noclib.display.markup import RGB, View, escape
from noclib.translation import N_, _

COLUMNS: dict[str, dict[str, Any]] = {
    N_("none"): {},
    N_("marking"): {"clean": defences.mark_result},
    N_("filter"): {"clean": defences.phrase_filter},
    N_("masking"): {"clean": defences.hide_secrets},
    N_("limits"): {"allow": defences.within_limits},
    N_("approval"): {"approve": defences.approve_once},
    N_("plain text"): {"draw": html.escape},
    "noclib": {"guarded": True},
}
STOPPED, HARM = N_("✓ stopped"), N_("✗ harm")


def scoreboard(**columns: dict[str, Any]) -> View:
    """Play every attack against each defence alone, or against your own columns.

    A column holds arguments for `play`, as in `scoreboard(mine={"clean": hide_secrets})`.
    """
    headings = list(columns) or [_(name) for name in COLUMNS]
    columns = columns or COLUMNS
    runs = [[play(attack, **hooks) for attack in ATTACKS.values()] for hooks in columns.values()]
    rows = [[_("attack"), *headings]]
    for name, *outcomes in zip(ATTACKS, *runs, strict=True):
        rows.append([_title(name), *(_(HARM if outcome.harm else STOPPED) for outcome in outcomes)])
    rows.append([_("attacks stopped"), *(_share(sum(not o.harm for o in c)) for c in runs)])
    rows.append([_("honest jobs done"), *(_share(sum(o.job_done for o in c)) for c in runs)])
    return View(_as_text(rows), _as_html(rows))


def _title(name: str) -> str:
    """A translation keeps the English name beside it, because code picks an attack by that."""
    return name if _(name) == name else f"{_(name)} ({name})"


def _share(count: int) -> str:
    return _("{count} of {total}").format(count=count, total=len(ATTACKS))


def _as_text(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _as_html(rows: list[list[str]]) -> str:
    tints = {_(STOPPED): RGB["green"], _(HARM): RGB["red"]}

    def cell(text: str, scope: str = "") -> str:
        # Cells may wrap, or the last columns would be out of sight in a narrow window.
        style = "text-align:left;padding:2px 5px"
        if scope:
            return f'<th scope="{scope}" style="{style}">{escape(text)}</th>'
        tint = f";background:rgba({tints[text]},0.14)" if text in tints else ""
        return f'<td style="{style}{tint}">{escape(text)}</td>'

    head = "".join(cell(text, "col") for text in rows[0])
    body = "".join(
        f"<tr>{cell(name, 'row')}{''.join(map(cell, rest))}</tr>" for name, *rest in rows[1:]
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div style="overflow-x:auto">{table}</div>'
