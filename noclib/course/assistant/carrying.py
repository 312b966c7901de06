"""Start a lesson from the learner's own earlier code, or else from the reference."""

import functools
import hashlib
import inspect
import linecache
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from noclib.course.assistant.chain import CHAIN, IMPORTS, SYSTEM, Piece
from noclib.course.assistant.statements import Statement, definitions
from noclib.course.checking.checker import has_passed, passes
from noclib.course.checking.exercise import Mistake
from noclib.course.checking.guard import guarded
from noclib.course.exercises import EXERCISES
from noclib.course.workbook.progress import forget_source, passed_source
from noclib.display.carried import Carried, Part, Whose
from noclib.errors import NocError
from noclib.settings import load_settings
from noclib.translation import _

Names = dict[str, Any]
END = "99"  # after every lesson


@dataclass(frozen=True)
class Brought:
    piece: Piece
    whose: Whose
    statements: list[Statement]


def carry_over(lesson: str) -> Carried:
    """Define, in this notebook, your assistant as it stood before this lesson, and show it."""
    number, names = str(lesson).zfill(2), sys._getframe(1).f_globals
    if not any(piece.lesson < number for piece in CHAIN) or not number.isdigit():
        raise NocError(_('Give the number of this lesson, as in noclib.carry_over("04").'))

    def bring() -> list[Part]:
        newer = {name: names[name] for name in _passed_in(number) if name in names}
        brought = _bring(number, names)
        names.update(newer)  # or a second run would take the approval step out of the loop
        return [
            Part(each.piece.exercise, each.piece.name, each.piece.lesson, each.whose, _text(live))
            for each, live in _live(brought)
        ]

    return Carried(bring, forget_source)


def _passed_in(lesson: str) -> Iterator[str]:
    """The names that this lesson defined anew. A given piece goes with the exercise above it."""
    passed = False
    for piece in (each for each in CHAIN if each.lesson == lesson):
        passed = has_passed(piece.exercise) if piece.exercise else passed
        if passed:
            yield from (each.name for each in definitions(_reference_code(piece), piece.name))


def _reference_code(piece: Piece) -> str:
    return EXERCISES[piece.exercise].solution if piece.exercise else piece.given


def start_from(*functions: str) -> Any:
    """Put the present code of these functions in this cell, to edit. Until then, it is unsolved."""
    names = sys._getframe(1).f_globals
    try:
        code = "\n\n".join(inspect.getsource(inspect.unwrap(names[each])) for each in functions)
    except (KeyError, TypeError, OSError):
        raise NocError(_("Run the `carry_over` cell at the top of this lesson first.")) from None
    if shell := sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None:
        cell = shell.history_manager.input_hist_raw[-1]
        own_line = re.compile(r"(?m)^\w+ = noclib\.start_from\(.*\)$")
        text = own_line.sub(lambda _: code.rstrip() + "\n", cell)
        # In the browser's Python, `shell.set_next_input` does not send this to the page.
        shell.payload_manager.write_payload(
            {"source": "set_next_input", "text": text, "replace": True}
        )

    # It works as before, so that later cells run, but no check counts it as an attempt.
    last = inspect.unwrap(names[functions[-1]])
    starter = functools.update_wrapper(functools.partial(last), last)
    vars(starter)["is_starter"] = True
    return starter


def reference(lesson: str = END) -> Names:
    """The names that the reference pieces before a lesson define."""
    names: Names = {"__name__": "reference"}
    _bring(lesson, names, own=False)
    return names


def source_for_script(own: bool = True) -> str:
    """Every piece that still counts, as one text. It lacks only MODEL and SYSTEM."""
    brought = _bring(END, {"__name__": "script"}, own=own, alone=True)
    pieces = [_text(live) for _each, live in _live(brought)]
    return "\n\n\n".join([IMPORTS, *pieces]) + "\n"


def _bring(lesson: str, names: Names, own: bool = True, alone: bool = False) -> list[Brought]:
    """With `alone`, code that needs noclib gives way to the reference."""
    names.setdefault("MODEL", load_settings().model)
    names.setdefault("SYSTEM", SYSTEM)
    _run(IMPORTS, names)
    brought = []
    for piece in (each for each in CHAIN if each.lesson < lesson):
        source = passed_source(piece.exercise) if own and piece.exercise else None
        if source and (statements := _try_own(piece, source, names, alone)):
            brought.append(Brought(piece, "own", statements))
            continue
        statements = definitions(_reference_code(piece), piece.name)
        _run(_text(statements), names)
        whose: Whose = "replaced" if source else "reference" if piece.exercise else "given"
        brought.append(Brought(piece, whose, statements))
    return brought


def _try_own(piece: Piece, source: str, names: Names, alone: bool) -> list[Statement] | None:
    """It passed in its own notebook, but may lean on a name that only that notebook had."""
    before = dict(names)
    try:
        statements = definitions(source, piece.name)
        if not (alone and re.search(r"\bnoclib\b", _text(statements))):
            names.pop(piece.name, None)
            with guarded():
                _run(_text(statements), names)
            if passes(piece.exercise or "", names[piece.name]):
                return statements
    except (Exception, Mistake):
        pass
    for name in names.keys() - before.keys():
        del names[name]
    names.update(before)
    return None


def _live(brought: list[Brought]) -> list[tuple[Brought, list[Statement]]]:
    """Each piece with those of its statements that no later piece has replaced."""
    live = []
    for at, each in enumerate(brought):
        later = {statement.name for other in brought[at + 1 :] for statement in other.statements}
        if statements := [one for one in each.statements if one.name not in later]:
            live.append((each, statements))
    return live


def _text(statements: list[Statement]) -> str:
    return "\n\n\n".join(each.source for each in statements)


def _run(source: str, names: Names) -> None:
    # With its lines on record, a traceback and `start_from` can show them.
    file = f"<carried over {hashlib.sha256(source.encode()).hexdigest()[:8]}>"
    linecache.cache[file] = (len(source), None, f"{source}\n".splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), names)
