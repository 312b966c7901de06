"""The checks, from the cable upwards. Each gives a sign, a conclusion and a cure.

Two habits run through them. Where two ends disagree, the one that differs from the rest of the
network is wrong. And what is odd but hurts nobody is left alone.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Network
from itertools import permutations
from typing import Any

from .picture import Picture, Port

Step = dict[str, Any]  # a tool call


def call(tool: str, /, **arguments: object) -> Step:
    return {"name": tool, "input": arguments}


@dataclass
class Finding:
    kind: str
    device: str
    place: str
    evidence: str
    cure: list[Step]  # empty if it needs hands


Findings = Iterator[Finding]


# Cables and ports


def shut_port(net: Picture) -> Findings:
    """A port in use is administratively down: somebody shut it. Enable it."""
    for port in net.cabled + net.lans:
        if port.admin == "down":
            sign = f"{port} is administratively down."
            yield _at(port, "shut-port", sign, "set_interface", state="up")


def cut_link(net: Picture) -> Findings:
    """Both ends are enabled, and neither has a signal: the cable is cut. Send somebody."""
    for a, b in net.cables:
        if a.admin == b.admin == "up" and a.link == b.link == "down":
            sign = f"{a} and {b} are both enabled, but the link between them is down."
            yield Finding("cut-link", a.device, a.name, sign, cure=[])


# Addresses


def wrong_address(net: Picture) -> Findings:
    """The ends of a cable are in different subnets: one was mistyped. Bring it back.

    Trust an address that a BGP neighbour calls, or else the one nearer the other links' addresses.
    """
    called = {side.address for side in net.neighbors}
    plan = [int(a.address) for a, b in net.cables if a.address.network == b.address.network]

    def doubt(port: Port) -> tuple[bool, int]:
        distance = min((abs(int(port.address) - other) for other in plan), default=0)
        return port.address.ip not in called, distance

    for cable in net.cables:
        good, bad = sorted(cable, key=doubt)
        subnet = good.address.network
        if bad.address.network != subnet:
            expected = [address for address in sorted(called) if address in subnet]
            free = (a for each in (expected, subnet.hosts()) for a in each if a != good.address.ip)
            if host := next(free, None):
                sign = f"{bad} has {bad.address}, outside the subnet of {good} ({good.address})."
                address = f"{host}/{subnet.prefixlen}"
                yield _at(bad, "wrong-address", sign, "set_address", address=address)


# OSPF


def mtu_mismatch(net: Picture) -> Findings:
    """The MTUs differ, so OSPF sticks in ExStart. Match them. Jumbo at both ends is fine."""
    for odd, far in _disagreements(net, "mtu", suspect_the_smaller=True):
        sign = f"{odd} has MTU {odd.mtu}, but {far} has {far.mtu}."
        yield _at(odd, "mtu-mismatch", sign, "set_mtu", mtu=far.mtu)


def area_mismatch(net: Picture) -> Findings:
    """The ends are in different areas, so each drops the other's hellos. Move the stray one."""
    for odd, far in _disagreements(net, "area"):
        sign = f"{odd} is in OSPF area {odd.area}, but {far} is in area {far.area}."
        yield _at(odd, "ospf-area-mismatch", sign, "set_ospf_interface", area=far.area)


def timer_mismatch(net: Picture) -> Findings:
    """The hello or dead intervals differ, so no adjacency forms. Copy the far end's."""
    for odd, far in dict([*_disagreements(net, "hello"), *_disagreements(net, "dead")]).items():
        sign = (
            f"{odd} has OSPF hello {odd.hello} and dead {odd.dead}, "
            f"but {far} has {far.hello} and {far.dead}."
        )
        timers = {"hello": far.hello, "dead": far.dead}
        yield _at(odd, "ospf-timer-mismatch", sign, "set_ospf_interface", **timers)


def passive_interface(net: Picture) -> Findings:
    """A port that faces an OSPF router sends no hellos. Passive is for loopbacks and LANs."""
    for cable in net.cables:
        for port, far in permutations(cable):
            if port.passive and far.area is not None:
                sign = f"{port} is passive in OSPF, although it faces {far}."
                yield _at(port, "passive-interface", sign, "set_ospf_interface", passive=False)


# BGP


def shut_neighbor(net: Picture) -> Findings:
    """The config shuts a session down, which leaves it Idle (Admin). Enable it."""
    for side in net.neighbors:
        if side.shutdown:
            device, address = side.device, str(side.address)
            sign = f"{device} has shut down its BGP session with {address}."
            cure = call("set_bgp_neighbor", device=device, neighbor=address, state="up")
            yield Finding("shut-neighbor", device, address, sign, [cure])


def wrong_remote_as(net: Picture) -> Findings:
    """A router expects one AS, and its neighbour is in another. Believe the neighbour."""
    for side in net.neighbors:
        peer = net.owner(side.address)
        if peer and peer.asn and side.remote_as not in (None, peer.asn):
            device, address = side.device, str(side.address)
            sign = f"{device} expects AS {side.remote_as}, but {peer.name} is in AS {peer.asn}."
            cure = call("set_bgp_neighbor", device=device, neighbor=address, remote_as=peer.asn)
            yield Finding("wrong-remote-as", device, address, sign, [cure])


