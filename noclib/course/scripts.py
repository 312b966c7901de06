"""The learner's own scripts: where they are saved, and how a notebook runs them."""

import atexit
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from noclib.errors import NocError
from noclib.paths import course_folder

TIMEOUT_SECONDS = 600
# The same text on every computer: UTF-8, no colours, one width, no other package's pytest plugin.
PLAIN_OUTPUT = {
    "PYTHONIOENCODING": "utf-8",
    "PYTHON_COLORS": "0",
    "PY_COLORS": "0",
    "COLUMNS": "80",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


def folder() -> Path:
    """`my_assistant`, beside the notebook. A run that saves no progress leaves no files either."""
    unsaved = os.environ.get("NOC_PROGRESS") == "unsaved"
    return _scratch() if unsaved else Path("my_assistant").absolute()


@functools.cache
def _scratch() -> Path:
    path = Path(tempfile.mkdtemp(prefix="noc-scripts-"))
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


def save(name: str, text: str) -> None:
    """Make a file in the folder. One that is already there may hold your work, so it stays."""
    if os.path.lexists(folder() / name):
        print(f"Kept your {name}. To start afresh, rename it and run this cell again.")
        return
    try:
        folder().mkdir(exist_ok=True)
        with (folder() / name).open("x", encoding="utf-8") as file:
            file.write(text.lstrip("\n"))
    except OSError as error:
        raise NocError(f"Cannot save {name} in {folder()}: {error.strerror}.") from None
    print(f"Saved {name}.")


def python(*arguments: str) -> None:
    """Run a new Python in the folder, as a terminal would. Show its output and its exit code."""
    try:
        folder().mkdir(exist_ok=True)
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder(),
            env=os.environ | PLAIN_OUTPUT,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except OSError as error:
        raise NocError(f"Cannot start Python in {folder()}: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise NocError(f"Stopped after {TIMEOUT_SECONDS} seconds. Has its loop a fuse?") from None
    print(f"{done.stdout.rstrip()}\n[exit code {done.returncode}]".lstrip("\n"))


def example() -> str:
    """The text of the course's one-file assistant."""
    return (course_folder() / "examples" / "assistant.py").read_text(encoding="utf-8")
