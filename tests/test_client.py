import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import pytest

from noclib.client import connect, describe_backend
from noclib.errors import NocError
from noclib.models import DEFAULT_MODEL

REPLY = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "Hello"}]}


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append(self.headers)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(REPLY).encode())


@pytest.fixture
def server(monkeypatch):
    """A server on loopback. It stands in for Anthropic too, so no test can reach the real API."""
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.seen = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def greet(client):
    messages = [{"role": "user", "content": "Hello"}]
    return client.messages.create(model=DEFAULT_MODEL, max_tokens=1024, messages=messages)


def test_a_key_that_merely_exists_switches_nothing(server, monkeypatch, capsys):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-secret")
    client = connect()
    assert isinstance(client, anthropic.Anthropic)
    assert greet(client).stop_reason == "end_turn"
    assert server.seen == []
    assert capsys.readouterr() == ("", "")


def test_claude_gets_the_key_from_the_env_file(server, monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("NOC_BACKEND=claude\nANTHROPIC_API_KEY=dummy", encoding="utf-8")
    monkeypatch.setenv("NOC_ENV_FILE", str(tmp_path / ".env"))
    assert greet(connect()).content[0].text == "Hello"
    assert server.seen[0]["Authorization"] == "Bearer dummy"


def test_a_local_server_never_sees_the_users_credentials(server, monkeypatch):
    headers = "Authorization: Bearer dummy-secret\nX-Team: dummy-secret"
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", headers)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-secret")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "dummy-secret")
    monkeypatch.setenv("NOC_BACKEND", "local")
    monkeypatch.setenv("NOC_BASE_URL", server.url)
    greet(connect())
    greet(connect().with_options(max_retries=0))
    assert ["dummy-secret" in str(sent) for sent in server.seen] == [False, False]
    assert os.environ["ANTHROPIC_CUSTOM_HEADERS"] == headers


@pytest.mark.parametrize(
    ("backend", "key", "message"),
    [
        ("claude", "", "ANTHROPIC_API_KEY is not set"),
        ("claude", os.fsdecode("dummy…".encode()), "Paste it again"),
        ("claude", "dummy\nkey", "Paste it again"),
        ("local", "dummy", "NOC_BASE_URL is not set"),
    ],
)
def test_a_missing_setting_is_named(monkeypatch, backend, key, message):
    monkeypatch.setenv("NOC_BACKEND", backend)
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    with pytest.raises(NocError, match=message) as caught:
        connect()
    assert "dummy" not in str(caught.value)


@pytest.mark.parametrize(
    ("backend", "phrases"),
    [
        ("offline", ["practice model", "rule-based", "not Claude", "nothing is billed"]),
        ("claude", ["claude-haiku-5-5", "every call is billed"]),
        ("local", ["NOC_BASE_URL", "not sent"]),
    ],
)
def test_the_description_says_what_answers_and_who_pays(monkeypatch, backend, phrases):
    monkeypatch.setenv("NOC_BACKEND", backend)
    monkeypatch.setenv("NOC_MODEL", "claude-haiku-5-5")
    assert [phrase for phrase in phrases if phrase not in describe_backend()] == []
