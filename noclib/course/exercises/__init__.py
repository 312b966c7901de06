"""One file for each lesson: its checks, which importing it registers, and its `QUIZ`."""

import importlib
import pkgutil

from noclib.course.checking.exercise import EXERCISES, RETIRED, on_record
from noclib.display.quiz import Question, Quiz
from noclib.errors import NocError

__all__ = ["EXERCISES", "QUIZZES", "RETIRED", "on_record", "quiz"]

QUIZZES: dict[str, list[Question]] = {
    module.name.removeprefix("lesson"): importlib.import_module(f"{__name__}.{module.name}").QUIZ
    for module in pkgutil.iter_modules(__path__)
}


def quiz(lesson: str) -> Quiz:
    """Show a lesson's questions, as in `quiz("03")`."""
    number = str(lesson).zfill(2)
    if number not in QUIZZES:
        raise NocError(f"There is no quiz {lesson!r}. Choose from: {', '.join(sorted(QUIZZES))}.")
    return Quiz(QUIZZES[number])
