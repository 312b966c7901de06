"""Nornir's hosts.yaml, with the groups.yaml and defaults.yaml beside it."""

from collections.abc import Iterator
from pathlib import Path

from noclib.network.inventory.importers.hosts import Cause, Host, Remark, usable_address
from noclib.network.inventory.importers.variables import (
    Variables,
    find,
    first,
    members,
    parents_first,
    pick,
    read_beside,
)
from noclib.network.inventory.yaml_file import MappingNode, Node, text

ADVICE = "Set hostname to each one's address: names are not looked up."
HOST_KEYS = {"hostname", "platform", "groups", "data", "connection_options"}
ROLE = ("data.role", "data.device_role", "role")
NETMIKO = "connection_options.netmiko"
EXTRAS = f"{NETMIKO}.extras"
# The strongest first, as Nornir hands them to netmiko.
ADDRESS = (f"{EXTRAS}.ip", f"{EXTRAS}.host", f"{NETMIKO}.hostname", "hostname")
PLATFORM = (f"{EXTRAS}.device_type", f"{NETMIKO}.platform", "platform")
PORT = (f"{EXTRAS}.port", f"{NETMIKO}.port", "port")
WANTED = (*ADDRESS, *ROLE, *PLATFORM, *PORT)
NO_NETMIKO_ADDRESS = Cause(
    "netmiko's hostname for {name} is not an IP address, so the host's own is used.",
    "{count} devices get their own hostname, as netmiko's is not an IP address",
)
NO_GROUP = Cause(
    "no groups.yaml beside it has the group {name}.",
    "{count} groups are in no groups.yaml beside it",
)


def hosts(root: Node) -> Iterator[Host | Remark]:
    folder = root.file.parent
    defaults = _own(_read(folder, "defaults"))
    # Nornir looks for netmiko's options in the defaults before it looks in a second group.
    options = {path: value for path, value in defaults.items() if path.startswith(NETMIKO)}
    groups = _groups(_read(folder, "groups"), options)
    for key, body in members(root, "the hosts"):
        name, parents = text(key, "a host's name"), _parents(body)
        for parent in parents:
            if parent not in groups:
                yield Remark(key.line, NO_GROUP, repr(parent))
                groups[parent] = {}
        variables = _merged(defaults, _inherit(body, parents, groups))
        address, own = first(variables, ADDRESS) or name, variables.get("hostname", name)
        if not usable_address(address) and usable_address(own):
            yield Remark(key.line, NO_NETMIKO_ADDRESS, name)
            address = own
        role, platform, port = (first(variables, names) for names in (ROLE, PLATFORM, PORT))
        yield Host(key.line, name, [address], role, platform, port)


def _read(folder: Path, stem: str) -> Node | None:
    files = (folder / f"{stem}{suffix}" for suffix in (".yaml", ".yml"))
    return next((read_beside(file) for file in files if file.is_file()), None)


def _groups(root: Node | None, options: Variables) -> dict[str, Variables]:
    if root is None:
        return {}
    bodies = {text(key, "a group's name"): body for key, body in members(root, "the groups")}
    parents = {name: _parents(body) for name, body in bodies.items()}
    groups: dict[str, Variables] = {}
    for name in filter(bodies.__contains__, parents_first(parents, root.file)):
        groups[name] = _merged(options, _inherit(bodies[name], parents[name], groups))
    return groups


def _parents(body: Node) -> list[str]:
    return [text(key, "a group's name") for key, _ in members(find(body, "groups"), "'groups'")]


def _inherit(body: Node, parents: list[str], groups: dict[str, Variables]) -> Variables:
    """As in Nornir: its own values win, then the first group's, with all that this inherits."""
    variables: Variables = {}
    for parent in reversed(parents):
        variables = _merged(variables, groups.get(parent, {}))
    return _merged(variables, _own(body))


def _own(body: Node | None) -> Variables:
    has_extras = isinstance(find(body, EXTRAS), MappingNode)
    return pick(body, WANTED) | ({EXTRAS: ""} if has_extras else {})


def _merged(weak: Variables, strong: Variables) -> Variables:
    """`extras` is inherited whole or not at all."""
    if EXTRAS in strong:
        weak = {path: value for path, value in weak.items() if not path.startswith(EXTRAS)}
    return weak | strong
