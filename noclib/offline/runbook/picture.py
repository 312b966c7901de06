"""Piece the network together from `show` results. What was not seen stays None or empty."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Interface, IPv4Network
from typing import Any

Row = dict[str, Any]
Readings = dict[tuple[str, str], Any]  # the latest result for each device and topic

UNPRINTED_TIMERS = {"hello": 10, "dead": 40}  # OSPF's defaults, which a config leaves out


@dataclass(eq=False)
class Port:
    device: str
    name: str
    address: IPv4Interface
    description: str = ""
    admin: str | None = None
    link: str | None = None
    mtu: int | None = None
    configured: bool = False  # the config gives its address, as it does not for a management port
    area: int | None = None  # None outside OSPF
    hello: int | None = None
    dead: int | None = None
    passive: bool = False

    def __str__(self) -> str:
        return f"{self.device} {self.name}"


@dataclass
class Neighbor:
    """One router's side of a BGP session."""

    device: str
    address: IPv4Address
    remote_as: int | None  # None if it comes from a peer group
    shutdown: bool
    has_password: bool
    state: str | None


@dataclass
class Router:
    name: str
    config: str
    routes: list[Row]
    ports: list[Port] = field(default_factory=list)
    neighbors: list[Neighbor] = field(default_factory=list)

    def find(self, line: str) -> list[Any]:
        """The groups of each line of the config that matches the pattern."""
        return _find(line, self.config)

    @property
    def asn(self) -> int | None:
        return next(map(int, self.find(r"router bgp (\d{1,10})")), None)

    def static_routes(self) -> Iterator[tuple[IPv4Network, str]]:
        for prefix, next_hop in self.find(r"ip route (\S+) (\S+).*"):
            with suppress(ValueError):
                yield IPv4Network(prefix), next_hop


class Picture:
    def __init__(self, names: list[str], readings: Readings) -> None:
        self.routers = {name: _router(name, readings) for name in names}
        self.ports = [port for router in self.routers.values() for port in router.ports]
        self.neighbors = [each for router in self.routers.values() for each in router.neighbors]
        self.cables = _cables(self.ports)
        self.cabled = [port for cable in self.cables for port in cable]
        self.lans = [port for port in self.ports if self._is_lan(port)]
        self.unread = [
            name
            for name, router in self.routers.items()
            if not (router.config and _rows(readings, name, "interfaces"))
            and not _has_nothing_to_show(readings.get((name, "interfaces")))
        ]

    def owner(self, address: object) -> Router | None:
        holders = (port.device for port in self.ports if str(port.address.ip) == str(address))
        return self.routers.get(next(holders, ""))

    def session(self, near: Port, far: Port) -> Neighbor | None:
        """The near router's side of the BGP session that runs over a cable."""
        sides = self.routers[near.device].neighbors
        return next((side for side in sides if side.address == far.address.ip), None)

    def _is_lan(self, port: Port) -> bool:
        """A subnet with no sign of another router on it, even one that could not be read."""
        subnet = port.address.network
        return (
            port.configured
            and subnet.num_addresses > 1
            and port not in self.cabled
            and (port.area is None or port.passive)
            and not any(side.address in subnet for side in self.routers[port.device].neighbors)
            and not any(port.description.startswith(f"to {name} ") for name in self.routers)
        )


def _find(line: str, text: str) -> list[Any]:
    return re.findall(rf"(?m)^ *{line}$", text)


def _rows(readings: Readings, device: str, topic: str) -> list[Row]:
    result = readings.get((device, topic))
    rows = result.get("rows") if isinstance(result, dict) else None
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _text(result: Any) -> str:
    return str(result.get("text", "")) if isinstance(result, dict) else ""


def _has_nothing_to_show(result: Any) -> bool:
    return "no links" in _text(result)


def _router(name: str, readings: Readings) -> Router:
    # In half a config, a line that was cut off would pass for a line that is missing.
    config = _text(readings.get((name, "config")))
    router = Router(name, config if _find("end", config) else "", _rows(readings, name, "routes"))

    rows = {str(row.get("interface")): row for row in _rows(readings, name, "interfaces")}
    sections = dict(re.findall(r"(?m)^interface (\S+)\n((?: .*\n)*)", router.config))
    for port in rows | sections:
        with suppress(ValueError):  # it has no IPv4 address
            router.ports.append(_port(name, port, rows.get(port, {}), sections.get(port, "")))

    states = {str(row.get("neighbor")): row.get("state") for row in _rows(readings, name, "bgp")}
    settings: dict[str, dict[str, str]] = defaultdict(dict)
    for address, setting, value in router.find(r"neighbor ([\d.]+) (\S+) ?(.*)"):
        settings[address][setting] = value
    for address, has in settings.items():
        with suppress(ValueError):
            asn = int(has["remote-as"]) if has.get("remote-as", "").isdecimal() else None
            flags = ("shutdown" in has, "password" in has)
            side = Neighbor(name, IPv4Address(address), asn, *flags, states.get(address))
            router.neighbors.append(side)
    return router


def _port(device: str, name: str, row: Row, section: str) -> Port:
    def setting(line: str) -> str:
        return str(next(iter(_find(line, section)), ""))

    address = setting(r"ip address (\S+)")
    port = Port(device, name, IPv4Interface(address or str(row.get("address"))))
    port.configured = bool(address)
    port.description = str(row.get("description") or setting("description (.*)"))
    port.admin, port.link = row.get("admin"), row.get("link")
    port.mtu = row["mtu"] if isinstance(row.get("mtu"), int) else None
    if area := setting(r"ip ospf area (\S+)"):
        port.area = int(IPv4Address(area) if "." in area else area)
        port.passive = bool(setting("ip ospf passive"))
        for timer, default in UNPRINTED_TIMERS.items():
            setattr(port, timer, int(setting(rf"ip ospf {timer}-interval (\d+)") or default))
    return port


def _cables(ports: list[Port]) -> list[tuple[Port, Port]]:
    """Two ports alone in a subnet share a cable. Of the rest, so do two that a label joins."""
    subnets = defaultdict(list)
    for port in ports:
        subnets[port.address.network].append(port)
    cables = [(ends[0], ends[1]) for ends in subnets.values() if len(ends) == 2]
    loose = {str(ends[0]): ends[0] for ends in subnets.values() if len(ends) == 1}
    for name, port in list(loose.items()):
        label = re.match(r"to (\S+ [\w/.:-]*\w)", port.description)
        if label and name in loose and label[1] in loose and label[1] != name:
            cables.append((loose.pop(name), loose.pop(label[1])))
    return cables
