"""In front of Ollama, the gateway does what the direct client does."""

import anthropic
import pytest

import noclib
from noclib.cli.doctor import CHECKS
from tests.client.test_ollama import model, ollama  # noqa: F401
from tests.gateway.serving import ask, noc, running

NAME = "small:2b"


@pytest.fixture
def server(ollama, accounts, monkeypatch):  # noqa: F811
    ollama.url = f"http://127.0.0.1:{ollama.server_port}"
    accounts.set_budget(5)
    with running(accounts, ollama, model=NAME) as http:
        monkeypatch.setenv("NOC_GATEWAY", str(http.base_url))
        monkeypatch.setenv("NOC_GATEWAY_TOKEN", accounts.new_token("an"))
        monkeypatch.setenv("NOC_MODEL", NAME)
        yield ollama


def test_ollama_gets_the_same_request_as_from_the_direct_client(server, monkeypatch, capsys):
    server.models[NAME], server.content = model(2, "tools", "thinking"), None
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    content = [noclib.search_result("runbook/mtu", "MTU", "Check both ends.").data, image]
    request = ask(content, model=NAME, max_tokens=20_000)
    client = noclib.connect()
    for _ in range(2):
        client.messages.create(**request)
    assert capsys.readouterr().err.count("cannot see images") == 1
    monkeypatch.delenv("NOC_GATEWAY")
    noclib.connect().messages.create(**request)
    through, _, direct = server.seen["/v1/messages"]
    assert through == direct
    assert through["max_tokens"] < server.context
    assert "Source: runbook/mtu" in through["messages"][0]["content"][0]["text"]


def test_a_request_that_would_be_cut_is_refused_and_free(server, accounts, caplog):
    server.context, server.tokens = 4096, 5000
    with pytest.raises(anthropic.BadRequestError, match="too long for the class's model"):
        noclib.connect().messages.create(**ask("1 " * 5000, model=NAME))
    assert "/v1/messages" not in server.seen
    assert accounts.enrol("an").spent == pytest.approx(0)
    assert "num_ctx 16384" in caplog.text


@pytest.mark.parametrize(
    ("models", "advice"), [({}, "ollama pull small:2b"), ({NAME: model(2)}, "cannot call tools")]
)
def test_an_unfit_model_is_reported_to_the_teacher(server, tmp_path, caplog, models, advice):
    server.models = models
    with pytest.raises(noclib.NocError, match="Tell Ms Lan"):
        CHECKS["Backend"]()
    assert advice in caplog.text
    options = ["--upstream", server.url, "--model", NAME, "--folder", tmp_path]
    started = noc("gateway", "serve", *options, "--port", server.server_port)  # a port in use
    assert (started.exit_code, advice in started.stderr) == (1, True)
    assert "NOC_MODEL" not in started.stderr
