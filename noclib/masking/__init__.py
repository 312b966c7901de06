"""Hide passwords, keys and SNMP communities before a model, a screen or a log sees them.

A secret is known by its place: in a config line, under a secret name, or in a secret column.
A few are known by their own form, such as a private key. All other text stays as it is, so a
secret in a sentence ("log in with hunter2") passes through.

Each finder has a file of its own. It yields the spans of the secrets in a text, and changes
nothing. In the patterns, `++`, `*+` and `(?>...)` never give back what they took and each gap has
a limit, so time stays linear. A group is never followed by `++` or `*+`, because Python before
3.11.5, as in Debian 12, matches that wrongly.
"""

import bisect
import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from .config_lines import in_config_lines
from .fields import LABEL_FIELDS, VALUE_FIELDS, in_fields, is_secret_name, secret_start
from .forms import in_forms
from .tables import in_tables, is_header
from .words import MASK, QUOTED, Span, has_hint, inside_quotes

__all__ = ["MASK", "mask", "mask_data", "secrets_in"]


def mask(text: str) -> str:
    """Return the text with each secret replaced by MASK. JSON stays valid JSON."""
    return _mask_text(text, set())


def mask_data(value: object) -> Any:
    """Return a copy of JSON data, with its strings masked and the value of a secret key hidden."""
    return _mask_data(value, set())


def secrets_in(value: object) -> set[str]:
    """The strings that `mask_data` would hide, for scrubbing text that quotes them bare."""
    hidden: set[str] = set()
    _mask_data(value, hidden)
    return hidden - {"", MASK}


STRING = re.compile(rf"""(?:(?<![\w\\])|(?<=\bb))(?!.[,:}}\]])(?:{QUOTED})""")
ESCAPE = re.compile(r"""\\(?:u[\da-fA-F]{4}|[nrt"'\\/])""")
MAX_DEPTH = 4  # of strings inside strings


def _spans(text: str, depth: int = 0) -> Iterator[Span]:
    """Every secret in the text. A quoted string is also read as a text of its own."""
    if depth > MAX_DEPTH or not has_hint(text):
        return
    pieces, at = [], 0
    for string in STRING.finditer(text):
        start, end = inside_quotes(text, *string.span())
        inner = text[start:end]
        for first, last in _spans_behind_escapes(inner, depth + 1):
            yield start + first, start + last
        if "\\n" in inner or '\\"' in inner:  # done: its escapes would mislead the finders
            pieces += [text[at:start], "x" * len(inner)]
            at = end
    text = "".join(pieces) + text[at:]
    for finder in (in_config_lines, in_fields, in_tables, in_forms):
        yield from finder(text)
    if "\\n" in text:  # a log may write line breaks so, with no quotes around them
        yield from _spans_behind_escapes(text, depth + 1)


def _spans_behind_escapes(text: str, depth: int) -> Iterator[Span]:
    """Read escapes as JSON does, and say where each secret is in the text as it was written."""
    places: list[int] = []  # of each decoded character
    dropped = [0]  # how many characters the escapes before it have lost

    def decode(escape: re.Match[str]) -> str:
        places.append(escape.start() - dropped[-1])
        dropped.append(dropped[-1] + len(escape[0]) - 1)
        return "'" if escape[0] == "\\'" else str(json.loads(f'"{escape[0]}"'))

    for span in _spans(ESCAPE.sub(decode, text), depth):
        start, end = (each + dropped[bisect.bisect_left(places, each)] for each in span)
        yield start, end


def _mask_text(text: str, hidden: set[str]) -> str:
    if not has_hint(text):
        return text
    if text.lstrip().startswith(("{", "[", '"')):
        with contextlib.suppress(ValueError, RecursionError):
            data = json.loads(text)
            masked = _mask_data(data, hidden)
            return text if masked == data else json.dumps(masked, ensure_ascii=text.isascii())
    pieces, at = [], 0
    for start, end in sorted(_spans(text), key=lambda span: (span[0], -span[1])):
        if end > max(start, at):
            hidden.add(text[start:end])
            if start >= at:  # if not, two finders overlap, and one mask covers both
                pieces += [text[at:start], MASK]
            at = end
    return "".join(pieces) + text[at:]


def _mask_data(value: object, hidden: set[str]) -> Any:
    if isinstance(value, str):
        return _mask_text(value, hidden)
    if isinstance(value, dict):
        return {
            _mask_data(key, hidden): _mask_field(_name_of(str(key), value), item, hidden)
            for key, item in value.items()
        }
    if not isinstance(value, list | tuple):
        return value
    rows = [_mask_data(item, hidden) for item in value]
    # Rows under a header, as from csv.reader
    if rows and all(isinstance(row, list) for row in rows) and is_header(rows[0]):
        for row in rows[1:]:
            for column, (name, item) in enumerate(zip(rows[0], row, strict=False)):
                if is_secret_name(name):
                    row[column] = _mask_field(name, item, hidden)
    return rows


def _name_of(key: str, fields: dict[Any, Any]) -> str:
    if key.lower() not in VALUE_FIELDS:
        return key
    labels = (item for each, item in fields.items() if str(each).lower() in LABEL_FIELDS)
    return next((label for label in labels if isinstance(label, str)), key)


def _mask_field(name: str, value: object, hidden: set[str]) -> Any:
    if value is None or isinstance(value, bool) or not is_secret_name(name):
        return _mask_data(value, hidden)
    if isinstance(value, str):
        start = secret_start(name, value)
        if start is None:
            return _mask_text(value, hidden)
        hidden.add(value[start:])
        return value[:start] + MASK
    leaves = list(_leaves(value))
    # Under these two names, an object holds settings, or BGP's communities.
    depends = re.search("authorization|community", name.lower()) and "snmp" not in name.lower()
    if (depends and isinstance(value, dict)) or all(
        secret_start(name, leaf) is None for leaf in leaves
    ):
        return _mask_data(value, hidden)
    hidden.update(leaves)
    return MASK


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
