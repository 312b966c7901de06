"""The real network, as far as this computer's own `ping` can see it."""

import re
import subprocess
import sys
from typing import NoReturn

from noclib.errors import ToolError
from noclib.network.devices import Inventory
from noclib.network.protocol import MANAGEMENT_HOST, Result, State, Topic, check_count, ping_result

# Each waits one second for a reply, except macOS's ping6, which has no flag for that.
PING_COMMANDS = {
    ("linux", 4): "ping -n -c {count} -W 1",
    ("linux", 6): "ping -6 -n -c {count} -W 1",
    ("darwin", 4): "ping -n -c {count} -W 1000",
    ("darwin", 6): "ping6 -n -c {count}",
    ("win32", 4): "ping -n {count} -w 1000",
    ("win32", 6): "ping -6 -n {count} -w 1000",
}
SPARE_SECONDS = 15


class RealNetwork:
    """Pings the inventory's addresses for real. It logs in to nothing and changes nothing."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory

    def ping(
        self, target: str, count: int = 3, device: str | None = None, source: str | None = None
    ) -> Result:
        target = self.inventory.allowed_address(target)
        check_count(count)
        if device is not None or source is not None:
            raise ToolError(
                "On the real network a ping starts from this computer. Leave out device and source."
            )
        finished = _run(ping_command(target, count, sys.platform), count + SPARE_SECONDS)
        complaint = finished.stderr.strip()
        if complaint and not finished.stdout.strip() and "unreachable" not in complaint.lower():
            # ping itself failed, which says nothing about the target.
            raise ToolError(f"This computer could not send the ping: {complaint}")
        return read_ping(finished.stdout, target, count, complaint)

    def show(self, device: str, topic: Topic) -> Result:
        raise ToolError(
            "show needs a login to the router, and the real network has none. "
            "Use ping and get_device, or switch to the simulated network."
        )

    def set_interface(self, device: str, interface: str, state: State) -> Result:
        _refuse_write()

    def preview_interface(self, device: str, interface: str, state: State) -> str:
        _refuse_write()


def _refuse_write() -> NoReturn:
    raise ToolError("The real network is read-only. Try the change on the simulated network.")


def ping_command(target: str, count: int, platform: str) -> list[str]:
    command = PING_COMMANDS.get((platform, 6 if ":" in target else 4))
    if command is None:
        raise ToolError(f"A real ping needs Linux, macOS or Windows, and this is {platform}.")
    return [*command.format(count=count).split(), target]


def _run(command: list[str], seconds: int) -> subprocess.CompletedProcess[str]:
    try:
        # Windows translates the output, but the parts that matter are ASCII in every language.
        return subprocess.run(
            command, capture_output=True, encoding="ascii", errors="replace", timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise ToolError(f"ping did not finish in {seconds} seconds. Try again.") from None
    except OSError as error:
        raise ToolError(f"Cannot run {command[0]}: {error.strerror}. Is it installed?") from None


def read_ping(output: str, target: str, count: int, complaint: str = "") -> Result:
    """Count the replies: Windows exits with 0 even when a router says "unreachable"."""
    lines = [line for line in output.splitlines() if "DUP!" not in line]
    ttls = re.findall(r"\b(?:ttl|hlim)=(\d+)", "\n".join(lines), re.IGNORECASE)
    # Windows prints no TTL for IPv6, only "Reply from ADDRESS: time<1ms".
    timed = [line for line in lines if re.search(rf" {re.escape(target)} ?: .*[=<]\d", line)]
    received = min(count, len(ttls or timed))
    if not received:
        return ping_result(target, MANAGEMENT_HOST, count, 0, detail=complaint or "No reply.")
    ttl = {"ttl": int(ttls[0])} if ttls else {}
    return ping_result(target, MANAGEMENT_HOST, count, received, **ttl)
