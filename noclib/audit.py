"""The audit log: one line of JSON for each call."""

import getpass
import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from noclib.errors import NocError

VERSION = 1


class AuditError(NocError):
    """The log cannot be written."""


def current_user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # a container's user, or a browser, has no name
        return "unknown"


class AuditLog:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()

    def append(self, entry: Mapping[str, Any]) -> None:
        when = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = json.dumps({"version": VERSION, "time": when, "user": current_user(), **entry})
        try:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(line + "\n")
        except OSError as error:
            raise AuditError(f"Cannot write the audit log {self.path}: {error.strerror}.") from None
