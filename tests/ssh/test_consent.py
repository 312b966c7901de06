import io
import os
import sys
from functools import partial

import anthropic
import pytest
from click.testing import CliRunner

from noclib import Agent, tool
from noclib.cli import main
from noclib.errors import NocError
from noclib.network import read_tools
from noclib.offline import Endpoint, offline_client


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def person(monkeypatch):
    """`person("y")` types that at a terminal, and gives the screen."""

    def sit(typed):
        monkeypatch.setattr(sys, "stdin", Terminal(typed))
        monkeypatch.setattr(sys, "stderr", Terminal())
        return sys.stderr

    return sit


@pytest.fixture
def real(real):
    """Here nobody has agreed in advance."""
    return partial(real, share_output=False)


@pytest.fixture
def claude(monkeypatch):
    monkeypatch.setenv("NOC_BACKEND", "claude")


def client_at(url="https://api.anthropic.com", key="dummy"):
    """No test here sends it a request."""
    return anthropic.Anthropic(base_url=url, api_key=key)


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [*os.environ]:
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def elsewhere():
    """A client that claims to be far away, and is answered in this process."""
    endpoint = Endpoint("Hello.")
    return endpoint, endpoint.client(base_url="https://api.anthropic.com")


@pytest.mark.parametrize("typed", ["\n", "", "no\n", "yesterday\n"])
def test_anything_but_yes_is_no_whatever_the_settings_say(real, person, elsewhere, typed):
    person(typed)
    endpoint, client = elsewhere
    with pytest.raises(NocError, match="Nothing was sent"):
        Agent(client, read_tools(real())[:1]).run("Hello")
    assert endpoint.exchanges == []


@pytest.mark.parametrize(("config", "words"), [(False, "no config"), (True, "whole config")])
def test_the_question_says_what_will_leave_and_comes_once(claude, real, person, config, words):
    screen, network = person("Y\n"), real(allow_config=config)
    for _ in range(2):
        network.consent(client_at())
    assert screen.getvalue().count("Anthropic") == 1
    assert words in screen.getvalue()
    with pytest.raises(NocError, match="Nothing was sent"):
        network.consent(client_at("http://gpu.example:8080"))


@pytest.mark.parametrize("url", ["http://localhost:8080", "http://127.0.0.2", "http://[::1]:80"])
def test_a_model_on_this_computer_needs_none_unless_it_is_a_way_out(real, monkeypatch, url):
    real().consent(client_at(url))
    with pytest.raises(NocError, match="Anthropic, through"):
        real().consent(client_at(url, key="sk-ant-dummy"))
    monkeypatch.setenv("NOC_BACKEND", "claude")
    with pytest.raises(NocError, match="Anthropic, through"):
        real().consent(client_at(url))
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:9")
    with pytest.raises(NocError, match="the proxy"):
        real().consent(client_at(url))


def test_the_offline_client_needs_none_whatever_the_settings_say(claude, real):
    client = offline_client({"name": "get_device", "input": {"name": "r1"}}, "Done.")
    [call] = Agent(client, read_tools(real())).run("Where is r1?").calls
    assert "127.0.0.1" in call.result


def test_a_loop_of_your_own_is_asked_at_every_tool(real):
    for each in read_tools(real()):
        with pytest.raises(NocError, match="whichever model"):
            each()
    assert read_tools(real(share_output=True))[0]("r1")["name"] == "r1"


def test_a_tool_of_your_own_is_judged_by_its_agents_client(real):
    network, call = real(), {"name": "show", "input": {"device": "r1", "topic": "bgp"}}
    client = Endpoint(call, "Sorry.").client(base_url="https://api.anthropic.com")
    [refused] = Agent(client, [tool(network.show, writes=False)]).run("Look").calls
    assert "Anthropic" in refused.result
    assert "Nobody is here to ask" in refused.result


@pytest.mark.parametrize("backend", ["offline", "local", "claude"])
def test_outside_an_agent_every_read_asks_whatever_the_backend(router, real, monkeypatch, backend):
    monkeypatch.setenv("NOC_BACKEND", backend)
    network = real()
    network.consent(offline_client())  # says nothing of where the next read goes
    for read in (
        lambda: network.show("r1", "bgp"),
        lambda: network.ping("127.0.0.1", device="r1"),
        lambda: network.traceroute("r1", "127.0.0.1"),
        lambda: network.inventory,
    ):
        with pytest.raises(NocError, match=r"(?s)whichever model.*share_output=True"):
            read()
    assert router.transports == []


def test_one_yes_serves_a_loop_of_your_own(router, real, person):
    screen, network = person("y\n"), real()
    assert network.show("r1", "routes")["text"] == "Output of show ip route"
    assert read_tools(network)[0]("r1")["name"] == "r1"
    assert screen.getvalue().count("Send it?") == 1


def test_a_tool_that_calls_another_is_judged_by_its_agents_client(real):
    get_device = read_tools(real())[0]

    @tool(writes=False, parallel=True)
    def address() -> str:
        """The address of r1."""
        return get_device("r1")["mgmt"]

    client = offline_client({"name": "address", "input": {}}, "Done.")
    [call] = Agent(client, [address]).run("Where is r1?").calls
    assert "127.0.0.1" in call.result


def test_a_script_needs_the_flag_and_a_piped_yes_is_not_enough(home, monkeypatch, elsewhere):
    monkeypatch.setattr("noclib.client.connect", lambda: elsewhere[1])
    (home / "a.yaml").write_text("devices: {r1: {mgmt: 127.0.0.1}}", encoding="utf-8")
    command = ["ask", "--network", "real", "--inventory", "a.yaml"]
    refused = CliRunner().invoke(main, command, input="")  # before any question
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "--share-output" in refused.stderr
    assert CliRunner().invoke(main, [*command, "Hello"], input="y\n").exit_code == 1
    assert CliRunner().invoke(main, [*command, "Hello", "--share-output"]).stdout == "Hello.\n"


def test_a_missing_password_is_asked_for(router, real, person, monkeypatch):
    monkeypatch.delenv("NOC_SSH_PASSWORD")
    monkeypatch.setattr("getpass.getpass", lambda prompt: "correct horse 9")
    person("")
    assert real(share_output=True).show("r1", "routes")["text"] == "Output of show ip route"


def test_doctor_hides_the_login_and_finds_a_missing_key(router, monkeypatch):
    from noclib.cli.doctor import CHECKS

    monkeypatch.setenv("NOC_SSH_KEY", "no-such-file")
    assert "NOC_SSH_PASSWORD=[hidden] (from the environment)" in CHECKS["Settings"]()
    with pytest.raises(NocError, match="NOC_SSH_KEY"):
        CHECKS["SSH"]()
