import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import noclib.network
from noclib.cli import main
from noclib.network import Device, InventoryError, SimulatedNetwork, load_inventory, read_tools
from noclib.network.inventory import yaml_file
from noclib.network.inventory.importers.platforms import normal_os

SAMPLES = Path(noclib.network.__file__).parent / "samples"
NETBOX = (SAMPLES / "netbox.csv").read_text(encoding="utf-8")
HEADER = "Name,Role,IP Address\n"


@pytest.fixture(params=["ruamel.yaml", "PyYAML"])
def load_files(request, tmp_path, monkeypatch):
    """Write files and load the first, with the parser for small files and the one for large."""
    if request.param == "PyYAML":
        monkeypatch.setattr(yaml_file, "LARGE", 0)

    def load(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return load_inventory(tmp_path / next(iter(files)))

    return load


def column(inventory, field):
    return {device.name: getattr(device, field) for device in inventory.values()}


@pytest.mark.parametrize(
    ("sample", "branch_os"),
    [
        ("netbox.csv", "iosxe"),
        ("ansible.yaml", "ios"),
        ("ansible.ini", "ios"),
        ("nornir/hosts.yaml", "iosxe"),
        ("containerlab.clab.yml", "frr"),
    ],
)
def test_a_sample_loads_without_its_password_or_its_spare(sample, branch_os):
    result = CliRunner().invoke(main, ["inventory", str(SAMPLES / sample), "--json"])
    assert result.exit_code == 0
    assert json.loads(result.stdout) == {
        "edge-1": {"mgmt": "192.0.2.1", "role": "edge", "os": "iosxr"},
        "edge-2": {"mgmt": "192.0.2.2", "role": "edge", "os": "junos"},
        "core-1": {"mgmt": "192.0.2.3", "role": "core", "os": "eos"},
        "branch-1": {"mgmt": "192.0.2.4", "role": "branch", "os": branch_os},
    }
    [line] = result.stderr.splitlines()
    assert line.endswith("left out spare-1, which has no usable IP address.")


SPELLINGS = {
    "iosxr": ["cisco.iosxr.iosxr", "cisco_xr", "Cisco IOS XR 7.9", "cisco_xrv9k", "xrd", "IOS-XRv"],
    "iosxe": ["Cisco IOS-XE", "cisco_xe", "cisco-ios-xe-17", "cisco_c8000v", "vr-csr"],
    "ios": ["cisco.ios.ios", "cisco_ios", "Cisco IOS 15.2", "IOS15"],
    "nxos": ["cisco.nxos.nxos", "nxos_ssh", "Cisco NX-OS", "cisco_n9kv"],
    "junos": ["junipernetworks.junos.junos", "juniper", "juniper_vjunosrouter", "crpd"],
    "eos": ["arista.eos.eos", "ceos", "Arista EOS", "vr-veos", "\uff45\uff4f\uff53"],
    "frr": ["frr.frr.frr", "FRRouting"],
    "vrp": ["huawei", "huawei_vrpv8", "Huawei VRP 8", "community.network.ce"],
    "sros": ["nokia_sros", "Nokia SR OS 24", "nokia.sros.md", "TiMOS"],
    "sros_classic": ["nokia.sros.classic", "alcatel_sros", "sros_classic"],
    "routeros": ["mikrotik_routeros", "community.routeros.routeros", "MikroTik RouterOS 7"],
    **{other: [other] for other in ("huawei_smartax", "mikrotik_switchos", "nokia_srl")},
    **{other: [other] for other in ("fortios", "juniper_screenos", "Nokia SR Linux", "aireos")},
}


def test_platforms_get_one_spelling():
    expected = {name: os for os, names in SPELLINGS.items() for name in names}
    assert {name: normal_os(name) for name in expected} == expected


def test_ansible_precedence(load_files):
    text = """
x: {vars: &base {role: merged}}
all: {vars: {role: all, ansible_host: 192.0.2.1}, hosts: {plain: }}
z: {vars: {role: z}, hosts: {deep: , later: , own: {role: own}}, children: {b: }}
a: {vars: {role: a}, hosts: {later: , urgent: , own: , merged: {<<: *base}}}
b: {vars: {role: b}, hosts: {deep: }}
A0: {vars: {role: priority, ansible_group_priority: 5}, hosts: {urgent: }}
"""
    assert column(load_files({"i.yml": text}), "role") == {
        "plain": "all",
        "deep": "b",
        "later": "z",
        "own": "own",
        "urgent": "priority",
        "merged": "merged",
    }


def test_ansible_folders_of_variables(load_files):
    inventory = load_files(
        {
            "hosts": "pe: {vars: {role: file, os: eos}, hosts: {r1: , r2.lab: {role: own}}}",
            "group_vars/all.yml": "role: folder\nos: ios",
            "group_vars/pe/main.yml": "os: junos",
            "group_vars/pe/vault.yml": "$ANSIBLE_VAULT;1.1;AES256\n6162\n",
            "group_vars/unused.yml": "[",
            "host_vars/r1.yaml": "ansible_host: 192.0.2.1",
            "host_vars/r2.lab": "ansible_host: 192.0.2.2",
        }
    )
    assert list(inventory.values()) == [
        Device("r1", "192.0.2.1", "folder", "junos"),
        Device("r2.lab", "192.0.2.2", "own", "junos"),
    ]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("r[08:10]", "r08 r09 r10"),
        ("r[1:5:2]:22", "r1 r3 r5"),
        ("[a:b]-[:1]", "a-0 a-1 b-0 b-1"),
        ("192.0.2.[1:2]", "192.0.2.1 192.0.2.2"),
        ("192.0.2.1:2222", "192.0.2.1"),
        ("2001:db8::1", "2001:db8::1"),
        ("[2001:db8::1]:22", "2001:db8::1"),
    ],
)
def test_ansible_host_patterns(load_files, pattern, names):
    inventory = load_files(
        {"i.yml": f"g: {{hosts: {{'{pattern}': {{ansible_host: 2001:db8::9}}}}}}"}
    )
    assert list(inventory) == names.split()


