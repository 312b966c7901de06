"""Find the cells of a column that has a secret name."""

import re
from collections.abc import Iterator
from typing import Any

from .fields import is_secret_name, secret_start
from .words import Span, has_hint, inside_quotes


def is_header(names: list[Any]) -> bool:
    return (
        all(isinstance(name, str) and name.count(" ") < 4 for name in names)
        and any(map(is_secret_name, names))
        and not any(":" in name or "=" in name for name in names)
        # A row of data often begins with an ID.
        and not re.search(r"(?<!ipv)\d", next(filter(None, names)).lower())
    )


def in_tables(text: str) -> Iterator[Span]:
    """The secret columns of CSV, of TSV and of a table with bars."""
    headers = [line for line in text.split("\n")[:-1] if has_hint(line)]
    for separator in ",;\t|":
        if not any(separator in line for line in headers):
            continue
        cell = rf'(?:[ ]*+"(?>(?:[^"]|"")*)")?[^{separator}\r\n]*+'
        cells = re.compile(rf"(?:^|(?<=[{separator}])){cell}")
        header: list[str] = []
        above = 0  # the number of cells in the row above
        for row in re.finditer(rf"^{cell}(?>(?:[{separator}]{cell})*)", text, re.MULTILINE):
            if separator not in row[0]:
                header, above = [] if row[0].strip() else header, 0
                continue
            found = list(cells.finditer(row[0]))
            names = [each[0].strip(' "\ufeff') for each in found]
            is_first = len(found) > above and not (header and above)
            above = len(found)
            if is_first and (any(names[1:]) and is_header(names)):
                header = names
                continue
            for name, each in zip(header, found, strict=False):
                value = each[0].strip()
                if value.strip('"-:') and secret_start(name, value.strip('"')) is not None:
                    start = row.start() + each.start() + each[0].index(value)
                    yield inside_quotes(text, start, start + len(value))
