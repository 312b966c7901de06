"""Which interfaces are up, and how a packet moves through the routing tables, hop by hop."""

from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_network
from typing import NamedTuple

from noclib.network.devices import MANAGEMENT
from noclib.network.routers import Address, Interface, Prefix, Router


class NextHop(NamedTuple):
    interface: str
    address: Address | None = None  # None on a directly connected network


@dataclass(frozen=True)
class Route:
    protocol: str
    metric: int
    next_hops: tuple[NextHop, ...]


class Trip(NamedTuple):
    """The routers that a packet visited. If it did not arrive, the last one dropped it."""

    routers: tuple[str, ...]
    arrived: bool


class Forwarding:
    """Routers and their tables. It starts with the connected routes, and OSPF and BGP add more."""

    def __init__(self, routers: dict[str, Router]) -> None:
        self.routers = routers
        self.tables: dict[str, dict[Prefix, Route]] = {name: {} for name in routers}
        self.managed: dict[Address, str] = {}  # who answers on the management network
        for name, router in routers.items():
            for interface in filter(self.is_up, router.interfaces.values()):
                route = Route("connected", 0, (NextHop(interface.name),))
                self.tables[name][interface.address.network] = route
                if interface.name == MANAGEMENT:
                    self.managed[interface.address.ip] = name

    def far_end(self, interface: Interface) -> Interface | None:
        peer = interface.peer
        return self.routers[peer.device].interfaces[peer.interface] if peer else None

    def is_up(self, interface: Interface) -> bool:
        """Shutting either end of a cable takes both ends down."""
        far = self.far_end(interface)
        return not interface.shutdown and not (far and far.shutdown)

    def answers(self, router: str, address: Address) -> bool:
        interfaces = self.routers[router].interfaces.values()
        return any(each.address.ip == address and self.is_up(each) for each in interfaces)

    def lookup(self, router: str, address: Address) -> Route | None:
        """Of the routes that cover the address, the one with the longest prefix wins."""
        table = self.tables[router]
        return next(filter(None, map(table.get, _covering(address))), None)

    def source_for(self, router: str, target: Address) -> Address | None:
        """A packet comes from the address of the interface that it leaves by."""
        route = self.lookup(router, target)
        interfaces = self.routers[router].interfaces
        return interfaces[route.next_hops[0].interface].address.ip if route else None

    def send(self, start: str, target: Address) -> Trip:
        visited = [start]
        while not self.answers(visited[-1], target):
            following = self._next_router(visited[-1], target)
            if following is None or following in visited:  # no way on, or a routing loop
                return Trip(tuple(visited), arrived=False)
            visited.append(following)
        return Trip(tuple(visited), arrived=True)

    def _next_router(self, router: str, target: Address) -> str | None:
        route = self.lookup(router, target)
        if route is None:
            return None
        hop = route.next_hops[0]  # of several equal paths, always the first
        if hop.interface == MANAGEMENT:
            return self.managed.get(target)
        peer = self.routers[router].interfaces[hop.interface].peer
        return peer.device if peer and self.answers(peer.device, hop.address or target) else None


@lru_cache(maxsize=1024)
def _covering(address: Address) -> list[Prefix]:
    """Every prefix that holds the address, longest first."""
    host = ip_network(address)
    return [host.supernet(new_prefix=length) for length in range(host.prefixlen, -1, -1)]
