"""Fit what a router printed into one tool result, masked, and say what was left out."""

import json
import re
from collections.abc import Sequence
from itertools import accumulate, takewhile

from noclib.agent.results import MAX_READ_CHARS, MAX_RESULT_CHARS, UNSEEN
from noclib.masking import mask, mask_data
from noclib.network.config.vocabulary import Result
from noclib.network.platforms import Platform

MAX_SHOWN_CHARS = MAX_RESULT_CHARS - 1000  # leaves room for the rest of the result


def masked(output: str) -> str:
    """Mask before any cut, which could part a secret from the words that mark it."""
    return mask(UNSEEN.sub("", output)).strip("\n").rstrip()


def fit_rows(rows: list[Result], advice: str) -> Result:
    kept = _fitting(rows)
    result: Result = {"rows": mask_data(rows[:kept])}
    if kept < len(rows):
        result["note"] = _cut(f"first {kept:,} of {len(rows):,} rows", advice)
    return result


def fit_text(output: str, advice: str) -> Result:
    lines = masked(output[:MAX_READ_CHARS]).splitlines()
    if len(output) > MAX_READ_CHARS:
        del lines[-1:]  # it may be half a line
    kept = _fitting(lines)
    result: Result = {"text": "\n".join(lines[:kept])}
    if kept < len(lines) or len(output) > MAX_READ_CHARS:
        result["note"] = _cut(f"first {kept:,} of {len(output.splitlines()):,} lines", advice)
    elif not lines:
        result["note"] = "The router printed nothing. Some do that for a name that they lack."
    return result


def fit_log(output: str, platform: Platform, names: Sequence[str], advice: str) -> Result:
    """The newest entries that hold all the names, oldest first. No pipe goes to the router."""
    between = platform.between_entries
    every = [entry for entry in masked(output).split(between) if entry.strip()]
    newest = every if platform.newest_first else every[::-1]
    for name in names:
        # eth1 is not eth10 or eth1/2, and 10.0.0.1 is not 10.0.0.12. It is eth1.100, though.
        whole = re.compile(rf"(?<![\w/.]){re.escape(name)}(?![\w/]|:[\da-f])", re.IGNORECASE)
        newest = [entry for entry in newest if whole.search(entry)]
    kept = _fitting(newest)
    result: Result = {"text": between.join(newest[:kept][::-1])}
    if kept < len(newest):
        result["note"] = _cut(f"newest {kept:,} of {len(newest):,} entries", advice)
    elif names:
        result["note"] = (
            f"{kept:,} of the {len(every):,} entries that were read name {' and '.join(names)}. "
            "The log may spell a name in another way."
        )
    return result


def _fitting(items: Sequence[object]) -> int:
    """How many fit in a result, so that it is still whole JSON when the model gets it."""
    sizes = accumulate(len(json.dumps(item, ensure_ascii=False)) + 2 for item in items)
    return sum(1 for _ in takewhile(lambda size: size <= MAX_SHOWN_CHARS, sizes))


def _cut(part: str, advice: str) -> str:
    return f"Cut: these are the {part}. What is missing may exist. {advice}"
