"""The way to a router: its port, the SSH config, jump hosts, old algorithms and known_hosts."""

import pytest

from noclib.errors import ToolError
from noclib.network import Device, Inventory, RealNetwork

ANSWER = "Output of show ip route"


def routes(network, device="r1"):
    return network.show(device, "routes")["text"]


def known(router):
    return (
        f"[127.0.0.1]:{router.port} {router.host_key.get_name()} {router.host_key.get_base64()}\n"
    )


@pytest.fixture
def jumps(start_router, home, require_program):
    """Two jump hosts, j0 and j1, described in a file that ~/.ssh/config includes."""
    require_program("ssh")
    hosts = [start_router(), start_router()]
    (home / "jump_keys").write_text("".join(map(known, hosts)), encoding="utf-8")
    text = ""
    for number, host in enumerate(hosts):
        host.user_key.write_private_key_file(str(home / f"key{number}"))
        text += f"""Host j{number}
            HostName 127.0.0.1
            Port {host.port}
            User noc-reader
            IdentityFile "{home}/key{number}"
            IdentitiesOnly yes
            UserKnownHostsFile "{home}/jump_keys"
        """
    (home / "jumps").write_text(text, encoding="utf-8")
    config = f'Include "{home}/jumps"\nHost *\nInclude "{home}/routers"\n'
    (home / ".ssh/config").write_text(config, encoding="utf-8")
    return hosts


@pytest.mark.parametrize(
    ("line", "hops"),
    [
        ("ProxyJump j0", 1),
        ("ProxyJump j0,j1", 2),
        ('ProxyCommand ssh -F "{home}/jumps" -W %h:%p j0', 1),
    ],
)
def test_a_jump_host_in_an_included_file_is_used(jumps, router, real, home, line, hops):
    (home / "routers").write_text(f"Host 127.0.0.1\n{line.format(home=home)}\n", encoding="utf-8")
    network = real()
    assert routes(network) == ANSWER
    assert [port for host in jumps for port in host.jumps] == [jumps[1].port, router.port][-hops:]
    proxy = network._sessions["r1"]._tunnel._process
    network.close()
    assert proxy.poll() is not None


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("jump_keys", "", "jump host: its host key is new"),
        ("key0", "", "jump host: it refused the login"),
        ("jumps", "NoSuchOption yes\n", "cannot read the SSH config"),
    ],
)
def test_a_broken_way_is_explained_and_not_skipped(jumps, router, real, home, file, text, message):
    (home / "routers").write_text("Host 127.0.0.1\nProxyJump j0\n", encoding="utf-8")
    (home / file).write_text(text, encoding="utf-8")
    with pytest.raises(ToolError, match=message) as caught:
        routes(real())
    assert "noc-reader" not in str(caught.value)
    assert router.transports == []


def test_devices_on_one_address_are_told_apart_by_port(start_router, home):
    routers = {"r1": start_router(), "r2": start_router()}
    (home / ".ssh/known_hosts").write_text("".join(map(known, routers.values())), encoding="utf-8")
    devices = [Device(name, "127.0.0.1", os="ios", ssh_port=r.port) for name, r in routers.items()]
    network = RealNetwork(Inventory(devices), share_output=True)
    for name, router in routers.items():
        router.replies["show ip route"] = f"I am {name}"
        assert routes(network, name) == f"I am {name}"
    network.close()


def test_a_router_with_only_sha1_gets_the_cause_and_the_cure(router, real):
    router.key_exchange = ("diffie-hellman-group14-sha1",)
    with pytest.raises(ToolError, match=r"kex algorithm.*SHA-1.*paramiko<5"):
        routes(real())
    assert router.logins == []


def test_marked_lines_in_known_hosts(router, real, home):
    file, authority = home / ".ssh/known_hosts", f"@cert-authority {known(router)}"
    file.write_text(authority + known(router), encoding="utf-8")
    assert routes(real()) == ANSWER
    file.write_text(f"{known(router)}@revoked {known(router)}", encoding="utf-8")
    with pytest.raises(ToolError, match="is not in known_hosts"):
        routes(real())