def test_a_host_named_by_its_address_in_a_group_named_devices(load_files):
    assert column(load_files({"i.yml": "devices: {hosts: {192.0.2.1: }}"}), "mgmt") == {
        "192.0.2.1": "192.0.2.1"
    }
    assert list(load_files({"i.yml": "devices: {hosts: {mgmt: 192.0.2.1}}"})) == ["hosts"]


@pytest.mark.parametrize(
    "address", ["localhost", "noc:hunter2@192.0.2.2", "!vault 192.0.2.2", "'{{ ip }}'", "[hunter2]"]
)
def test_an_unusable_address_is_not_repeated(load_files, capsys, address):
    text = "g:\n hosts:\n  r1: {ansible_host: 192.0.2.1, role: !vault hunter2}\n"
    text += f"  r2: {{ansible_host: {address}}}"
    assert list(load_files({"i.yml": text}).values()) == [Device("r1", "192.0.2.1")]
    assert (
        capsys.readouterr().err == "i.yml, line 4: left out r2, which has no usable IP address.\n"
    )


@pytest.mark.parametrize(
    "password",
    [
        "*hunter2",
        "!hunter2!x y",
        "@hunter2",
        '"\\hunter2"',
        "hunter2: x",
        "'a'hunter2",
        "|hunter2",
        "&hunter2 [",
        "!<hunter2",
    ],
)
def test_a_syntax_error_does_not_quote_the_password(load_files, password):
    with pytest.raises(InventoryError, match="not valid YAML") as caught:
        load_files({"i.yml": f"all:\n  vars:\n    ansible_password: {password}\n"})
    problem = str(caught.value).partition("not valid YAML")[2]
    assert not [part for part in ("hunter", "'h'", "@") if part in problem]


def test_nornir_takes_the_first_group_with_its_parents(load_files, capsys):
    inventory = load_files(
        {
            "hosts.yaml": "r1: {hostname: 192.0.2.1, groups: [a, b]}\n192.0.2.2: {groups: [gone]}",
            "groups.yaml": "a: {groups: [top]}\nb: {platform: eos, data: {role: b}}\n"
            "top: {platform: nxos}",
            "defaults.yaml": "platform: ios",
        }
    )
    assert list(inventory.values()) == [
        Device("r1", "192.0.2.1", "b", "nxos"),
        Device("192.0.2.2", "192.0.2.2", os="ios"),
    ]
    assert "has the group 'gone'" in capsys.readouterr().err


