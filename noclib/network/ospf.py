"""OSPF: who is adjacent to whom, and the cheapest way to every network inside an AS."""

from heapq import heappop, heappush
from ipaddress import ip_address
from typing import NamedTuple, TypeVar

from noclib.network.forwarding import Forwarding, NextHop, Route
from noclib.network.routers import Interface, Prefix

FULL = "Full"
Key = TypeVar("Key")


class Adjacency(NamedTuple):
    neighbor: str
    hop: NextHop
    cost: int
    state: str


def adjacencies(network: Forwarding, router: str) -> list[Adjacency]:
    """The neighbours that a router hears. Only those in the state Full carry routes."""
    found = []
    us = network.routers[router]
    for near in filter(network.is_up, us.interfaces.values()):
        far = network.far_end(near)
        if near.peer and far and near.ospf_cost and _accepts(near, far) and _accepts(far, near):
            them = network.routers[near.peer.device]
            # The end with the smaller MTU refuses the other's database. The other gets one step
            # further if it is the one that follows, which the lower router ID does.
            follows = ip_address(us.router_id).packed < ip_address(them.router_id).packed
            stuck = "Exchange" if near.mtu > far.mtu and follows else "ExStart"
            state = FULL if near.mtu == far.mtu else stuck
            hop = NextHop(near.name, far.address.ip)
            found.append(Adjacency(them.name, hop, near.ospf_cost, state))
    return found


def _accepts(near: Interface, far: Interface) -> bool:
    """Whether one end of a cable takes the other's hellos."""
    return (
        near.ospf_cost is not None
        and not near.passive
        and far.address.ip in near.address.network
        and (near.area, near.hello, near.dead) == (far.area, far.hello, far.dead)
    )


def add_routes(network: Forwarding) -> None:
    speakers = [name for name, router in network.routers.items() if router.runs_ospf]
    graph = {name: [a for a in adjacencies(network, name) if a.state == FULL] for name in speakers}
    advertised = {name: _advertised(network, name) for name in speakers}
    for name in speakers:
        learned: dict[Prefix, Route] = {}
        for other, path in _shortest_paths(graph, name).items():
            for prefix, cost in advertised[other]:
                _offer(learned, prefix, Route("ospf", path.metric + cost, path.next_hops))
        network.tables[name] = learned | network.tables[name]  # a connected route wins


def _advertised(network: Forwarding, router: str) -> list[tuple[Prefix, int]]:
    up = filter(network.is_up, network.routers[router].interfaces.values())
    return [(each.address.network, each.ospf_cost) for each in up if each.ospf_cost is not None]


def _shortest_paths(graph: dict[str, list[Adjacency]], start: str) -> dict[str, Route]:
    """Dijkstra's algorithm, keeping every first hop that ties for the lowest cost."""
    best = {start: Route("ospf", 0, ())}
    queue = [(0, start)]
    while queue:
        distance, router = heappop(queue)
        for neighbor, hop, cost, _ in graph[router]:
            route = Route("ospf", distance + cost, best[router].next_hops or (hop,))
            if _offer(best, neighbor, route):
                heappush(queue, (route.metric, neighbor))
    return best


def _offer(best: dict[Key, Route], key: Key, route: Route) -> bool:
    """Keep the route if it is cheaper, and say so. On a tie, keep the next hops of both."""
    known = best.get(key)
    if known is None or route.metric < known.metric:
        best[key] = route
        return True
    if route.metric == known.metric:
        hops = tuple(sorted({*known.next_hops, *route.next_hops}))
        best[key] = Route("ospf", route.metric, hops)
    return False
