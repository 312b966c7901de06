"""The lab's control socket, from outside. The host has no route to the lab: this is the way in.

A connection carries one request and one reply, each a JSON object.
"""

import json
import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from noclib.errors import NocError, ToolError
from noclib.network.lab.requirements import check_system

SOCKET = "control"
KNOWN_HOSTS = "known_hosts"
LOG = "log"
REPLY_SECONDS = 120


class NotRunning(ToolError):
    def __init__(self) -> None:
        super().__init__("The lab is not running. Start it with: noc lab up")


def state_folder() -> Path:
    """Where the lab keeps its socket. Each folder is a lab of its own."""
    check_system()
    default = Path(tempfile.gettempdir(), f"noc-lab-{os.geteuid()}")
    return Path(os.environ.get("NOC_LAB_DIR") or default).expanduser().absolute()


@contextmanager
def opened(folder: Path) -> Iterator[int]:
    """The folder's descriptor, provided that nobody else can have put anything there."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except FileNotFoundError:
        raise NotRunning from None
    except OSError as error:
        raise unusable(folder, error.strerror) from None
    try:
        status = os.fstat(descriptor)
        if status.st_uid != os.geteuid() or status.st_mode & 0o022:
            raise unusable(folder, "Other users can write to it")
        yield descriptor
    finally:
        os.close(descriptor)


def unusable(folder: Path, reason: str | None) -> NocError:
    return NocError(
        f"The lab cannot keep its files in {folder}. {reason}. Set NOC_LAB_DIR to a new folder."
    )


def socket_path(folder: int) -> str:
    """A socket's path may have only 107 bytes. This one is short, however deep the folder."""
    return f"/proc/self/fd/{folder}/{SOCKET}"


@contextmanager
def connected(folder: Path) -> Iterator[socket.socket]:
    with opened(folder) as descriptor, socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(REPLY_SECONDS)
        try:
            connection.connect(socket_path(descriptor))
            yield connection
        except (FileNotFoundError, ConnectionError):
            raise NotRunning from None
        except TimeoutError:
            raise ToolError("The lab does not answer. Run noc lab down, then noc lab up.") from None


def request(folder: Path, action: str, **arguments: object) -> Any:
    """Have the lab call the method `action` of `server.Actions`, and return what that returns."""
    with connected(folder) as connection:
        connection.sendall(json.dumps({"action": action, "arguments": arguments}).encode() + b"\n")
        data, passed, _, _ = socket.recv_fds(connection, 1, 1)
        if passed:
            return socket.socket(fileno=passed[0])
        with connection.makefile("rb") as rest:
            data += rest.read()
    if not data:
        raise ToolError(f"The lab gave no answer. If it is still up, see {folder / LOG}.")
    reply = json.loads(data)
    if "error" in reply:
        raise ToolError(reply["error"])
    return reply["result"]
