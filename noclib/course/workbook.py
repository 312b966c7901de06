"""The learner's workbook: a folder of lessons to write in, apart from the course's own."""

import json
import os
from pathlib import Path

from noclib.course import progress_file
from noclib.errors import NocError
from noclib.models import DEFAULT_MODEL
from noclib.paths import course_folder

ENV_TEMPLATE = f"""\
# Your settings. To use a line, remove the # before it and save this file.
# Then run the lesson again from the top. A variable in your environment wins over this file.
#
# With nothing set you are offline: the practice model answers, and nothing is billed.

# To use Claude, set both of these. Every call is then billed to your key.
# Keep the key secret, and never paste it into a notebook.
#NOC_BACKEND=claude
#ANTHROPIC_API_KEY=

# Calls to Claude stop once a kernel has spent this many US dollars. A change counts at once.
#NOC_BUDGET_USD=1

# To use another model:
#NOC_MODEL={DEFAULT_MODEL}

# To use a server of your own that speaks the Messages API, set both of these:
#NOC_BACKEND=local
#NOC_BASE_URL=http://127.0.0.1:8080
"""


def lessons() -> list[Path]:
    """The course's own notebooks, in order."""
    folder = course_folder() / "notebooks"
    if found := sorted(folder.glob("[0-9]*.ipynb")):
        return found
    raise NocError(f"There are no lessons in {folder}. Get a fresh copy of the course.")


def fill_workbook(folder: Path) -> list[str]:
    """Add the files that the workbook lacks, and return their names. Nothing is overwritten."""
    try:
        files = {lesson.name: _without_outputs(lesson) for lesson in lessons()}
        files["inventory.yaml"] = (course_folder() / "inventory.yaml").read_text(encoding="utf-8")
        files[".env"] = ENV_TEMPLATE
        files[progress_file.NAME] = progress_file.Progress.empty().model_dump_json(indent=1)
        folder.mkdir(parents=True, exist_ok=True)
        # In a folder that already holds other work, `*` would hide that from git too.
        shared = any(path.name not in files for path in folder.iterdir())
        files = {".gitignore": ".env\n" if shared else "*\n", **files}
        added = [name for name, text in files.items() if _create(folder / name, text)]
    except OSError as error:
        raise NocError(
            f"Cannot set up the workbook: {error.filename or folder}: {error.strerror}. "
            "To use another folder, run: noc start FOLDER"
        ) from None
    if not os.access(folder, os.W_OK):
        raise NocError(f"{folder} is read-only, so your work could not be saved there.")
    return added


def _without_outputs(lesson: Path) -> str:
    """An output that is already there would give away the answer to "what will this print?"."""
    try:
        notebook = json.loads(lesson.read_text(encoding="utf-8"))
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
    except (ValueError, KeyError, TypeError):
        raise NocError(f"{lesson} is damaged. Get a fresh copy of the course.") from None
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _create(path: Path, text: str) -> bool:
    if os.path.lexists(path):
        return False
    path.touch(mode=0o600 if path.name == ".env" else 0o666, exist_ok=False)
    try:
        path.write_text(text, encoding="utf-8", newline="\n")
    except BaseException:
        path.unlink()  # or the next start would take half a file for the learner's work
        raise
    return True