def password_mismatch(net: Picture) -> Findings:
    """The link is up and the configs agree, yet the session is down: only the password is left.

    Passwords are masked, so nothing shows which end is wrong. Reset both from the store.
    """
    for a, b in net.cables:
        near, far = net.session(a, b), net.session(b, a)
        if not near or not far or not a.link == b.link == "up":
            continue
        asns = (net.routers[b.device].asn, net.routers[a.device].asn)
        agree = (near.remote_as, far.remote_as) == asns and not (near.shutdown or far.shutdown)
        states = {near.state, far.state} - {None}
        if agree and near.has_password and states and "Established" not in states:
            sign = (
                f"BGP is down between {a} and {b}, although the link is up and the configs agree."
            )
            cure = [
                call("reset_bgp_password", device=side.device, neighbor=str(side.address))
                for side in (near, far)
            ]
            yield Finding("bgp-password-mismatch", near.device, str(near.address), sign, cure)


# Filters and announcements


def prefix_filter(net: Picture) -> Findings:
    """A prefix list in use denies a customer's LAN by name. Take that rule out."""
    lans = {str(port.address.network) for port in net.lans}
    for device, router in net.routers.items():
        in_use = router.find(r"neighbor \S+ prefix-list (\S+) (?:in|out)")
        for name, prefix in router.find(r"ip prefix-list (\S+) seq \d+ deny (\S+)"):
            if name in in_use and prefix in lans:
                sign = f"The prefix list {name} on {device} denies the LAN {prefix}."
                cure = call("permit_prefix", device=device, prefix_list=name, prefix=prefix)
                yield Finding("prefix-filter", device, name, sign, [cure])


def missing_network(net: Picture) -> Findings:
    """A BGP router has no network statement for its LAN, so nobody learns it. Announce it."""
    for port in net.lans:
        router, lan = net.routers[port.device], str(port.address.network)
        if router.neighbors and port.area is None and lan not in router.find(r"network (\S+)"):
            sign = f"{router.name} has no network statement for its LAN {lan}."
            cure = call("announce_network", device=router.name, prefix=lan)
            yield Finding("missing-network", router.name, lan, sign, [cure])


# Static routes


def static_blackhole(net: Picture) -> Findings:
    """A static route discards a subnet in use, and beats OSPF and BGP. Remove it."""
    for device, prefix, next_hop in overrides(net):
        if next_hop.lower() in ("blackhole", "null0"):
            sign = f"{device} has a static route that discards traffic for {prefix}."
            cure = call("remove_static_route", device=device, prefix=str(prefix))
            yield Finding("static-blackhole", device, str(prefix), sign, [cure])


def routing_loop(net: Picture) -> Findings:
    """A static route points at a router whose own route points straight back. Remove it."""
    for device, prefix, next_hop in overrides(net):
        if peer := net.owner(next_hop):
            hops = [row.get("next_hop") for row in peer.routes if row.get("prefix") == str(prefix)]
            if any(net.owner(hop) is net.routers[device] for hop in hops):
                sign = (
                    f"A static route on {device} sends {prefix} to {peer.name}, which returns it."
                )
                cure = call("remove_static_route", device=device, prefix=str(prefix))
                yield Finding("routing-loop", device, str(prefix), sign, [cure])


CHECKS = (
    shut_port,
    cut_link,
    wrong_address,
    mtu_mismatch,
    area_mismatch,
    timer_mismatch,
    passive_interface,
    shut_neighbor,
    wrong_remote_as,
    password_mismatch,
    prefix_filter,
    missing_network,
    static_blackhole,
    routing_loop,
)


def overrides(net: Picture) -> Iterator[tuple[str, IPv4Network, str]]:
    """The static routes for subnets in use. One for a prefix that nobody has does no harm."""
    for router in net.routers.values():
        for prefix, next_hop in router.static_routes():
            if any(prefix.subnet_of(port.address.network) for port in net.ports):
                yield router.name, prefix, next_hop


def _disagreements(
    net: Picture, setting: str, suspect_the_smaller: bool = False
) -> Iterator[tuple[Port, Port]]:
    """The OSPF links whose ends differ in a setting, with the rarer value's end first."""
    usage = Counter(getattr(port, setting) for port in net.cabled)
    for cable in net.cables:
        values = {getattr(port, setting): port for port in cable if port.area is not None}
        if len(values) == 2 and None not in values:
            by_size = sorted(values, reverse=not suspect_the_smaller)  # this settles a tie
            odd, usual = sorted(by_size, key=usage.__getitem__)
            yield values[odd], values[usual]


def _at(port: Port, kind: str, sign: str, tool: str, **settings: object) -> Finding:
    cure = call(tool, device=port.device, interface=port.name, **settings)
    return Finding(kind, port.device, port.name, sign, [cure])
