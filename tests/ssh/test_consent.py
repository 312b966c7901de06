import io
import sys

import pytest
from click.testing import CliRunner

from noclib.cli import main
from noclib.errors import NocError, ToolError
from noclib.network import read_tools
from noclib.offline import offline_client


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
def claude(monkeypatch):
    monkeypatch.setenv("NOC_BACKEND", "claude")


@pytest.mark.parametrize("typed", ["\n", "", "no\n", "yesterday\n"])
def test_anything_but_yes_is_no(claude, real, person, typed):
    person(typed)
    with pytest.raises(NocError, match="Nothing was sent"):
        real()


@pytest.mark.parametrize(("config", "words"), [(False, "no config"), (True, "whole config")])
def test_the_question_says_what_will_leave(claude, real, person, config, words):
    screen = person("Y\n")
    assert "r1" in real(allow_config=config).inventory
    assert "Anthropic" in screen.getvalue()
    assert words in screen.getvalue()


def test_only_a_model_elsewhere_needs_consent(real, monkeypatch):
    monkeypatch.setenv("NOC_BACKEND", "local")
    monkeypatch.setenv("NOC_BASE_URL", "http://localhost:8080")
    real()
    monkeypatch.setenv("NOC_BASE_URL", "http://gpu.example:8080")
    with pytest.raises(NocError, match=r"server at gpu\.example"):
        real()


def test_a_later_switch_to_claude_closes_every_tool(real, monkeypatch):
    get_device, list_devices, ping, show = (
        next(tool for tool in read_tools(real()) if tool.name == name)
        for name in ("get_device", "list_devices", "ping", "show")
    )
    monkeypatch.setenv("NOC_BACKEND", "claude")
    for call in (
        lambda: get_device(name="r1"),
        list_devices,
        lambda: ping(target="127.0.0.1"),
        lambda: show(device="r1", topic="bgp"),
    ):
        with pytest.raises(ToolError, match="has not agreed"):
            call()


def test_a_script_needs_the_flag_and_a_piped_yes_is_not_enough(claude, home, monkeypatch):
    monkeypatch.setattr("noclib.client.connect", lambda: offline_client("Hello."))
    (home / "a.yaml").write_text("devices: {r1: {mgmt: 127.0.0.1}}", encoding="utf-8")
    command = ["ask", "--network", "real", "--inventory", "a.yaml", "Hello"]
    refused = CliRunner().invoke(main, command, input="y\n")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "--share-output" in refused.stderr
    assert CliRunner().invoke(main, [*command, "--share-output"]).stdout == "Hello.\n"


def test_a_missing_password_is_asked_for(router, real, person, monkeypatch):
    monkeypatch.delenv("NOC_SSH_PASSWORD")
    monkeypatch.setattr("getpass.getpass", lambda prompt: "correct horse 9")
    person("")
    assert real().show("r1", "routes")["text"] == "Output of show ip route"


def test_doctor_hides_the_login_and_finds_a_missing_key(router, monkeypatch):
    from noclib.cli.doctor import CHECKS

    monkeypatch.setenv("NOC_SSH_KEY", "no-such-file")
    assert "NOC_SSH_PASSWORD=[hidden] (from the environment)" in CHECKS["Settings"]()
    with pytest.raises(NocError, match="NOC_SSH_KEY"):
        CHECKS["SSH"]()
