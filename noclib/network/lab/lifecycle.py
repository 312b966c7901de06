"""Start and end the lab. All of it hangs on one process, and ends when that process does."""

import os
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from noclib.errors import NocError
from noclib.network.devices import Device, Inventory, Link
from noclib.network.inventory import load_inventory
from noclib.network.lab import control, requirements

PARTS = TypeAdapter(tuple[list[Device], list[Link]])

# The labs that this process started. One that is not detached ends when its pipe closes.
_started: dict[Path, subprocess.Popen[bytes]] = {}


def pack(inventory: Inventory) -> str:
    return PARTS.dump_json((list(inventory.values()), list(inventory.links))).decode()


def unpack(text: str | bytes) -> Inventory:
    return Inventory(*PARTS.validate_json(text))


def up(inventory: Inventory | None = None, *, detach: bool = True) -> None:
    """Start the routers, and wait until routing has converged.

    With `detach=False` the lab ends with this process, however that ends.
    """
    folder = control.state_folder()
    requirements.check_programs()
    requirements.check_netmiko()
    inventory = load_inventory() if inventory is None else inventory
    requirements.check_inventory(inventory)
    process = _started[folder] = _launch(requirements.unshare(), folder)
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(pack(inventory).encode() + b"\n")
        process.stdout.readline()  # a line once it listens, or the end of a lab that failed
        control.request(folder, "settle")
        if detach:
            process.stdin.write(b"detach\n")
    except (NocError, BrokenPipeError) as error:
        log = (folder / control.LOG).read_text(encoding="utf-8", errors="replace").splitlines()
        down()
        raise NocError(f"The lab did not start. {log[-1] if log else error}") from None
    except KeyboardInterrupt:
        down()
        raise


def down() -> bool:
    """End the lab and remove its files. Return whether it was running."""
    folder = control.state_folder()
    was_running = False
    with suppress(control.NotRunning), control.opened(folder) as descriptor:
        deadline = time.monotonic() + 30
        while not _lock(descriptor):
            if time.monotonic() > deadline:
                raise NocError(f"The lab in {folder} did not end. Run noc lab down again.")
            was_running = True
            _kill(folder)
            time.sleep(0.05)
        if (folder / control.SOCKET).is_socket():
            for name in (control.SOCKET, control.KNOWN_HOSTS, control.LOG):
                (folder / name).unlink(missing_ok=True)
            with suppress(OSError):  # it stays if it holds files of the user's
                folder.rmdir()
    if process := _started.pop(folder, None):
        process.communicate()
    return was_running


def _kill(folder: Path) -> None:
    with suppress(control.NotRunning, ProcessLookupError), control.connected(folder) as connection:
        # The kernel says who is listening, so there is no process id on file to go stale.
        listener = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        if not (pid := struct.unpack("3i", listener)[0]):
            raise NocError("The lab was started outside this container. End it from there.")
        os.kill(pid, signal.SIGKILL)  # the first process of a namespace takes the rest with it


def _lock(folder: int) -> bool:
    """Try to lock the folder. A lab holds the lock for as long as it lives."""
    import fcntl

    try:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _launch(unshare: list[str], folder: Path) -> subprocess.Popen[bytes]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise control.unusable(folder, error.strerror) from None
    with control.opened(folder) as descriptor, socket.socket(socket.AF_UNIX) as listener:
        if not _lock(descriptor):
            raise NocError("The lab is already up. To start afresh, first run: noc lab down")
        if (folder / control.SOCKET).is_socket():  # of a lab that was killed
            (folder / control.SOCKET).unlink()
        elif any(folder.iterdir()):
            raise control.unusable(folder, "It holds other files")
        listener.bind(control.socket_path(descriptor))
        (folder / control.SOCKET).chmod(0o600)
        inherited = (descriptor, listener.fileno())
        with (folder / control.LOG).open("wb") as log:
            return subprocess.Popen(
                [*unshare, sys.executable, "-m", "noclib.network.lab.server", *map(str, inherited)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                pass_fds=inherited,
                start_new_session=True,
                cwd="/",
                # Nothing else of this environment, such as an API key, goes into the lab.
                env={
                    "PATH": requirements.PATH,
                    "PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in sys.path),
                    "PYTHONUTF8": "1",
                },
            )
