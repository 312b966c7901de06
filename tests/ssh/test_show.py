import json
import logging
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from noclib.agent.results import to_text
from noclib.cli import main
from noclib.errors import ToolError
from noclib.network.real import ssh
from noclib.offline import offline_client
from noclib.settings import load_settings

ROUTES = "show ip route"


def failure(network, device="r1", topic="routes"):
    with pytest.raises(ToolError) as caught:
        network.show(device, topic)
    return str(caught.value)


def test_frr_gives_rows_and_caps_them(start_router, real):
    router, network = start_router("frr"), real("frr")
    hop = {"ip": "10.0.0.1", "interfaceName": "eth1", "active": True}
    route = {"protocol": "static", "metric": 0, "selected": True, "nexthops": [hop]}
    table = {"10.{}.{}.0/24".format(*divmod(n, 250)): [route] for n in range(1000)}
    router.replies[f"{ROUTES} json"] = json.dumps(table, indent=1)
    result = json.loads(to_text(network.show("r1", "routes")))
    assert result["rows"][1]["prefix"] == "10.0.1.0/24"
    assert f"{len(result['rows'])} of 1,000" in result["note"]


@pytest.mark.parametrize("answer", ["ospfd is not running", '{"neighbors": {"a": [{"new": 1}]}}'])
def test_frr_gives_text_when_its_answer_makes_no_rows(start_router, real, answer):
    router, network = start_router("frr"), real("frr")
    router.replies["show ip ospf neighbor json"] = answer
    assert network.show("r1", "ospf")["text"] == "Output of show ip ospf neighbor"


def test_output_is_masked_and_capped_and_the_login_shows_nowhere(router, real, caplog):
    caplog.set_level(logging.DEBUG, "noclib")
    password = os.environ["NOC_SSH_PASSWORD"]
    router.replies["show running-config"] = (
        f"snmp-server community s3cr3t RO\n description {password}\n" + 'a "line"\n' * 9000
    )
    network = real(allow_config=True)
    result = network.show("r1", "config")
    assert json.loads(to_text(result))["note"].startswith("Cut")
    seen = f"{result} {vars(network)} {load_settings()} {caplog.text}"
    assert "snmp-server community" in seen
    assert not any(secret in seen for secret in ("s3cr3t", password, "noc-reader"))


def test_parallel_reads_do_not_garble_each_other(router, real):
    network, topics = real(), ["routes", "bgp", "ospf", "interfaces"] * 2
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda topic: network.show("r1", topic), topics))
    assert [r["text"] for r in results] == [f"Output of {r['command']}" for r in results]
    assert len(router.logins) == 1


def test_a_prompt_inside_the_output_does_not_end_it(router, real):
    def slowly(channel):
        channel.sendall("uplink to r1>")
        time.sleep(0.1)
        channel.sendall("\r\nthe rest\r\nr1>")

    router.replies[ROUTES] = slowly
    assert real().show("r1", "routes")["text"] == "uplink to r1>\nthe rest"


def test_a_wrong_password_is_sent_once_for_all_devices(router, real, monkeypatch):
    monkeypatch.setenv("NOC_SSH_PASSWORD", "wrong-password")
    network = real()
    with ThreadPoolExecutor(6) as pool:
        messages = list(pool.map(lambda name: failure(network, name), [*network.inventory] * 2))
    assert router.logins == ["wrong-password"]
    assert sum("refused the login" in message for message in messages) == 1
    assert all("lock" in message and "wrong-password" not in message for message in messages)


@pytest.mark.parametrize("setting", [True, False], ids=["named", "found in ~/.ssh"])
def test_a_key_logs_in(router, real, home, monkeypatch, setting):
    router.user_key.write_private_key_file(str(home / ".ssh/id_ecdsa"))
    monkeypatch.delenv("NOC_SSH_PASSWORD")
    if setting:
        monkeypatch.setenv("NOC_SSH_KEY", "~/.ssh/id_ecdsa")
    assert real().show("r1", "routes")["text"] == f"Output of {ROUTES}"


@pytest.mark.parametrize("key", ["wrong", "locked", "not a key", "missing", "none"])
def test_a_key_that_does_not_work(router, real, home, monkeypatch, key):
    monkeypatch.delenv("NOC_SSH_PASSWORD")
    monkeypatch.setenv("NOC_SSH_KEY", "" if key == "none" else "key")
    if key == "not a key":
        (home / "key").write_text("hello", encoding="utf-8")
    elif key != "missing":
        router.host_key.write_private_key_file("key", "phrase" if key == "locked" else None)
    assert "NOC_SSH_KEY" in failure(real())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "is not in known_hosts"),
        ("[127.0.0.1]:{port} ecdsa-sha2-nistp256 {other}", "is not the one in known_hosts"),
        ("@cert-authority *.example ssh-ed25519 {other}", "known_hosts"),
    ],
)
def test_no_password_goes_to_an_unproven_host(router, real, home, line, message):
    line = line.format(port=router.port, other=router.user_key.get_base64())
    (home / ".ssh/known_hosts").write_text(line, encoding="utf-8")
    assert message in failure(real())
    assert router.logins == []


