"""Lesson 08's checks agree with the lesson, and take more than one right answer."""

import contextlib
import io

import nbformat
import pytest

import noclib
from noclib.course.exercises import EXERCISES
from noclib.course.exercises.lesson08 import _wasteful_cost
from noclib.paths import course_folder


@pytest.fixture
def names():
    """What the lesson defines, up to its budget exercise."""
    lesson = nbformat.read(course_folder() / "notebooks/08_cost_and_caching.ipynb", as_version=4)
    names = {"display": repr}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in lesson.cells:
            if "def investigate_within" in cell.source:
                break
            if cell.cell_type == "code":
                exec(cell.source, names)
    return names


def test_the_saving_is_measured_against_the_lessons_own_loop(names):
    assert _wasteful_cost(names["tools"]) == pytest.approx(names["bill"](names["plain"]))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("investigate_cheaply", "as_table", "indented"),
        ("investigate_cheaply", "values()]", 'values() if "device" not in tool.name]'),
        ("investigate_within", ", cache_control=MARKER", ""),
        ("investigate_within", "> dollars", ">= dollars"),
        ("investigate_within", "1024", "2000"),
    ],
)
def test_other_right_answers_pass(names, name, old, new):
    assert old in EXERCISES[name].solution
    exec(EXERCISES[name].solution.replace(old, new), names)
    verdict = noclib.check(name, names[name])
    assert verdict, verdict.message
