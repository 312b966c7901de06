"""Each system over SSH. The outputs are model-written, in the shapes that the vendors print."""

import json

import pytest

from noclib import Agent, read_tools
from noclib.agent.results import MAX_RESULT_CHARS, to_text
from noclib.errors import ToolError
from noclib.network import Device
from noclib.network.platforms import PLATFORMS
from noclib.network.real import probes, ssh
from noclib.offline import offline_client

FAR = Device("far", "192.0.2.9", loopback="2001:db8::9")  # only ever named to the mock
BRIEF = """\
Interface              IP-Address      OK? Method Status                Protocol
GigabitEthernet1       192.0.2.1       YES NVRAM  up                    up
GigabitEthernet2       unassigned      YES NVRAM  administratively down down
"""
ROUTE_IN_A_VRF = {
    "frr": "show ip route vrf red 10.1.0.0/16",
    "ios": "show ip route vrf red 10.1.0.0 255.255.0.0",
    "iosxe": "show ip route vrf red 10.1.0.0 255.255.0.0",
    "iosxr": "show route vrf red 10.1.0.0/16",
    "nxos": "show ip route 10.1.0.0/16 vrf red",
    "eos": "show ip route vrf red 10.1.0.0/16",
    "junos": "show route 10.1.0.0/16 exact table red.inet.0",
    "vrp": "display ip routing-table vpn-instance red 10.1.0.0 16",
    "sros": "show router service-name red route-table 10.1.0.0/16 exact",
    "sros_classic": "show router service-name red route-table 10.1.0.0/16 exact",
    "routeros": '/ip route print terse without-paging where routing-table="red" '
    "and 10.1.0.0/16 in dst-address",
}


@pytest.mark.parametrize("system", PLATFORMS)
def test_each_system_gets_its_own_commands_and_nothing_else(start_router, real, system):
    router, network = start_router(system), real(system, allow_config=True)
    commands = [ROUTE_IN_A_VRF[system], PLATFORMS[system].commands["config"]]
    results = [network.show("R1", "routes", "10.1.2.3/16", vrf="red"), network.show("r1", "config")]
    assert results == [{"device": "r1", "command": c, "text": f"Output of {c}"} for c in commands]
    assert [each for each in router.commands if not each.endswith(" json")] == commands
    assert len(router.logins) == 1


def test_vrp_is_not_told_to_save_its_configuration(start_router, real):
    router = start_router("vrp")
    router.greeting = (
        "<notice>\r\nWarning: There are security risks in the configuration file. "
        "You are advised to save the configuration immediately. Save it now? [Y/N]:"
    )
    real("vrp").show("r1", "routes")
    assert router.commands == ["N", "display ip routing-table"]


def test_the_star_of_an_unsaved_change_does_not_hide_the_prompt(start_router, real):
    router, network = start_router("sros_classic"), real("sros_classic")
    network.show("r1", "bgp")
    router.prompt = "*A:r1# "
    assert network.show("r1", "bgp")["text"] == "Output of show router bgp summary"


OPTICS = """\
                                 Optical   Optical
           Temperature  Voltage  Tx Power  Rx Power
Port       (Celsius)    (Volts)  (dBm)     (dBm)
---------  -----------  -------  --------  --------
Te1/0/1      31.5       3.29      -2.1     -31.0 --
Te1/0/2      30.2       3.30      -9.4 -    -3.2"""
BEST_PATH = """\
IP Route Table for VRF "default"
10.1.0.0/16, ubest/mbest: 1/0
    *via 192.0.2.1, Eth1/1, [110/41], 1d02h, ospf-1, intra
     via 192.0.2.5, [200/0], 1d02h, bgp-64500, internal, tag 64500"""
VPC = """\
port-channel7 is up
admin state is up,
  vPC Status: Down, vPC number: 7
  0 runts  0 giants  4 CRC  0 no buffer
port-channel8 is up
admin state is up,
  vPC Status: Up, vPC number: 8
  0 runts  0 giants  0 CRC  0 no buffer"""


@pytest.mark.parametrize(
    ("system", "topic", "command", "output"),
    [
        ("ios", "optics", "show interface transceiver", OPTICS),
        ("nxos", "routes", "show ip route", BEST_PATH),
        ("nxos", "counters", "show interface", VPC),
        ("ios", "bgp", "show ip bgp summary", "% BGP not active"),
        ("junos", "ospf", "show ospf neighbor", "OSPF instance is not running"),
    ],
    ids=["alarm flags", "best path", "vPC", "no BGP", "no OSPF"],
)
def test_the_routers_own_text_comes_whole(start_router, real, system, topic, command, output):
    start_router(system).replies[command] = output
    assert real(system).show("r1", topic) == {"device": "r1", "command": command, "text": output}


def test_the_text_is_masked(router, real):
    router.replies["show interfaces Gi1"] = "Gi1 is up\n  Description: modem password hunter2"
    text = real().show("r1", "counters", interface="Gi1")["text"]
    assert text == "Gi1 is up\n  Description: modem password <masked>"


def test_the_practice_model_quotes_a_vendors_text(router, real):
    half_down = "GigabitEthernet3       unassigned      YES NVRAM  up                    down"
    router.replies["show ip interface brief"] = BRIEF + half_down
    run = Agent(offline_client(), read_tools(real())).run("Which interfaces are down on r1?")
    assert "GigabitEthernet2" in run.answer
    assert "GigabitEthernet3" in run.answer


