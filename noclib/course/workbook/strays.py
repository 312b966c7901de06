"""What a learner stored beside their workbook, or in a second workbook inside it."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from noclib.course.workbook import progress_file
from noclib.course.workbook.progress_file import NAME, Progress, Record
from noclib.errors import NocError
from noclib.paths import WORKBOOK, is_workbook


def nested(workbook: Path) -> list[Path]:
    """Each has notebooks of its own, so only the learner can say which ones to keep."""
    return list(filter(is_workbook, [workbook / WORKBOOK, workbook / "vi" / WORKBOOK]))


def gather(workbook: Path) -> None:
    """Add the progress that is in no workbook to this one, and move its file in too."""
    places = [workbook / "vi"]
    if workbook.name == WORKBOOK:
        places += [workbook.parent / each for each in ("", "notebooks", "notebooks/vi")]
    for place in places:
        if os.path.lexists(place / NAME) and not is_workbook(place):
            with suppress(NocError, OSError):  # the file stays, and the next call tries again
                _take(place / NAME, workbook / NAME)


def _take(stray: Path, own: Path) -> None:
    # In a shared folder the file may be another user's, and `carry_over` runs the answers in it.
    if not stray.is_file() or (os.name == "posix" and stray.stat().st_uid != os.geteuid()):
        return
    earlier = progress_file.read(stray)
    current = progress_file.read(own)  # if it is damaged, the next check tells the learner
    if earlier.solved_edition or current.solved_edition:
        return
    with progress_file.editing(own) as (progress, _notice):
        _merge(earlier, progress)
    stray.rename(progress_file.spare_name(own, "earlier"))


def _merge(earlier: Progress, progress: Progress) -> None:
    """Counts take the larger number and not the sum, so merging twice does no harm."""
    for name, old in earlier.exercises.items():
        record = progress.exercises.setdefault(name, Record())
        record.passed |= old.passed
        record.attempts = max(record.attempts, old.attempts)
        record.mistakes = dict(Counter(record.mistakes) | Counter(old.mistakes))
        record.answer = record.answer or old.answer
    if not progress.workbook_id:  # so that the next export replaces the ones already handed in
        progress.learner, progress.workbook_id = earlier.learner, earlier.workbook_id
        progress.exports = earlier.exports
