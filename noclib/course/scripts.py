"""The learner's own scripts: what they are made of, where they are saved, and how they are run.

`examples/assistant.py` is the frame of the learner's script. Its parts 1 and 3 are the lessons'
solutions: `python -m noclib.course.scripts` puts today's in.
"""

import asyncio
import atexit
import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from noclib.course.assistant import source_for_script
from noclib.course.exercises import EXERCISES
from noclib.errors import NocError
from noclib.offline import Endpoint, server
from noclib.paths import course_folder, find_workbook, is_unsaved, working_folder

TIMEOUT_SECONDS = 600
# The same text on every computer: UTF-8, no colours, one width, no other package's pytest plugin.
PLAIN_OUTPUT = {
    "PYTHONIOENCODING": "utf-8",
    "PYTHON_COLORS": "0",
    "PY_COLORS": "0",
    "COLUMNS": "80",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}

HEADING = re.compile(r"(?m)^(# ==== Part \d\..*\n)")
UNFINISHED = """\
def ask_person(call):  # Replace this with yours. Until then, every write is denied.
    return "no"


def report_answer(ask, question):  # Replace this with yours.
    print(ask(question))
    return 0
"""


def folder() -> Path:
    """`my_assistant`, beside the notebook, and always in the workbook."""
    if is_unsaved():  # a run that saves no progress leaves no files either
        return _scratch()
    here, workbook = working_folder(), find_workbook()
    return (here if here.is_relative_to(workbook) else workbook) / "my_assistant"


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
        folder().mkdir(parents=True, exist_ok=True)
        with (folder() / name).open("x", encoding="utf-8") as file:
            file.write(text.lstrip("\n"))
    except OSError as error:
        raise NocError(f"Cannot save {name} in {folder()}: {error.strerror}.") from None
    print(f"Saved {name}.")


def python(*arguments: str) -> None:
    """Run a new Python in the folder, as a terminal would. Show its output and its exit code."""
    try:
        folder().mkdir(parents=True, exist_ok=True)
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


@contextlib.contextmanager
def practice_server() -> Iterator[str]:
    """`noc serve`, for the length of a `with` block. Gives its port."""
    listener, loop = server.listen(0), asyncio.new_event_loop()
    serving = loop.create_task(server.serve(Endpoint(), listener))
    thread = threading.Thread(target=loop.run_until_complete, args=[asyncio.wait([serving])])
    thread.start()
    try:
        yield str(listener.getsockname()[1])
    finally:
        loop.call_soon_threadsafe(serving.cancel)
        thread.join()
        loop.close()
        listener.close()


def draft() -> str:
    """Your script: your own code from lessons 01 to 05, with two functions still to finish."""
    return _filled(source_for_script(), UNFINISHED)


def finished() -> str:
    """The same script, from the solutions."""
    last = [EXERCISES[name].solution for name in ("ask_person", "report_answer")]
    return _filled(source_for_script(own=False), "\n\n\n".join(last))


def _example_path() -> Path:
    return course_folder() / "examples" / "assistant.py"


def _filled(assistant: str, person: str) -> str:
    # The top, and then each heading followed by its part.
    pieces = HEADING.split(_example_path().read_text(encoding="utf-8"))
    pieces[2], pieces[6] = f"\n{assistant.strip()}\n\n\n", f"\n\n{person.strip()}\n\n\n"
    return "".join(pieces)


if __name__ == "__main__":
    _example_path().write_text(finished(), encoding="utf-8")
