"""The table of commands, against netmiko's drivers and the index of ntc-templates."""

import re
from importlib.resources import files
from ipaddress import ip_address, ip_network
from itertools import combinations, product

import pytest

from noclib.errors import ToolError
from noclib.network import Device
from noclib.network.platforms import PLATFORMS, REJECTED, command_for, takes
from noclib.network.real.probes import ping_totals, trace_answers

ADDRESS = {4: "192.0.2.1", 6: "2001:db8::1"}
# ntc-templates lists commands that real devices have run. Other topics are checked only for form.
INDEXED = {
    "ios": "interfaces routes ospf bgp log counters advertised lldp optics",
    "iosxr": "interfaces routes ospf counters lldp optics",
    "nxos": "interfaces routes ospf bgp counters lldp optics",
    "eos": "interfaces routes ospf bgp counters lldp optics",
    "junos": "ospf bgp lldp",
    "vrp": "interfaces bgp counters lldp",
    "sros": "interfaces",
    "routeros": "interfaces routes ospf lldp optics",
}
INDEXED |= {"iosxe": INDEXED["ios"], "sros_classic": INDEXED["sros"]}
NAME_IN_INDEX = {"iosxe": "cisco_ios", "sros": "alcatel_sros", "sros_classic": "alcatel_sros"}
ONLY_LOOKS = re.compile(
    r"(show|display|admin show|admin display-config|ping6?|traceroute6?|tracert)\b"
    r"|/([a-z6 ]+ print|export|interface ethernet monitor|ping|tool traceroute) "
)


def every_command(system):
    device = Device("r1", "192.0.2.1", os=system)
    for job, version in product(PLATFORMS[system].commands, ADDRESS):
        address, names = ip_address(ADDRESS[version]), sorted(takes(device, job, version))
        for prefix, size in product([address, ip_network(address)], range(len(names) + 1)):
            known = {"prefix": prefix, "interface": "eth1", "vrf": "red", "count": 7}
            for chosen in combinations(names, size):
                values = {name: known.get(name, address) for name in chosen}
                try:
                    yield job, values, command_for(device, job, version, values)
                except ToolError:
                    continue


@pytest.mark.parametrize("system", PLATFORMS)
def test_every_command_only_looks_and_holds_each_value(system):
    made = list(every_command(system))
    assert {job for job, _, _ in made} == set(PLATFORMS[system].commands)
    for _, values, line in made:
        assert ONLY_LOOKS.match(line)
        assert not re.search(r"[][<>{}|;?\n]|  | $", line.removesuffix(" | last 500"))
        assert all(str(value).partition("/")[0] in line for value in values.values())


@pytest.mark.parametrize("system", PLATFORMS)
def test_netmiko_has_the_driver(require_module, system):
    assert PLATFORMS[system].driver in require_module("netmiko", "--extra ssh").platforms


@pytest.mark.parametrize("system", [name for name in PLATFORMS if name != "frr"])
def test_the_index_of_ntc_templates_knows_the_commands(require_module, system):
    require_module("ntc_templates", "--extra ssh")
    from textfsm.clitable import CliTable

    index = CliTable("index", str(files("ntc_templates") / "templates")).index
    name = NAME_IN_INDEX.get(system, PLATFORMS[system].driver)
    found = set()
    for job, _, line in every_command(system):
        number = index.GetRowMatch({"Platform": name, "Command": line})
        # The index also matches a command's start, which says nothing about the rest.
        if number and re.fullmatch(f"(?:{index.index[number]['Command']})s?", line):
            found.add(job)
    assert found >= set(INDEXED[system].split())


@pytest.mark.parametrize(
    "refusal",
    [
        "Error: Unrecognized command found at '^' position.",
        "MINOR: MGMT_CORE #2201: Unknown element - 'foo'",
        "MINOR: CLI Command not allowed for this user.",
        "bad command name session (line 1 column 14)",
        "error: device ge-9/9/9 not found",
    ],
)
def test_a_refusal_is_known(refusal):
    assert REJECTED.search(refusal)


@pytest.mark.parametrize(
    ("output", "totals"),
    [
        ("Success rate is 40 percent (2/5)", (5, 2)),
        ("5 packets transmitted, 2 packets received, 60.00% packet loss", (5, 2)),
        ("5 packets transmitted, 0 received, +5 errors, 100% packet loss", (5, 0)),
        ("5 packets transmitted, 3 packets bounced, 2 packets received", (5, 2)),
        ("    5 packet(s) transmitted\n    2 packet(s) received", (5, 2)),
        ("sent=1 received=1 packet-loss=0%\nsent=5 received=2 packet-loss=60%", (5, 2)),
        ("ping: bind: Can't assign requested address", None),
    ],
)
def test_the_totals_of_a_ping(output, totals):
    assert ping_totals(output) == totals


@pytest.mark.parametrize(
    "output",
    [
        "Tracing the route to 10.0.0.9\n  1 10.0.0.1 [MPLS: Label 17 Exp 0] 1 msec\n  2  *\n"
        "  3 10.0.0.9 2 msec",
        "traceroute to 10.0.0.9 (10.0.0.9), 30 hops max\n 1  * a.example (10.0.0.1)  1.2 ms\n"
        "     MPLS Label=17 CoS=0\n    10.0.0.5 1 ms\n 2  * * *\n 3  10.0.0.9  2.1 ms",
        " # ADDRESS   LOSS SENT LAST\n 1 10.0.0.1  0% 1 1ms\n\n # ADDRESS   LOSS SENT LAST\n"
        " 1 10.0.0.1  0% 1 1ms\n 2         100% 1 timeout\n 3 10.0.0.9  0% 1 2ms",
        "ADDRESS   LOSS SENT LAST\n10.0.0.1  0% 1 1ms\n      100% 1 timeout\n10.0.0.9  0% 1 2ms",
    ],
)
def test_the_hops_of_a_traceroute(output):
    assert trace_answers(output) == ["10.0.0.1", None, "10.0.0.9"]


def test_an_unreachable_ends_a_traceroute():
    assert trace_answers(" 1 2001:DB8::1 1 ms !N\n 2 2001:db8::2 1 ms") == ["2001:db8::1"] * 2
