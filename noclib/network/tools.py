"""The tools that read. Each description says what it does, when to use it and what it returns.

A field has an example only if the question gives its value. A small model copies the example of
an address that it should look up, or of an argument that it should leave out.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from noclib.agent.tools import Tool, tool
from noclib.errors import ToolError
from noclib.network.config.vocabulary import Filter, Result, Topic
from noclib.network.protocol import MAX_PINGS, Network
from noclib.network.queries import TOPICS, Reads

MAX_LISTED = 100
# For a network of your own that does not say what it has.
PLAIN_READS = Reads(("interfaces", "routes", "ospf", "bgp", "config"), filters=())


def read_tools(network: Network) -> list[Tool]:
    """The tools that only look: get_device, list_devices, ping, show and traceroute."""
    # Your own routers have `consent`, which asks before their data goes to another computer.
    read = tool(writes=False, parallel=True, consent=getattr(network, "consent", None))

    @read
    def get_device(name: str) -> Result:
        """Look up one device in the inventory by its name.

        Use it when you need a device's IP address, role or operating system, for example before
        a ping. Returns its management address (mgmt), role and os, and its loopback and lan
        addresses if it has them. It has no live state: for that, call ping or show.

        Args:
            name: The device's name, in any case, e.g. "pe1-hni".
        """
        device = network.inventory[name]
        wanted = ("name", "mgmt", "role", "os", "loopback", "lan")
        return {field: value for field in wanted if (value := getattr(device, field))}

    @read
    def list_devices(role: str | None = None) -> Result:
        """List the devices in the inventory.

        Use it when the question is about all devices or all of one role, or when you do not
        know a device's name. Returns the name, role and os of each.

        Args:
            role: List only the devices with this role, e.g. "pe". For an os, leave it out.
        """
        devices = list(network.inventory.values())
        if role := _given(role):
            roles = ", ".join(sorted({device.role for device in devices})[:MAX_LISTED])
            devices = [each for each in devices if each.role.casefold() == role.strip().casefold()]
            if not devices:
                raise ToolError(
                    f"{role!r} is not a role. The roles are: {roles}. "
                    "Call list_devices with no role to see every device and its os."
                )
        result: Result = {
            "devices": [{"name": d.name, "role": d.role, "os": d.os} for d in devices[:MAX_LISTED]]
        }
        if len(devices) > MAX_LISTED:
            result["note"] = (
                f"Only the first {MAX_LISTED} of {len(devices)} devices are listed. "
                "Narrow the list by role, or call get_device with a name."
            )
        return result

    @read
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
            target: The IP address to ping. Never guess it: if the question gives only a name,
                call get_device first.
            count: How many packets to send.
            device: The router to ping from, never the one to be pinged. Leave it out to ping from
                the management host, which reaches only mgmt addresses.
            source: Which of that router's own addresses to send from. Leave it out, except
                between customer sites: there give its lan address, or the reply has no way back.
        """
        return network.ping(target, count, _given(device), _given(source))

    @read
    def traceroute(device: str, target: str, source: str | None = None) -> Result:
        """Trace the path from a router to an IP address, hop by hop.

        Use it to learn which way traffic goes, or how far it gets when a ping fails. Returns
        each hop that answered, and whether the target was reached. A hop with no route back to
        the source stays silent, so a fault can lie beyond the last hop or on the way back.

        Args:
            device: The router to start from, e.g. "ce1-hni".
            target: The IP address to trace. Never guess it.
            source: Which of that router's own addresses to send from. Leave it out, except
                between customer sites: there give its lan address, or replies have no way back.
        """
        return network.traceroute(device, target, _given(source))

    return [get_device, list_devices, ping, read(_show(network)), traceroute]


def _given(text: str | None) -> str | None:
    """A small model sends "" for what it means to leave out."""
    return None if isinstance(text, str) and not text.strip() else text


def _show(network: Network) -> Callable[..., Result]:
    """Its schema offers only the topics and filters that this network has."""
    topics, filters = getattr(network, "reads", PLAIN_READS)

    def show(
        device: str,
        topic: Topic,
        prefix: str | None = None,
        interface: str | None = None,
        neighbor: str | None = None,
        vrf: str | None = None,
    ) -> Result:
        """Show a router's interfaces, routes, OSPF or BGP neighbours, config, log or counters.

        Use it to read a router's present state, for example whether a port or a BGP session is up,
        a port's MTU or address, or a next hop. It changes nothing. Returns the command that ran and
        its output, as rows or as text.

        Args:
            device: The router's name, e.g. "pe1-hni".
            prefix: Only the route to this IP prefix or address.
            interface: Only this interface.
            neighbor: Only this neighbour, by its name or IP address.
            vrf: The VRF to look in, if not the default one.
        """
        asked = {"prefix": prefix, "interface": interface, "neighbor": neighbor, "vrf": vrf}
        return network.show(device, topic, **{key: each for key, each in asked.items() if each})

    hints = "".join(f" {topic}: {TOPICS[topic].hint}." for topic in topics if TOPICS[topic].hint)
    about = Field(description=f'What to show, e.g. "interfaces" for the state of each port.{hints}')
    show.__annotations__["topic"] = Annotated[Literal[topics], about]
    lacking: dict[str, Any] = {name: None for name in get_args(Filter) if name not in filters}
    return partial(show, **lacking)  # what a partial fixes is left out of the schema