def test_a_dead_host(router, real):
    router.stop()
    assert "Cannot reach r1 over SSH" in failure(real())


def test_a_host_that_hangs_up_before_its_greeting(router, real):
    def hang_up(client):
        with client:
            client.recv(1000)

    router.serve = hang_up
    assert "did not answer as an SSH server" in failure(real())


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("LOGIN_SECONDS", "did not finish the login in 0.3 seconds"),
        ("CONNECT_SECONDS", "did not answer as an SSH server"),
    ],
)
def test_a_host_that_accepts_and_says_nothing(router, real, monkeypatch, limit, message):
    monkeypatch.setattr(ssh, limit, 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("NOC_SSH_PORT", str(silent.getsockname()[1]))
        assert message in failure(real())


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda channel: channel.sendall("half an answer"), "did not finish 'show ip route' in"),
        (lambda channel: channel.transport.close(), "broke off"),
        (lambda channel: channel.sendall("x" * 20_000), "more than 10,000 characters"),
        ("     ^\n% Invalid input detected at '^' marker.", "rejected"),
    ],
    ids=["hung", "dropped", "flood", "rejected"],
)
def test_a_failed_command_is_an_error_and_the_next_works(router, real, monkeypatch, reply, message):
    network, router.replies[ROUTES] = real(), reply
    with monkeypatch.context() as patch:
        patch.setattr(ssh, "MAX_OUTPUT_CHARS", 10_000)
        patch.setattr(ssh, "COMMAND_SECONDS", 0.3 if "finish" in message else 30)
        assert message in failure(network)
    assert network.show("r1", "ospf")["text"] == "Output of show ip ospf neighbor"


def test_an_idle_session_that_was_closed_is_opened_again(router, real):
    network = real()
    network.show("r1", "bgp")
    router.hang_up()
    network._sessions["r1"]._connection.remote_conn.transport.join(10)  # until the news arrives
    assert network.show("r1", "routes")["text"] == f"Output of {ROUTES}"


@pytest.mark.parametrize(
    ("system", "topic", "message"),
    [
        ("vyos", "bgp", "one of: frr, ios"),
        ("ios", "bgp\nreload", "No topic named"),
        ("ios", "config", "--allow-config"),
    ],
)
def test_a_refused_call_opens_no_connection(router, real, system, topic, message):
    assert message in failure(real(system), topic=topic)
    assert router.transports == []


@pytest.mark.parametrize("command", ["show ip route\nreload", "show \x03", "show ?"])
def test_a_session_sends_only_single_lines(command):
    with pytest.raises(ToolError, match="one line"):
        ssh.Session("r1", "127.0.0.1", ssh.Login("nobody")).run(command)


def test_without_netmiko_it_says_how_to_add_it(router, real, monkeypatch):
    monkeypatch.setitem(sys.modules, "netmiko", None)
    assert "uv sync --inexact --extra ssh" in failure(real())


def test_noc_ask_reads_the_network_that_the_setting_names(router, home, monkeypatch):
    call = {"name": "show", "input": {"device": "r1", "topic": "config"}}
    monkeypatch.setattr("noclib.client.connect", lambda: offline_client(call, "Done."))
    monkeypatch.setenv("NOC_NETWORK", "Real")
    (home / "a.yaml").write_text("devices: {r1: {mgmt: 127.0.0.1, os: ios}}", encoding="utf-8")
    options = ["--inventory", "a.yaml", "--allow-config", "--audit", "log", "--json"]
    result = CliRunner().invoke(main, ["ask", *options, "Show r1"])
    assert "Output of show running-config" in json.loads(result.stdout)["calls"][0]["result"]
    log = (home / "log").read_text(encoding="utf-8")
    assert os.environ["NOC_SSH_PASSWORD"] not in result.output + log


def test_a_domain_account_reaches_the_router_as_typed(router, real, home, monkeypatch):
    router.user = r"CORP\nam"
    (home / ".env").write_text(r'NOC_SSH_USER="CORP\nam"', encoding="utf-8")
    monkeypatch.setenv("NOC_ENV_FILE", str(home / ".env"))
    monkeypatch.delenv("NOC_SSH_USER")
    assert real().show("r1", "routes")["text"] == f"Output of {ROUTES}"
