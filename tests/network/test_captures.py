"""Real FRR routers are the judge: compare the simulator with what they printed in the lab."""

import re
from pathlib import Path

import pytest

from noclib.network.faults import CAPTURED

CAPTURES = Path(__file__).with_name("captures")
PROTOCOLS = {"C": "connected", "O": "ospf", "B": "bgp", "S": "static"}
LEFT_OUT = re.compile(r"timers|soft-reconfiguration|^(Building|Current|frr |no ipv6|service|!?$)")


@pytest.fixture(params=["healthy", *CAPTURED])
def captures(request, network):
    if request.param in CAPTURED:
        network.inject(request.param)
    return CAPTURES / request.param


@pytest.fixture
def routers(captures, network):
    """For each router, what each command printed."""
    printed = {}
    for name in network.inventory:
        text = (captures / f"{name}.txt").read_text(encoding="utf-8")
        parts = re.split(rf"(?m)^{name}# (.*)\n", text)
        printed[name] = dict(zip(parts[1::2], parts[2::2], strict=True))
    return printed


def columns(network, name, topic, *keys):
    rows = network.show(name, topic).get("rows", [])
    return [tuple(str(row[key]) for key in keys) for row in rows]


def test_interfaces(network, routers):
    for name, printed in routers.items():
        brief = re.findall(r"(\S+) +(up|down) +default +(\S+)", printed["show interface brief"])
        assert columns(network, name, "interfaces", "interface", "admin", "address") == brief
        for row in network.show(name, "interfaces")["rows"]:
            if detail := printed.get(f"show interface {row['interface']}"):
                assert (row["link"] == "up") == ("line protocol is up" in detail)
                assert f" mtu {row['mtu']} " in detail
                assert f"Description: {row['description']}\n" in detail


def test_routes(network, routers):
    for name, printed in routers.items():
        expected = []
        for line in printed["show ip route"].splitlines():
            if start := re.match(r"([COBS])[> ][* ] (\S+) (?:\[\d+/(\d+)\])?", line):
                route = (start[2], PROTOCOLS[start[1]], start[3] or "0")
            if used := re.match(r"..\*.*(?:via (\S+)|connected), (\w+),", line):
                expected.append((*route, str(used[1]), used[2]))
            elif re.match(r"..\*.*blackhole", line):
                expected.append((*route, "blackhole", "None"))
        keys = ("prefix", "protocol", "metric", "next_hop", "interface")
        assert columns(network, name, "routes", *keys) == expected


def test_ospf_neighbors(network, routers):
    for name, printed in routers.items():
        text = printed["show ip ospf neighbor"]
        expected = re.findall(r"(?m)^(\S+) +1 (\w+)/.* (\S+) +(eth\d):", text)
        keys = ("neighbor", "state", "address", "interface")
        assert columns(network, name, "ospf", *keys) == expected
        assert ("not running" in text) == ("text" in network.show(name, "ospf"))


def test_bgp_sessions(network, routers):
    for name, printed in routers.items():
        lines = [line.split() for line in printed["show bgp summary"].splitlines()]
        expected = [
            (
                row[0],
                row[2],
                *(("Established", row[9]) if row[9].isdigit() else (row[9], "0")),
                *row[10:],
            )
            for row in lines
            if row[1:2] == ["4"] and len(row) == 12
        ]
        keys = (
            "neighbor",
            "remote_as",
            "state",
            "prefixes_received",
            "prefixes_sent",
            "description",
        )
        assert columns(network, name, "bgp", *keys) == expected


def test_configs(network, routers):
    def kept(text):
        return [line for line in text.splitlines() if not LEFT_OUT.search(line)]

    for name, printed in routers.items():
        expected = re.sub(r"password \S+", "password <masked>", printed["show running-config"])
        assert kept(network.show(name, "config")["text"]) == kept(expected)


def test_pings(network, captures):
    compared = 0
    for block in (captures / "ping.txt").read_text(encoding="utf-8").split("\n[exit")[:-1]:
        command = re.search(r"\[(\S+)\]\$ ping -n -c (\d) -W \d (?:-I (\S+) )?(\S+)", block)
        device, count, source, target = command.groups()
        if target.startswith("198.51.100.9") or "Cannot assign" in block:
            continue  # the simulator refuses these calls
        result = network.ping(target, int(count), None if device == "mgmt" else device, source)
        assert [str(result.get("ttl"))] * result["received"] == re.findall(r"ttl=(\d+)", block)
        assert ("unreachable" in result.get("detail", "")) == ("Network is unreachable" in block)
        compared += 1
    assert compared >= 3
