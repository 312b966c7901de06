"""The questions at the end of each lesson. Each file here has a `QUIZZES` dict, by lesson."""

import importlib
import pkgutil

from noclib.display.quiz import Question, Quiz
from noclib.errors import NocError

QUIZZES: dict[str, list[Question]] = {}
for module in pkgutil.iter_modules(__path__):
    QUIZZES |= importlib.import_module(f"{__name__}.{module.name}").QUIZZES


def quiz(lesson: str) -> Quiz:
    """Show a lesson's questions, as in `quiz("03")`."""
    number = str(lesson).zfill(2)
    if number not in QUIZZES:
        raise NocError(f"There is no quiz {lesson!r}. Choose from: {', '.join(sorted(QUIZZES))}.")
    return Quiz(QUIZZES[number])
