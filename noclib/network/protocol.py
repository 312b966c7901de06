"""What the tools need from a network, simulated or real."""

from typing import Any, Literal, Protocol

from noclib.errors import ToolError
from noclib.network.devices import Inventory

Result = dict[str, Any]
Topic = Literal["interfaces", "routes", "ospf", "bgp", "config"]
State = Literal["up", "down"]

MAX_PINGS = 10
MANAGEMENT_HOST = "management host"

# The model picks a topic and never writes a command, so it cannot slip another one in.
COMMANDS: dict[Topic, str] = {
    "interfaces": "show interface",
    "routes": "show ip route",
    "ospf": "show ip ospf neighbor",
    "bgp": "show bgp summary",
    "config": "show running-config",
}


class Network(Protocol):
    """Each method raises ToolError for a call that it cannot carry out."""

    inventory: Inventory

    def ping(
        self, target: str, count: int = 3, device: str | None = None, source: str | None = None
    ) -> Result: ...

    def show(self, device: str, topic: Topic) -> Result: ...

    def set_interface(self, device: str, interface: str, state: State) -> Result: ...

    def preview_interface(self, device: str, interface: str, state: State) -> str: ...


def check_count(count: int) -> None:
    if type(count) is not int or not 1 <= count <= MAX_PINGS:
        raise ToolError(f"count is {count!r}. Give a whole number from 1 to {MAX_PINGS}.")


def ping_result(target: str, origin: str, sent: int, received: int, **more: object) -> Result:
    """Put a ping in the one shape that every network returns."""
    return {
        "target": target,
        "from": origin,
        "sent": sent,
        "received": received,
        "loss_percent": round(100 * (sent - received) / sent),
        "reachable": received > 0,
        **more,
    }
