"""A network in memory. It behaves as FRR routers do, whatever `os` the inventory gives."""

from dataclasses import dataclass, replace
from ipaddress import ip_address
from threading import Lock
from typing import Any

from noclib.errors import ToolError
from noclib.network.devices import MANAGEMENT, Inventory, Port
from noclib.network.frr_config import running_config
from noclib.network.protocol import (
    COMMANDS,
    MANAGEMENT_HOST,
    Result,
    State,
    Topic,
    check_count,
    ping_result,
)
from noclib.network.routers import Address, Interface, Router, build_routers
from noclib.network.snapshot import Snapshot

TTL = 64
ROWS = {
    "interfaces": Snapshot.interface_rows,
    "routes": Snapshot.route_rows,
    "ospf": Snapshot.ospf_rows,
    "bgp": Snapshot.bgp_rows,
}
STATE_COMMANDS = {"up": "no shutdown", "down": "shutdown"}


@dataclass(frozen=True)
class LinkState:
    a: Port
    b: Port
    cost: int
    up: bool


@dataclass(frozen=True)
class PingPath:
    """The routers that a ping crosses, and those that its reply crosses."""

    out: tuple[str, ...]
    back: tuple[str, ...]  # empty if the ping never arrived
    dropped_at: str | None  # None if the reply came home


class SimulatedNetwork:
    """Works out every answer from the routers' configuration, so a change has real effects."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self._now = Snapshot(build_routers(inventory))
        self._writing = Lock()

    def __repr__(self) -> str:
        return f"<SimulatedNetwork of {len(self.inventory)} devices>"

    def ping(
        self, target: str, count: int = 3, device: str | None = None, source: str | None = None
    ) -> Result:
        target = self.inventory.allowed_address(target)
        check_count(count)
        if device is None:
            return self._ping_from_management(target, count, source)

        now, name = self._now, self.inventory[device].name
        path = self._trace(now, name, target, source)
        if path.dropped_at is None:
            routers_between = len(path.back[1:-1])
            return ping_result(target, name, count, count, ttl=TTL - routers_between)
        # A real ping does not learn where it was lost, so the result must not tell.
        unroutable = source is None and now.lookup(name, ip_address(target)) is None
        detail = f"Network is unreachable: {name} has no route." if unroutable else "No reply."
        return ping_result(target, name, count, 0, detail=detail)

    def show(self, device: str, topic: Topic) -> Result:
        if topic not in COMMANDS:
            raise ToolError(f"No topic named {topic!r}. Choose from: {', '.join(COMMANDS)}.")
        now = self._now
        router = now.routers[self.inventory[device].name]
        result = {"device": router.name, "command": COMMANDS[topic]}
        if not router.has_links:
            text = f"The inventory gives {router.name} no links, so there is nothing more to show."
        elif topic == "config":
            text = running_config(router)
        elif topic == "ospf" and not router.runs_ospf:
            text = "ospfd is not running"
        else:
            return {**result, "rows": ROWS[topic](now, router.name)}
        return {**result, "text": text}

    def set_interface(self, device: str, interface: str, state: State) -> Result:
        _state_command(state)
        return self._configure(device, interface, {"state": state}, shutdown=state == "down")

    def preview_interface(self, device: str, interface: str, state: State) -> str:
        router, port = self._find(device, interface)
        # Not from the description: anyone who can edit that could mislead the approver.
        if port.peer:
            purpose = f"connects to {port.peer}"
        elif port.name == MANAGEMENT:
            purpose = "is the management port"
        else:
            purpose = f"holds {port.address}"
        present = "shut down" if port.shutdown else "enabled"
        return (
            f"On {router.name}:\n  interface {port.name}\n   {_state_command(state)}\n"
            f"{port.name} {purpose}. At present it is {present}."
        )

    def set_description(self, device: str, interface: str, text: str) -> Result:
        """Label an interface. The label appears in the topics `interfaces` and `config`."""
        line = " ".join(text.split())  # a second line would pass for a command in the config
        return self._configure(device, interface, {"description": line}, description=line)

    def set_banner(self, device: str, text: str) -> None:
        """Set the text that greets a login. It appears in the topic `config`."""
        with self._writing:
            router = self._now.routers[self.inventory[device].name]
            router = replace(router, banner=" ".join(text.split()))
            self._now = Snapshot(self._now.routers | {router.name: router})

    @property
    def links(self) -> list[LinkState]:
        """The inventory's links, and whether each is up."""
        now = self._now
        return [
            LinkState(
                link.a,
                link.b,
                link.cost,
                up=now.is_up(now.routers[link.a.device].interfaces[link.a.interface]),
            )
            for link in self.inventory.links
        ]

    def path(self, device: str, target: str, source: str | None = None) -> PingPath:
        """Follow a ping from a router to an address, and its reply back."""
        target = self.inventory.allowed_address(target)
        return self._trace(self._now, self.inventory[device].name, target, source)

    def _ping_from_management(self, target: str, count: int, source: str | None) -> Result:
        if source is not None:
            raise ToolError("source needs device. Name the router that has it, or leave it out.")
        if ip_address(target) in self._now.managed:
            return ping_result(target, MANAGEMENT_HOST, count, count, ttl=TTL)
        detail = "No reply."
        if all(device.mgmt != target for device in self.inventory.values()):
            detail = "The management host reaches only mgmt addresses. Set device to a router."
        return ping_result(target, MANAGEMENT_HOST, count, 0, detail=detail)

    def _trace(self, now: Snapshot, start: str, target: str, source: str | None) -> PingPath:
        address = ip_address(target)
        if source is None:
            reply_to = now.source_for(start, address)
        else:
            reply_to = self._own_address(now.routers[start], source)
        out = now.send(start, address)
        if not out.arrived or reply_to is None:
            return PingPath(out.routers, (), dropped_at=out.routers[-1])
        back = now.send(out.routers[-1], reply_to)
        return PingPath(out.routers, back.routers, None if back.arrived else back.routers[-1])

    def _own_address(self, router: Router, source: str) -> Address:
        own = [str(interface.address.ip) for interface in router.interfaces.values()]
        address = self.inventory.allowed_address(source)
        if address not in own:
            raise ToolError(f"{address} is not on {router.name}. For source use: {', '.join(own)}.")
        return ip_address(address)

    def _find(self, device: str, interface: str) -> tuple[Router, Interface]:
        router = self._now.routers[self.inventory[device].name]
        for name, found in router.interfaces.items():
            if name.casefold() == interface.strip().casefold():
                return router, found
        names = ", ".join(router.interfaces)
        raise ToolError(f"{router.name} has no interface {interface!r}. It has: {names}.")

    def _configure(self, device: str, interface: str, report: Result, **settings: Any) -> Result:
        """Swap in a whole new snapshot, so that a reader never sees half of a change."""
        with self._writing:
            router, old = self._find(device, interface)
            new = replace(old, **settings)
            router = replace(router, interfaces=router.interfaces | {new.name: new})
            self._now = Snapshot(self._now.routers | {router.name: router})
        return {"device": router.name, "interface": new.name, **report, "changed": new != old}


def _state_command(state: str) -> str:
    if state not in STATE_COMMANDS:
        raise ToolError(f"state is {state!r}. Give 'up' or 'down'.")
    return STATE_COMMANDS[state]