def saved_with(separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(csv.reader(NETBOX.splitlines()))
    return out.getvalue()


SAVED = {
    "bom": NETBOX.encode("utf-8-sig"),
    "windows code page": NETBOX.encode("cp1252", errors="replace"),
    "unicode text": saved_with("\t").encode("utf-16"),
    "sep line": "sep=;\r\n" + saved_with(";"),
    "title": 'Devices, "all\n;;;\n\n' + saved_with(";"),
    "blank rows": NETBOX.replace("\n", "\n,,,\n\n"),
    "old mac": NETBOX.replace("\n", "\r"),
    "other headings": NETBOX.replace("IP Address", " PRIMARY_IPv4 ").replace("Role", "device role"),
    "two exports": NETBOX * 2,
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_netbox_as_a_spreadsheet_saves_it(tmp_path, content):
    path = tmp_path / "export.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    assert load_inventory(path) == load_inventory(SAMPLES / "netbox.csv")


def test_doubtful_rows_are_left_out(load_files, capsys):
    rows = (
        "r1,,192.0.2.1\nR1,,192.0.2.2\n,,192.0.2.3\nr4,hunter2,192.0.2.4,x\nr\x1b[2J,,192.0.2.5\n"
    )
    assert list(load_files({"d.csv": HEADER + rows}).values()) == [Device("r1", "192.0.2.1")]
    assert sorted(line.partition(":")[0] for line in capsys.readouterr().err.splitlines()) == [
        f"d.csv, line {line}" for line in (3, 4, 5, 6)
    ]


def test_many_rows_left_out_make_one_line_for_each_cause(load_files, capsys):
    rows = "r,,192.0.2.1\n" + "".join(f"pdu{n},,\n,panel,\n" for n in range(2000))
    assert list(load_files({"d.csv": HEADER + rows})) == ["r"]
    assert capsys.readouterr().err.splitlines() == [
        "d.csv: left out 2,000 devices that have no usable IP address, "
        "such as pdu0 on line 3, pdu1 on line 5, pdu2 on line 7.",
        "d.csv: left out 2,000 devices that have no usable name, "
        "such as on line 4, on line 6, on line 8.",
    ]


INI = """; no section yet
192.0.2.9
[leaf]  # a comment
192.0.2.[1:2]:2201
r3 ansible_host="192.0.2.3" role='top of rack' ansible_password="a #b"  # a comment
[Fabric:children]
leaf
[Fabric:vars]
ansible_network_os = "eos"  # a comment
role=fabric
ansible_ssh_port=2200 # a comment
[leaf]
192.0.2.4
r3 ansible_port=2203
"""


@pytest.mark.parametrize("name", ["hosts", "hosts.ini", "inventory.txt", "hosts.cfg"])
def test_ansible_ini(load_files, name):
    assert list(load_files({name: INI, "group_vars/leaf.yml": "role: leaf"}).values()) == [
        Device("192.0.2.9", "192.0.2.9"),
        Device("192.0.2.1", "192.0.2.1", "leaf", "eos", ssh_port=2201),
        Device("192.0.2.2", "192.0.2.2", "leaf", "eos", ssh_port=2201),
        Device("r3", "192.0.2.3", "top of rack", "eos", ssh_port=2203),
        Device("192.0.2.4", "192.0.2.4", "leaf", "eos", ssh_port=2200),
    ]


@pytest.mark.parametrize(
    "line", ['r1 x="hunter2', "r1 x=a hunter2", "[a hunter2]", "[a:hunter2]", "x=hunter2"]
)
def test_a_mistake_in_ini_gives_its_line_and_not_its_words(load_files, line):
    with pytest.raises(InventoryError, match="line 2: ") as caught:
        load_files({"hosts": f"[g]\n{line}\n"})
    assert "hunter2" not in str(caught.value).partition("line 2")[2]


@pytest.mark.parametrize(
    ("text", "ports"),
    [
        ("a: {hostname: ::1, port: 2201}\nb: {hostname: ::1}", [2201, None]),
        ("a: {hostname: ::1, port: 443, connection_options: {netmiko: {port: 22}}}", [22]),
        ("a: {hostname: ::1, port: 70000}", [None]),
        ("g: {hosts: {'::1': {ansible_port: 443, ansible_connection: httpapi}}}", [None]),
        ("devices: {a: {mgmt: ::1, ssh_port: 2201}}", [2201]),
    ],
)
def test_ssh_ports(load_files, text, ports):
    inventory = load_files({"hosts.yaml": text.replace(": ::1", ": '::1'")})
    assert [device.ssh_port for device in inventory.values()] == ports


# containerlab's kinds for the systems that `show` knows, and some that only look like them.
KINDS = {
    "iosxr": "cisco_xrd cisco_xrd_vrouter cisco_xrv cisco_xrv9k cisco_c8000 c8000 vr-xrv9k",
    "iosxe": "cisco_csr1000v cisco_c8000v cisco_cat9kv",
    "ios": "cisco_iol cisco_vios",
    "nxos": "cisco_n9kv vr-n9kv",
    "eos": "arista_ceos arista_veos",
    "junos": "juniper_crpd juniper_csrx juniper_vmx juniper_vqfx juniper_vsrx juniper_vjunosrouter "
    "juniper_vjunosswitch juniper_vjunosevolved juniper_cjunosevolved",
    "vrp": "huawei_vrp",
    "sros": "nokia_sros nokia_srsim vr-sros",
    "routeros": "mikrotik_ros vr-ros",
    **{kind: kind for kind in ("cisco_ftdv", "cisco_asav", "6wind_vsr", "nokia_srlinux", "linux")},
}


def test_the_ansible_inventory_that_containerlab_writes(load_files):
    expected = {kind: os for os, kinds in KINDS.items() for kind in kinds.split()}
    groups = {kind: {"hosts": {kind: {"ansible_host": "192.0.2.1"}}} for kind in expected}
    groups["linux"]["hosts"]["r1"] = {"ansible_host": "192.0.2.2"}
    groups["a-group-of-my-own"] = groups["cisco_xrd"]
    nodes = {"r1": {"longname": "r1", "image": "quay.io/frrouting/frr:10.2.1"}}
    files = {
        "ansible-inventory.yml": json.dumps({"all": {"children": groups}}),
        "topology-data.json": json.dumps({"nodes": nodes}),
    }
    assert column(load_files(files), "os") == expected | {"r1": "frr"}


def test_elsewhere_only_a_vendors_name_makes_a_group_a_platform(load_files):
    inventory = load_files({"hosts": "[nexus]\n192.0.2.1\n[cisco_nxos]\n192.0.2.2\n"})
    assert [device.os for device in inventory.values()] == ["unknown", "nxos"]


GROUP_BOMB = "g0: &g0 {hosts: {r: }}\n" + "".join(
    f"g{n + 1}: &g{n + 1} {{children: {{a{n}: *g{n}, b{n}: *g{n}}}}}\n" for n in range(40)
)
REFUSED = {
    "cycle": ({"i.yml": "a: {children: {b: }}\nb: {children: {a: }}"}, "is inside itself"),
    "nornir cycle": (
        {"h.yml": "r: {groups: [a]}", "groups.yml": "a: {groups: [a]}"},
        "inside itself",
    ),
    "bomb": ({"i.yml": GROUP_BOMB}, "fewer aliases"),
    "deep": ({"i.yml": "a: {children: {" * 5000}, "nests too deeply"),
    "chain of merges": (
        {
            "i.yml": "a0: &a0 {}\n"
            + "".join(f"a{n + 1}: &a{n + 1} {{<<: *a{n}}}\n" for n in range(200))
        },
        "nests too deeply",
    ),
    "wide range": ({"i.yml": "g: {hosts: 'r[1:999999999]'}"}, "over 100,000 hosts"),
    "many ranges": ({"i.yml": "g: {hosts: '[1:999][1:999]'}"}, "over 100,000 hosts"),
    "backwards": ({"i.yml": "g: {hosts: 'r[4:1]'}"}, "must count upwards"),
    "no addresses": ({"i.yml": "topology: {nodes: {r1: }}"}, "Set mgmt-ipv4"),
    "no header": ({"d.csv": "Name,Site\nr1,x\n"}, "has no header with"),
    "open quote": ({"d.csv": HEADER + 'r1,"pe,192.0.2.1\nr2,,192.0.2.2\n'}, "line 2: a quote"),
    "code page": ({"d.csv": (HEADER + "é,,192.0.2.1").encode("cp1252")}, "line 2: .*CSV UTF-8"),
    "workbook": ({"d.xlsx": b"PK\x03\x04"}, "is a workbook"),
}


@pytest.mark.parametrize(("files", "message"), REFUSED.values(), ids=REFUSED)
def test_refusals(load_files, files, message):
    with pytest.raises(InventoryError, match=message):
        load_files(files)


def test_ten_thousand_devices_do_not_flood_the_model(load):
    inventory = load("all:\n  hosts:\n    10.0.[1:100].[1:100]:\n")
    tools = {tool.name: tool for tool in read_tools(SimulatedNetwork(inventory))}
    listed = tools["list_devices"]()
    assert len(inventory) == 10_000
    assert len(listed["devices"]) == 100
    assert "of 10000 devices" in listed["note"]


def test_ungrouped_holds_exactly_the_hosts_that_have_no_other_group(load_files):
    hosts = (
        "192.0.2.1\n192.0.2.2\n[all]\n192.0.2.3\n192.0.2.4\n[cisco_xrd]\n192.0.2.2\n192.0.2.4\n"
        "[ungrouped:vars]\nansible_port=2201\nansible_network_os=junos\n"
    )
    inventory = load_files({"hosts": hosts, "group_vars/ungrouped.yml": "role: spare"})
    alone, grouped = ("spare", "junos", 2201), ("unknown", "iosxr", None)
    assert [(d.role, d.os, d.ssh_port) for d in inventory.values()] == [alone, grouped] * 2


def test_ungrouped_need_not_be_named_in_the_file(load_files):
    files = {"a.yml": "all: {hosts: {192.0.2.1: }}", "group_vars/ungrouped.yml": "role: spare"}
    assert column(load_files(files), "role") == {"192.0.2.1": "spare"}


def netmiko(**options):
    return {"connection_options": {"netmiko": options}}


OWN = {"hostname": "192.0.2.1", "platform": "ios", "port": 443}
OTHER = {"hostname": "192.0.2.2", "platform": "cisco_xr", "port": 22}
EXTRAS = {"host": "192.0.2.3", "device_type": "arista_eos", "port": 2203}


@pytest.mark.parametrize(
    ("host", "group", "expected"),
    [
        (OWN | netmiko(**OTHER), {}, ("192.0.2.2", "iosxr", 22)),
        (netmiko(**OTHER), {}, ("192.0.2.2", "iosxr", 22)),
        (OWN, netmiko(**OTHER), ("192.0.2.2", "iosxr", 22)),
        (OWN | netmiko(**dict.fromkeys(OTHER)), {}, ("192.0.2.1", "ios", 443)),
        (dict.fromkeys(OWN), OWN, ("192.0.2.1", "ios", 443)),
        (OWN | netmiko(**OTHER), netmiko(extras=EXTRAS), ("192.0.2.3", "eos", 2203)),
        (OWN | netmiko(extras={"secret": "x"}), netmiko(extras=EXTRAS), ("192.0.2.1", "ios", 443)),
        (OWN | {"connection_options": {"napalm": OTHER}}, {}, ("192.0.2.1", "ios", 443)),
    ],
)
def test_nornir_gives_what_netmiko_would_get(load_files, host, group, expected):
    host = host | ({"groups": ["g"]} if group else {})
    files = {"hosts.yaml": json.dumps({"r1": host}), "groups.yaml": json.dumps({"g": group})}
    [device] = load_files(files).values()
    assert (device.mgmt, device.os, device.ssh_port) == expected


def test_a_netmiko_hostname_that_is_no_address_is_passed_over_aloud(load_files, capsys):
    host = OWN | netmiko(hostname="r1.example.net")
    assert column(load_files({"hosts.yaml": json.dumps({"r1": host})}), "mgmt") == {
        "r1": "192.0.2.1"
    }
    assert "netmiko's hostname for r1 is not an IP address" in capsys.readouterr().err
