"""The network's tools. Each description says what it does, when to use it and what it returns."""

from typing import Annotated

from pydantic import Field

from noclib.errors import ToolError
from noclib.network.protocol import MAX_PINGS, Network, Result, State, Topic
from noclib.tools import Tool, tool

MAX_LISTED = 100


def read_tools(network: Network) -> list[Tool]:
    """The tools that only look: get_device, list_devices, ping and show."""

    @tool
    def get_device(name: str) -> Result:
        """Look up one device in the inventory by its name.

        Use it when you need a device's IP address, role or operating system, for example before
        a ping. Returns its management address (mgmt), role and os, and its loopback and lan
        addresses if it has them.

        Args:
            name: The device's name, in any case, e.g. "pe1-hni".
        """
        device = network.inventory[name]
        wanted = ("name", "mgmt", "role", "os", "loopback", "lan")
        return {field: value for field in wanted if (value := getattr(device, field))}

    @tool
    def list_devices(role: str | None = None) -> Result:
        """List the devices in the inventory.

        Use it when the question is about all devices or all of one role, or when you do not
        know a device's name. Returns the name and role of each.

        Args:
            role: List only the devices with this role, e.g. "pe". Leave it out for all.
        """
        devices = list(network.inventory.values())
        if role:
            roles = ", ".join(sorted({device.role for device in devices})[:MAX_LISTED])
            devices = [each for each in devices if each.role.casefold() == role.strip().casefold()]
            if not devices:
                raise ToolError(f"No device has the role {role!r}. The roles are: {roles}.")
        result: Result = {
            "devices": [{"name": d.name, "role": d.role} for d in devices[:MAX_LISTED]]
        }
        if len(devices) > MAX_LISTED:
            result["note"] = (
                f"Only the first {MAX_LISTED} of {len(devices)} devices are listed. "
                "Narrow the list by role, or call get_device with a name."
            )
        return result

    @tool
    def ping(
        target: str,
        count: Annotated[int, Field(ge=1, le=MAX_PINGS)] = 3,
        device: str | None = None,
        source: str | None = None,
    ) -> Result:
        """Ping an IP address to test whether it is reachable.

        Use it when asked whether a device is up or answers, or whether traffic gets through.
        It takes an address, not a name: look a name up with get_device first. Returns the
        packets sent and received, the loss in percent, and whether the target is reachable.

        Args:
            target: The IP address to ping, one from the inventory, e.g. "198.51.100.11".
            count: How many packets to send, e.g. 5.
            device: The router to ping from, e.g. "ce1-hni". Leave it out to ping from the
                management host, which reaches only mgmt addresses.
            source: Which of that router's own addresses to send from, e.g. "203.0.113.1".
                Between customer sites give its lan address, or the reply has no way back.
        """
        return network.ping(target, count, device, source)

    @tool
    def show(device: str, topic: Topic) -> Result:
        """Show a router's interfaces, routes, OSPF neighbours, BGP sessions or configuration.

        Use it to read a router's present state, for example to find out why traffic is lost.
        It changes nothing. Returns the command that ran and its output, as rows or as text.

        Args:
            device: The router's name, e.g. "pe1-hni".
            topic: What to show, e.g. "interfaces" for the state of each port.
        """
        return network.show(device, topic)

    return [get_device, list_devices, ping, show]


def write_tools(network: Network) -> list[Tool]:
    """The tools that change the network, and so wait for a person's approval: set_interface."""

    @tool(writes=True, preview=network.preview_interface)
    def set_interface(device: str, interface: str, state: State) -> Result:
        """Shut down or enable one interface (port) of a router.

        Use it only when asked to make that change: shutting a port stops all traffic on its
        link. Returns the interface's new state, and whether the call changed it.

        Args:
            device: The router's name, e.g. "p1-hni".
            interface: The interface's name, as show lists it, e.g. "eth2".
            state: "down" to shut it down or "up" to enable it, e.g. "down".
        """
        return network.set_interface(device, interface, state)

    return [set_interface]
