"""The operating systems of your own routers, and how a checked question becomes a command."""

import re
from collections.abc import Mapping
from ipaddress import IPv4Network, IPv6Network
from typing import NamedTuple

from noclib.errors import ToolError
from noclib.network.inventory.devices import Device
from noclib.network.platforms import commands
from noclib.network.platforms.commands import Commands


class Platform(NamedTuple):
    driver: str  # netmiko's device type
    commands: Commands
    frr_json: bool = False  # it prints the JSON that rows are made of
    stop_key: str = "\x03"  # ends a ping or a traceroute
    newest_first: bool = False  # in its log
    between_entries: str = "\n"  # of its log


_IOS = Platform("cisco_ios", commands.IOS, stop_key="\x1e")
_SROS = Platform("nokia_sros", commands.SROS, newest_first=True, between_entries="\n\n")
PLATFORMS = {
    "frr": Platform("cisco_ios", commands.FRR, frr_json=True),  # its vtysh is modelled on IOS
    "ios": _IOS,
    "iosxe": _IOS._replace(driver="cisco_xe"),
    "iosxr": Platform("cisco_xr", commands.IOS_XR),
    "nxos": Platform("cisco_nxos", commands.NXOS),
    "eos": Platform("arista_eos", commands.EOS),
    "junos": Platform("juniper_junos", commands.JUNOS),
    "vrp": Platform("huawei_vrp", commands.VRP, newest_first=True),
    "sros": _SROS,
    "sros_classic": _SROS._replace(commands=commands.SROS_CLASSIC),
    "routeros": Platform("mikrotik_routeros", commands.ROUTEROS),
}

# How these systems turn a command down. "% BGP not active" is an answer, and is not among them.
REJECTED = re.compile(
    r"(?im)^(?:% ?(?:invalid|unknown command|incomplete|command incomplete|ambiguous|permission"
    r"|authorization|this command is not authorized)|command authorization failed|syntax error"
    r"|unknown command|error: ?\S|\S*sh: .*not found|minor: (?:mgmt_core|cli .*(?:allowed|invalid))"
    r"|bad command name|expected end of command|no such item|input does not match|invalid value"
    r"|not enough permissions).*"
)
OPTIONAL = re.compile(r"\[([^]]*)]")
PARTS_OF_A_PREFIX = {"address", "mask", "length", "exact"}


def platform_of(device: Device) -> Platform:
    if device.os.lower() not in PLATFORMS:
        raise ToolError(
            f"{device.name} has the os {device.os!r}, and there are no commands for that. "
            f"The user can set its os in the inventory to one of: {', '.join(PLATFORMS)}."
        )
    return PLATFORMS[device.os.lower()]


def command_for(device: Device, job: str, version: int, values: Mapping[str, object]) -> str:
    """The command for a topic, a ping or a traceroute. Give only values that have been checked."""
    forms = _forms(device, job, version)
    for form in forms:
        if _names(OPTIONAL.sub("", form)) <= set(values) <= _names(form):
            return _fill(form, _words(values))
    system = f"{device.name} runs {device.os}, where {job}"
    if not forms:
        raise ToolError(f"{system} cannot be read. Try the router at the other end.")
    if needed := set.intersection(*(_names(OPTIONAL.sub("", f)) for f in forms)) - set(values):
        raise ToolError(f"{system} needs {' and '.join(sorted(needed))}.")
    if extra := set(values) - takes(device, job, version):
        raise ToolError(f"{system} takes no {' or '.join(sorted(extra))}. Leave that out.")
    raise ToolError(f"{system} cannot take {' and '.join(values)} together. Leave one out.")


def takes(device: Device, job: str, version: int) -> set[str]:
    """The values that some form of the command has a place for."""
    return _names("".join(_forms(device, job, version)))


def _forms(device: Device, job: str, version: int) -> list[str]:
    forms = platform_of(device).commands.get(job, ())
    choice = r"\1" if version == 4 else r"\2"
    listed = [forms] if isinstance(forms, str) else forms
    return [re.sub(r"<([^|]*)\|([^>]*)>", choice, form) for form in listed]


def _places(form: str) -> set[str]:
    return set(re.findall(r"{(\w+)}", form))


def _names(form: str) -> set[str]:
    return {"prefix" if place in PARTS_OF_A_PREFIX else place for place in _places(form)}


def _words(values: Mapping[str, object]) -> dict[str, object]:
    prefix = values.get("prefix")
    if isinstance(prefix, IPv4Network | IPv6Network):
        parts = {"mask": prefix.netmask, "length": prefix.prefixlen, "exact": "exact"}
        return {**values, **parts, "address": prefix.network_address}
    return {**values, "address": prefix} if prefix else dict(values)


def _fill(form: str, words: dict[str, object]) -> str:
    line = OPTIONAL.sub(lambda part: part[1] if _places(part[1]) <= set(words) else "", form)
    return line.format_map(words)
