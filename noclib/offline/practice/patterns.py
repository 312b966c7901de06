"""The `format` and `pattern` of a string: whether a text has it, and a blank that does."""

import re
import string
from collections.abc import Callable
from datetime import date, datetime, time
from ipaddress import IPv4Address, IPv6Address
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

LONGEST = 200
DAY = r"\d{4}-\d\d-\d\d"
CLOCK = r"\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)"
# A repeated group can take exponential time, unless a separator starts each round.
SLOW = re.compile(r"\((?!(\?:)?(\\[./-]|[-/:_, ]))[^()]*\)[*+]|\)\)[*+]")
ALPHABET = "0aA" + string.printable
CLASSES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}


class Format(NamedTuple):
    form: str
    blank: str
    parse: Callable[[str], object] = str


FORMATS = {
    "date": Format(DAY, "1970-01-01", date.fromisoformat),
    "time": Format(CLOCK, "00:00:00Z", time.fromisoformat),
    "date-time": Format(f"{DAY}T{CLOCK}", "1970-01-01T00:00:00Z", datetime.fromisoformat),
    "duration": Format(r"PT?(?:\d+[YMWDHS]T?)+", "PT0S"),
    "email": Format(r"\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+", "unknown@unknown.invalid"),
    "hostname": Format(r"[A-Za-z\d]+(?:[-.][A-Za-z\d]+)*", "unknown.invalid"),
    "uri": Format(r"https?://\S*[\w/]", "https://unknown.invalid"),
    "ipv4": Format(r"\d{1,3}(?:\.\d{1,3}){3}", "0.0.0.0", IPv4Address),
    "ipv6": Format(r"[\da-fA-F]{0,4}(?::[\da-fA-F]{0,4}){2,7}", "::", IPv6Address),
    "uuid": Format(
        r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}", "00000000-0000-0000-0000-000000000000"
    ),
}


def has_format(text: str, name: str) -> bool:
    try:
        FORMATS[name].parse(text)
    except ValueError:
        return False
    return bool(re.fullmatch(FORMATS[name].form, text))


def matches(pattern: str, text: str) -> bool:
    if len(text) > (16 if SLOW.search(pattern) else LONGEST):
        return False
    try:
        return bool(re.search(pattern, text))
    except (re.error, OverflowError, RecursionError):
        return False


def example(pattern: str) -> str:
    """A shortest text that matches. Look-arounds and back-references are not followed."""
    try:
        return _spell(_parser.parse(pattern))
    except (re.error, OverflowError, RecursionError):
        return ""


def _spell(parts: Any) -> str:
    text = ""
    for operation, argument in parts:
        match operation.name:
            case "LITERAL":
                text += chr(argument)
            case "ANY" | "NOT_LITERAL":
                text += "1" if argument == ord("0") else "0"
            case "IN":
                own = [chr(a[0] if o.name == "RANGE" else a) for o, a in argument if _plain(o.name)]
                text += next((c for c in [*ALPHABET, *own] if _in_class(c, argument)), "")
            case "BRANCH":
                text += _spell(argument[1][0])
            case "SUBPATTERN":
                text += _spell(argument[-1])
            case "MAX_REPEAT" | "MIN_REPEAT":
                text += _spell(argument[2])[:LONGEST] * min(argument[0], LONGEST)
    return text


def _plain(operation: str) -> bool:
    return operation in ("LITERAL", "RANGE")


def _in_class(character: str, members: Any) -> bool:
    found = negated = False
    for operation, argument in members:
        match operation.name:
            case "NEGATE":
                negated = True
            case "LITERAL":
                found |= ord(character) == argument
            case "RANGE":
                found |= argument[0] <= ord(character) <= argument[1]
            case "CATEGORY":
                inside = bool(re.match(CLASSES[argument.name.rpartition("_")[2]], character))
                found |= inside != ("_NOT_" in argument.name)
    return found != negated
