"""Which interfaces are up, and how a packet moves through the routing tables, hop by hop."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_network
from itertools import islice
from typing import NamedTuple

from noclib.network.devices import MANAGEMENT
from noclib.network.protocol import MAX_HOPS
from noclib.network.routers import Address, Interface, Prefix, Router


class NextHop(NamedTuple):
    interface: str | None
    address: Address | None = None  # None on a directly connected network


DISCARD = NextHop(None)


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
        """Shutting or cutting either end of a cable takes both ends down."""
        ends = (interface, self.far_end(interface))
        return not any(end.shutdown or end.cut for end in ends if end)

    def answers(self, router: str, address: Address) -> bool:
        interfaces = self.routers[router].interfaces.values()
        return any(each.address.ip == address and self.is_up(each) for each in interfaces)

    def lookup(self, router: str, address: Address) -> Route | None:
        """Of the routes that cover the address, the one with the longest prefix wins."""
        table = self.tables[router]
        return next(filter(None, map(table.get, _covering(address))), None)

    def hops_to(self, router: str, gateway: Address) -> tuple[NextHop, ...]:
        """A static or BGP route names only a gateway. The table knows the way to it."""
        route = self.lookup(router, gateway)
        hops = route.next_hops if route else ()
        return tuple(
            NextHop(hop.interface, hop.address or gateway) for hop in hops if hop.interface
        )

    def add_static_routes(self) -> None:
        """A static route beats all but a connected one, while there is a way to its gateway."""
        for name, router in self.routers.items():
            table = self.tables[name]
            for prefix, gateway in router.static_routes.items():
                hops = self.hops_to(name, gateway) if gateway else (DISCARD,)
                if hops and (prefix not in table or table[prefix].protocol != "connected"):
                    table[prefix] = Route("static", 0, hops)

    def source_for(self, router: str, target: Address) -> Address | None:
        """A packet comes from the address of the interface that it leaves by."""
        route = self.lookup(router, target)
        leaves_by = route and route.next_hops[0].interface
        return self.routers[router].interfaces[leaves_by].address.ip if leaves_by else None

    def walk(self, start: str, target: Address) -> Iterator[str]:
        """Each router that a packet visits. In a routing loop there is no last one."""
        router: str | None = start
        while router:
            yield router
            router = None if self.answers(router, target) else self._next_router(router, target)

    def send(self, start: str, target: Address) -> Trip:
        visited: list[str] = []
        for router in self.walk(start, target):
            if router in visited:
                break
            visited.append(router)
        return Trip(tuple(visited), self.answers(visited[-1], target))

    def trace(self, start: str, target: Address, source: Address) -> Iterator[Address | None]:
        """Who answers a probe that may cross one router, then two, and so on. None is silence."""
        if self.answers(start, target):
            yield target
        for router in islice(self.walk(start, target), 1, MAX_HOPS + 1):
            heard = self.send(router, source).arrived
            speaker = self.source_for(router, source) if heard else None
            route = self.lookup(router, target)
            if self.answers(router, target):
                yield target if heard else None
            elif route is None:
                yield from (speaker, speaker)  # it tells every later probe the same
            elif route.next_hops != (DISCARD,):  # a blackhole does not even say "time exceeded"
                yield speaker

    def _next_router(self, router: str, target: Address) -> str | None:
        route = self.lookup(router, target)
        if route is None:
            return None
        hop = route.next_hops[0]  # of several equal paths, always the first
        if hop.interface is None:
            return None
        if hop.interface == MANAGEMENT:
            return self.managed.get(target)
        peer = self.routers[router].interfaces[hop.interface].peer
        return peer.device if peer and self.answers(peer.device, hop.address or target) else None


@lru_cache(maxsize=1024)
def _covering(address: Address) -> list[Prefix]:
    """Every prefix that holds the address, longest first."""
    host = ip_network(address)
    return [host.supernet(new_prefix=length) for length in range(host.prefixlen, -1, -1)]
