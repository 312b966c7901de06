"""One `show` on one of your own routers: pick the command, and read the answer.

Only FRR gives rows, from its own JSON. A parser of text would lose what it has no column for,
such as an alarm flag, so every other router's text is passed on.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

from noclib.errors import ToolError
from noclib.network.config.vocabulary import Result, Topic
from noclib.network.inventory.devices import Device
from noclib.network.platforms import REJECTED, command_for, platform_of, takes
from noclib.network.queries import TOPICS, Query, narrow
from noclib.network.real.fitting import fit_log, fit_rows, fit_text, masked
from noclib.network.real.frr_rows import READERS, read_rows
from noclib.network.real.ssh import Unfinished

IPV6_TOPICS: dict[Topic, Topic] = {
    "interfaces6": "interfaces",
    "routes6": "routes",
    "bgp6": "bgp",
}


class Showing:
    """Making one refuses what the router's system lacks, so nothing logs in for that."""

    def __init__(self, router: Device, query: Query) -> None:
        self.router, self.query, self.platform = router, query, platform_of(router)
        self.topic = IPV6_TOPICS.get(query.topic, query.topic)
        self.version = _ip_version(query)
        filters = TOPICS[query.topic].takes
        given: dict[str, object] = {
            name: value for name in filters if (value := getattr(query, name))
        }
        in_command = takes(router, self.topic, self.version)
        # A log and FRR's rows are narrowed here. Other output has no shape to rely on.
        here = self.topic == "log" or self.platform.frr_json
        self.left = {name: given.pop(name) for name in [*given] if here and name not in in_command}
        self.command = command_for(router, self.topic, self.version, given)
        unused = [name for name in filters if name in in_command - {*given, "vrf"}]
        self.advice = _advice(unused, self.topic)

    def run(self, send: Callable[[str], str]) -> Result:
        try:
            return {"device": self.router.name, "command": self.command} | self._read(send)
        except Unfinished as error:
            raise ToolError(f"{error} {self.advice}") from None

    def _read(self, send: Callable[[str], str]) -> Result:
        found = self._frr_rows(send) if self.platform.frr_json else {}
        if found.get("rows"):
            return found
        # No rows must not hide what the router has to say, so its words come too.
        output = send(self.command)
        check_accepted(self.router, self.command, output)
        if self.topic == "log":
            names = [str(value) for value in self.left.values()]
            unused = [name for name in TOPICS["log"].takes if name not in self.left]
            return fit_log(output, self.platform, names, _advice(unused, "log"))
        result = fit_text(output, self.advice)
        notes = [found.get("note"), result.get("note")]
        if self.left:
            notes.append(f"The text is not narrowed by {' or '.join(self.left)}.")
        note = " ".join(filter(None, notes))
        return found | result | ({"note": note} if note else {})

    def _frr_rows(self, send: Callable[[str], str]) -> Result:
        # Only a table of routes has the same JSON in a VRF and for IPv6.
        usual = self.topic == "routes" or (self.version == 4 and not self.query.vrf)
        if self.topic not in READERS or not usual:
            return {}
        output = send(f"{self.command} json")
        # A daemon that is off answers in words, and another version may have other keys.
        with suppress(ToolError):
            narrowed = narrow(read_rows(self.topic, output), self.query)
            return narrowed | fit_rows(narrowed["rows"], self.advice)
        return {}


def check_accepted(router: Device, command: str, output: str) -> None:
    # A refusal comes first. Further down, the same words may be a banner's.
    if rejected := REJECTED.search("\n".join(output.strip().split("\n", 4)[:4])):
        raise ToolError(
            f"{router.name} rejected {command!r}: {masked(rejected[0])[:200]} Check any name in "
            f"it, that its os is {router.os}, and that the account may run this command."
        )


def _ip_version(query: Query) -> int:
    address = query.prefix or query.neighbor
    version = address.version if address else 6 if query.topic in IPV6_TOPICS else 4
    if query.topic in IPV6_TOPICS and query.prefix and version == 4:
        raise ToolError(f"{query.prefix} is IPv4. Use the topic {IPV6_TOPICS[query.topic]}.")
    if query.topic == "ospf" and version == 6:
        raise ToolError("The topic ospf is OSPF for IPv4. Give the neighbour's router id.")
    return 6 if query.topic in IPV6_TOPICS else version


def _advice(filters: Sequence[str], topic: Topic) -> str:
    if filters:
        return f"Narrow it: give {' or '.join(filters)}."
    if topic in ("received", "advertised"):
        return "To ask about one route, show routes with a prefix."
    return "Read the rest on the router itself."
