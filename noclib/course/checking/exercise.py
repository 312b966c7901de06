"""What an exercise is made of, and the words in which its check is written."""

import textwrap
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from noclib.translation import _

Check = Callable[[Any], None]


@dataclass(frozen=True)
class Exercise:
    name: str
    lesson: str  # such as "03"
    check: Check  # raises Mistake, or returns
    praise: str  # what the learner has just got right
    hints: Sequence[str]  # from a nudge to nearly the answer
    solution: str
    main_path: bool


@dataclass(frozen=True)
class Retired:
    """An exercise that no lesson has any more. Progress files still hold its passes."""

    lesson: str
    successor: str
    main_path: bool


class Mistake(BaseException):
    """Ends a check. It is no `Exception`, so that the learner's `except Exception` lets it by."""

    def __init__(
        self, code: str, message: str, drawing: Sequence[Any] = (), mark: int | None = None
    ) -> None:
        super().__init__(message)
        self.code = code  # names the mistake, whatever the wording
        self.drawing = drawing  # a conversation to draw under the message
        self.mark = mark


EXERCISES: dict[str, Exercise] = {}
RETIRED = {
    "gated_tool": Retired("05", "gate_call", main_path=False),
    "log_call": Retired("05", "log_decision", main_path=False),
    "hide_secrets": Retired("06", "hide_whole_secrets", main_path=True),
    "within_limits": Retired("06", "listed_only", main_path=True),
    "read_only_server": Retired("11", "masked_server", main_path=False),
    "may_run": Retired("13", "supported", main_path=True),
    "my_assistant": Retired("13", "careful_assistant", main_path=True),
}


def exercise(
    lesson: str,
    *,
    praise: str,
    hints: Sequence[str],
    solution: str,
    main_path: bool = False,
) -> Callable[[Check], Check]:
    """Register a check. The function's name is the exercise's name.

    A changed task gets a new name, and the old name goes into RETIRED.
    """

    def register(check: Check) -> Check:
        source = textwrap.dedent(solution).strip()
        name = check.__name__
        EXERCISES[name] = Exercise(name, lesson, check, praise, hints, source, main_path)
        return check

    return register


def on_record(tried: Container[str]) -> dict[str, Exercise | Retired]:
    """What a report lists, by lesson: today's exercises, and each retired one that was tried."""
    listed: dict[str, Exercise | Retired] = dict(EXERCISES)
    listed |= {name: each for name, each in RETIRED.items() if name in tried}
    return dict(sorted(listed.items(), key=lambda item: item[1].lesson))


def fail(
    code: str,
    message: str,
    /,
    *,
    drawing: Sequence[Any] = (),
    mark: int | None = None,
    **values: Any,
) -> NoReturn:
    """Name the learner's mistake. `values` fill the message's `{fields}`."""
    raise Mistake(code, _(message).format(**values), drawing, mark)


def expect(holds: object, code: str, message: str, /, **values: Any) -> None:
    if not holds:
        fail(code, message, **values)


def brief(value: object) -> str:
    """A value of the learner's, short enough for a sentence."""
    text = repr(value)
    return text if len(text) <= 90 else f"{text[:90]}…"
