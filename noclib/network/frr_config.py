"""Write a router's configuration as FRR prints it, less its timers and with secrets masked."""

from collections.abc import Iterator

from noclib.masking import MASK
from noclib.network.devices import MANAGEMENT
from noclib.network.routers import Interface, Router


def running_config(router: Router) -> str:
    sections = [
        [f"hostname {router.name}"],
        [f"banner motd line {router.banner}"] if router.banner else [],
        *(_interface(interface) for interface in router.interfaces.values()),
        _bgp(router),
        _ospf(router),
        _prefix_lists(router),
        ["end"],
    ]
    return "\n!\n".join(filter(None, ("\n".join(lines) for lines in sections)))


def _interface(interface: Interface) -> Iterator[str]:
    lines = [f" description {interface.description}"] if interface.description else []
    if interface.name != MANAGEMENT:  # the operating system addresses that one, not FRR
        lines.append(f" ip address {interface.address}")
    if interface.ospf_cost is not None:
        lines.append(" ip ospf area 0")
        if interface.ospf_cost:
            lines.append(f" ip ospf cost {interface.ospf_cost}")
        lines.append(" ip ospf network point-to-point" if interface.peer else " ip ospf passive")
    if interface.shutdown:
        lines.append(" shutdown")
    if lines:
        yield from (f"interface {interface.name}", *lines, "exit")


def _bgp(router: Router) -> Iterator[str]:
    if not router.neighbors:
        return
    internal = [each for each in router.neighbors if each.remote_as == router.asn]
    external = [each for each in router.neighbors if each.remote_as != router.asn]
    yield f"router bgp {router.asn}"
    yield f" bgp router-id {router.router_id}"
    if any(neighbor.accept is None for neighbor in external):
        yield " no bgp ebgp-requires-policy"
    if internal:
        yield " neighbor CORE peer-group"
        yield f" neighbor CORE remote-as {router.asn}"
        yield " neighbor CORE update-source lo"
    for neighbor in internal:
        yield f" neighbor {neighbor.address} peer-group CORE"
        yield f" neighbor {neighbor.address} description {neighbor.description}"
    for neighbor in external:
        yield f" neighbor {neighbor.address} remote-as {neighbor.remote_as}"
        yield f" neighbor {neighbor.address} description {neighbor.description}"
        yield f" neighbor {neighbor.address} password {MASK}"

    policy = [f"  network {network}" for network in router.networks]
    if internal and external:
        policy.append("  neighbor CORE next-hop-self")
    for neighbor in external:
        for name, direction in ((neighbor.accept, "in"), (neighbor.announce, "out")):
            if name:
                policy.append(f"  neighbor {neighbor.address} prefix-list {name} {direction}")
    if policy:
        yield from (" !", " address-family ipv4 unicast", *policy, " exit-address-family")
    yield "exit"


def _ospf(router: Router) -> Iterator[str]:
    if router.runs_ospf:
        yield from ("router ospf", f" ospf router-id {router.router_id}", "exit")


def _prefix_lists(router: Router) -> Iterator[str]:
    for name, lines in router.prefix_lists.items():
        for number, line in enumerate(lines, start=1):
            longest = f" le {line.longest}" if line.longest > line.prefix.prefixlen else ""
            yield f"ip prefix-list {name} seq {10 * number} permit {line.prefix}{longest}"
