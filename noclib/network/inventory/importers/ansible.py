"""An Ansible inventory, with the group_vars and host_vars folders beside it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from string import ascii_letters

from noclib.network.inventory.files import MAX_DEVICES, InventoryError
from noclib.network.inventory.importers.containerlab import deployed_images, platform_of_group
from noclib.network.inventory.importers.hosts import MAX_NAME, Host
from noclib.network.inventory.importers.variables import (
    Variables,
    first,
    members,
    parents_first,
    pick,
    read_beside,
)
from noclib.network.inventory.yaml_file import Node, error_at, fields, is_blank, text

ADVICE = "Set ansible_host to each one's address: names are not looked up."
SECTIONS = {"hosts", "children", "vars"}
BUILT_IN = {"all", "ungrouped"}
ADDRESS = ("ansible_host", "ansible_ssh_host")
ROLE = ("role", "device_role")
PLATFORM = ("ansible_network_os", "platform", "os")
PRIORITY = "ansible_group_priority"
PORT = ("ansible_port", "ansible_ssh_port")
CONNECTION = "ansible_connection"
NOT_SSH = ("httpapi", "netconf", "grpc", "winrm", "psrp")  # then the port is that service's
WANTED = (*ADDRESS, *ROLE, *PLATFORM, *PORT, CONNECTION)

MAX_LISTINGS = 5 * MAX_DEVICES  # a host may be listed in several groups
RANGE = re.compile(r"\[(\d{0,9}:\d{1,9}(?::\d{1,9})?|[a-zA-Z]:[a-zA-Z](?::\d{1,9})?)\]")
WITH_PORT = re.compile(r"(?:\[([^\[\]]+)\]|((?:[^:\[\]]|\[[^\[\]]*\])+)):(\d+)")

# For each variable: how strong its claim is, and its value.
Claims = dict[str, tuple[tuple[bool, int, int, str], str]]


@dataclass
class Member:
    """A host or a group, with all that the file says of it, in however many places."""

    name: str = ""
    line: int = 0
    parents: set[str] = field(default_factory=set)
    first_group: str = ""
    variables: Variables = field(default_factory=dict)


def hosts(root: Node) -> Iterator[Host]:
    listed, groups = _walk(root)
    claims = _group_claims(groups, root.file)
    host_vars = _read_folder(root.file.parent / "host_vars", listed)
    images = deployed_images(root.file)
    for key, host in listed.items():
        inherited = _strongest(claims[group] for group in host.parents)
        variables = {name: value for name, (_, value) in inherited.items()}
        variables |= host.variables | host_vars.get(key, {})
        address = first(variables, ADDRESS) or host.name
        platform = first(variables, PLATFORM) or platform_of_group(
            host.first_group, host.name, root.file, images
        )
        port = "" if variables.get(CONNECTION, "").endswith(NOT_SSH) else first(variables, PORT)
        yield Host(host.line, host.name, [address], first(variables, ROLE), platform, port)


def _walk(root: Node) -> tuple[dict[str, Member], dict[str, Member]]:
    listed: dict[str, Member] = {}
    groups: dict[str, Member] = defaultdict(Member, all=Member())
    groups["ungrouped"].parents.add("all")
    listings = 0

    def visit(key: Node, body: Node, parent: str | None) -> None:
        nonlocal listings
        group = text(key, "a group's name")
        if parent or group != "all":
            groups[group].parents.add(parent or "all")
        sections = {} if is_blank(body) else fields(body, f"the group {group!r}")
        groups[group].variables |= pick(sections.get("vars"), (*WANTED, PRIORITY))
        for pattern, own in members(sections.get("hosts"), "'hosts'"):
            names, port = _expand(pattern)
            variables = ({PORT[0]: port} if port else {}) | pick(own, WANTED)
            for name in names:
                host = listed.setdefault(name.casefold(), Member(name, pattern.line))
                if host.name != name:
                    raise error_at(
                        pattern,
                        f"{name!r} is spelt {host.name!r} on line {host.line}. Spell it one way.",
                    )
                host.parents.add(group)
                if group not in BUILT_IN:
                    host.first_group = host.first_group or group
                host.variables |= variables
                listings += 1
                if len(listed) > MAX_DEVICES or listings > MAX_LISTINGS:
                    raise error_at(pattern, "this makes too many hosts. Split the inventory.")
        for child in members(sections.get("children"), "'children'"):
            visit(*child, group)

    for top in members(root, "an inventory"):
        visit(*top, None)
    # As in Ansible: wherever it is listed, a host is ungrouped only if it has no other group.
    for host in listed.values():
        host.parents = host.parents - BUILT_IN or {"ungrouped"}
    return listed, groups


def _group_claims(groups: dict[str, Member], path: Path) -> dict[str, Claims]:
    """As in Ansible: group_vars beats the file, then the deeper group, priority, the later name."""
    order = parents_first({name: group.parents for name, group in groups.items()}, path)
    group_vars = _read_folder(path.parent / "group_vars", map(str.casefold, groups))
    depths: dict[str, int] = {}
    claims: dict[str, Claims] = {}
    for name in order:
        group = groups[name]
        depths[name] = max((depths[parent] + 1 for parent in group.parents), default=0)
        priority = group.variables.get(PRIORITY, "")
        rank = (depths[name], int(priority) if re.fullmatch(r"-?\d{1,9}", priority) else 1, name)
        sources = {False: group.variables, True: group_vars.get(name.casefold(), {})}
        own: Claims = {
            variable: ((in_folder, *rank), value)
            for in_folder, variables in sources.items()
            for variable, value in variables.items()
        }
        claims[name] = _strongest([own, *(claims[parent] for parent in group.parents)])
    return claims


def _strongest(rivals: Iterable[Claims]) -> Claims:
    best: Claims = {}
    for claims in rivals:
        for variable, claim in claims.items():
            best[variable] = max(claim, best.get(variable, claim))
    return best


def _read_folder(folder: Path, names: Iterable[str]) -> dict[str, Variables]:
    """Read NAME, NAME.yml or NAME/*.yml. An encrypted file is one long string, so gives nothing."""
    wanted = set(names)
    found: dict[str, Variables] = defaultdict(dict)
    suffixes = ("", ".yml", ".yaml", ".json")
    try:
        for entry in sorted(folder.iterdir()) if folder.is_dir() else []:
            name = (entry.stem if entry.suffix in suffixes else entry.name).casefold()
            if name not in wanted:
                continue
            inside = (file for file in entry.rglob("[!.]*") if file.suffix in suffixes)
            for file in filter(Path.is_file, sorted(inside) if entry.is_dir() else [entry]):
                found[name] |= pick(read_beside(file), WANTED)
    except OSError as error:
        raise InventoryError(f"{folder} cannot be read: {error.strerror}.") from None
    return found


def _expand(key: Node) -> tuple[Iterable[str], str]:
    """Write out `leaf[01:04]` and `spine-[a:b]`, and split off the port of `192.0.2.1:2222`."""
    pattern = text(key, "a host's name")
    if len(pattern) > MAX_NAME:
        return [pattern], ""
    port = ""
    if with_port := WITH_PORT.fullmatch(pattern):
        pattern, port = with_port[1] or with_port[2], with_port[3]
    parts = RANGE.split(pattern)  # text and ranges take turns
    choices = [_range(part, key) if index % 2 else [part] for index, part in enumerate(parts)]
    if prod(map(len, choices)) > MAX_DEVICES:
        raise _too_wide(key)
    return map("".join, product(*choices)), port


def _range(typed: str, key: Node) -> list[str]:
    start, end, step = [*typed.split(":"), "1"][:3]
    low, high = (ascii_letters.index(x) if x.isalpha() else int(x or 0) for x in (start, end))
    if low > high or not int(step):
        raise error_at(key, f"[{typed}] must count upwards, as [1:4] does.")
    numbers = range(low, high + 1, int(step))
    if len(numbers) > MAX_DEVICES:
        raise _too_wide(key)
    width = len(start) if start.startswith("0") else 0
    return [ascii_letters[n] if end.isalpha() else str(n).zfill(width) for n in numbers]


def _too_wide(key: Node) -> InventoryError:
    return error_at(key, f"this range has over {MAX_DEVICES:,} hosts. Narrow it.")
