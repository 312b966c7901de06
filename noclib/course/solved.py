"""Put answers into a lesson's exercise cells."""

import copy
import re

from nbformat import NotebookNode

from noclib.course.exercises import EXERCISES

# An exercise's cell is its starter, and then this line.
CHECK_LINE = re.compile(r'^noclib\.check\("(\w+)", \w+\)$', re.MULTILINE)


def exercise_in(cell: NotebookNode) -> str | None:
    found = CHECK_LINE.search(cell.source) if cell.cell_type == "code" else None
    return found[1] if found else None


def with_answer(source: str, answer: str) -> str:
    found = CHECK_LINE.search(source)
    return f"{answer}\n\n\n{source[found.start() :]}" if found else source


def solved(notebook: NotebookNode) -> NotebookNode:
    """A copy of a lesson with every starter replaced by its solution."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if name := exercise_in(cell):
            cell.source = with_answer(cell.source, EXERCISES[name].solution)
    return notebook
