"""The file in a workbook that remembers its exercises."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import pydantic

from noclib.errors import NocError

NAME = "noc-progress.json"
VERSION = 1
MAX_BYTES = 1_000_000  # a whole course takes about 10,000


class Record(pydantic.BaseModel, extra="allow"):
    """One exercise. Once it has passed, it stays passed."""

    passed: bool = False
    attempts: pydantic.NonNegativeInt = 0
    mistakes: dict[str, pydantic.NonNegativeInt] = {}  # how often each was made


class Versioned(pydantic.BaseModel, extra="allow"):
    version: int


class Progress(Versioned):
    exercises: dict[str, Record]

    @classmethod
    def empty(cls) -> "Progress":
        return cls(version=VERSION, exercises={})


class Damaged(NocError):
    """The file is not one that this course wrote."""


def find(folder: Path) -> Path:
    """The progress file for a notebook in this folder, which may be deep inside its workbook."""
    places = [each / NAME for each in (folder, *folder.absolute().parents)]
    return next((path for path in places if path.is_file()), places[0])


def read(path: Path) -> Progress:
    """Read a progress file, and change nothing."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES)
        if Versioned.model_validate_json(text).version > VERSION:
            raise NocError(f"{path} is from a newer version of the course. Update the course.")
        return Progress.model_validate_json(text)
    except FileNotFoundError:
        return Progress.empty()
    except OSError as error:
        raise NocError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise Damaged(f"{path} is damaged, or is not a progress file.") from None


@contextmanager
def editing(path: Path) -> Iterator[tuple[Progress, str]]:
    """Read, change and save under a lock. Yields the progress, and a notice if there is one."""
    try:
        with filelock.FileLock(path.with_name(f".{path.stem}.lock"), timeout=10):
            try:
                progress, notice = read(path), ""
            except Damaged:
                progress, notice = Progress.empty(), _set_aside(path)
            yield progress, notice
            # Written beside it first, so that a kill cannot leave half a file.
            draft = path.with_name(f".{path.name}.new")
            draft.write_text(progress.model_dump_json(indent=1), encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        reason = error.strerror or "another program is holding it"
        raise NocError(f"Cannot save your progress in {path}: {reason}.") from None


def _set_aside(path: Path) -> str:
    names = (path.with_name(f"{path.stem}.damaged-{n}.json") for n in itertools.count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    return (
        f"Your progress file was damaged. It is kept as {kept.name}, and a new one is started. "
        "Your answers are safe in the notebooks: run their checks again."
    )