@pytest.mark.parametrize(
    ("system", "command", "between"),
    [("ios", "show logging", "\n"), ("sros", "show log log-id 99", "\n\n")],
)
def test_a_log_keeps_its_newest_entries(start_router, real, system, command, between):
    entries = [f"{n} eth{n % 20} went down" for n in range(3000)] + ["ran: enable secret hunter2"]
    printed = entries[::-1] if system == "sros" else entries
    start_router(system).replies[command] = between.join(printed)
    network = real(system)
    whole, one = network.show("r1", "log"), network.show("r1", "log", interface="eth1")
    assert whole["text"].endswith(f"2999 eth19 went down{between}ran: enable secret <masked>")
    assert "newest" in whole["note"]
    assert one["text"].split(between) == entries[1:3000:20]


@pytest.mark.parametrize("routes", [2_000, 1_000_000])
def test_a_whole_table_is_bounded_and_says_how_to_narrow_it(router, real, routes):
    sent = []

    def table(channel):
        channel.sendall("Gateway of last resort is not set\r\n")
        for _ in range(routes // 1000):
            channel.sendall("B        10.1.2.0/24 [20/0] via 192.0.2.9, 1d02h\r\n" * 1000)
            sent.append(1000)
        channel.sendall(router.prompt)

    router.replies["show ip route"] = table
    try:
        said = to_text(real().show("r1", "routes"))
        assert json.loads(said)["text"].endswith("B        10.1.2.0/24 [20/0] via 192.0.2.9, 1d02h")
    except ToolError as error:
        said = str(error)
    assert "Narrow it: give prefix." in said
    assert len(said) < MAX_RESULT_CHARS
    assert sum(sent) < 200_000


def test_a_slow_table_says_how_to_narrow_it(router, real, monkeypatch):
    monkeypatch.setattr(ssh, "COMMAND_SECONDS", 0.3)
    router.replies["show ip route"] = lambda channel: channel.sendall("B 10.1.2.0/24")
    with pytest.raises(ToolError, match="give prefix"):
        real().show("r1", "routes")


@pytest.mark.parametrize(
    ("system", "topic", "filters", "message"),
    [
        ("frr", "optics", {}, "where optics cannot be read"),
        ("routeros", "received", {"neighbor": "192.0.2.9"}, "cannot be read"),
        ("sros", "optics", {}, "needs interface"),
        ("ios", "ospf", {"vrf": "red"}, "takes no vrf"),
        ("frr", "received", {}, "needs neighbor"),
        ("ios", "interfaces", {"vrf": "red", "interface": "Gi1"}, "together"),
        ("ios", "routes6", {"prefix": "10.0.0.0/8"}, "is IPv4"),
        ("ios", "ospf", {"neighbor": "2001:db8::9"}, "OSPF for IPv4"),
        ("ios", "routes", {"vrf": "red | redirect flash:x"}, "one name"),
        ("routeros", "counters", {"interface": 'a";/quit'}, "one name"),
        ("junos", "routes", {"prefix": "fe80::1%\nrequest"}, "Give an IP address"),
    ],
)
def test_what_a_system_lacks_opens_no_connection(router, real, system, topic, filters, message):
    with pytest.raises(ToolError, match=message):
        real(system).show("r1", topic, **filters)
    assert router.transports == []


def test_a_ping_from_a_router(router, real):
    command = "ping 192.0.2.9 repeat 4 timeout 1 source 127.0.0.1"
    router.replies[command] = "!.!!\nSuccess rate is 75 percent (3/4), round-trip min/avg/max"
    network = real(others=[FAR])
    result = network.ping("192.0.2.9", 4, "r1", "127.0.0.1")
    assert (result["from"], result["received"], result["loss_percent"]) == ("r1", 3, 25)
    # An answer that is no ping says nothing about the target.
    with pytest.raises(ToolError, match="no result for 'ping ipv6 2001:db8::9 repeat 3"):
        network.ping("2001:db8::9", device="r1")


@pytest.mark.parametrize(
    ("target", "source", "message"),
    [
        ("192.0.2.10", None, "not in the inventory"),
        ("127.0.0.1", "192.0.2.9", "not an IPv4 address of r1"),
        ("2001:db8::9", "127.0.0.1", "not an IPv6 address of r1"),
        ("192.0.2.9", "127.0.0.1 size 18000", "not the IP address"),
    ],
)
def test_a_probe_takes_only_the_inventorys_addresses(router, real, target, source, message):
    network = real(others=[FAR])
    with pytest.raises(ToolError, match=message):
        network.ping(target, 1, "r1", source)
    with pytest.raises(ToolError, match=message):
        network.traceroute("r1", target, source)
    assert router.transports == []


def test_a_traceroute_that_goes_on_is_stopped_and_keeps_its_hops(router, real, monkeypatch):
    def endless(channel):
        channel.sendall("  1 192.0.2.1 1 msec\r\n  2  * ")
        keys.append(channel.recv(1))
        channel.sendall("\r\n" + router.prompt)

    keys, network = [], real(others=[FAR])
    monkeypatch.setattr(probes, "STOP_SECONDS", 0.2)
    router.replies["traceroute 192.0.2.9 numeric timeout 1 probe 1"] = endless
    result = network.traceroute("r1", "192.0.2.9")
    assert (result["reached"], [hop["address"] for hop in result["hops"]]) == (False, ["192.0.2.1"])
    assert keys == [b"\x1e"]
    assert network.show("r1", "ospf")["text"] == "Output of show ip ospf neighbor"
