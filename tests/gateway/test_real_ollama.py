"""The gateway in front of a real Ollama, with the smallest model."""

from types import SimpleNamespace

import anthropic
import pytest

import noclib
from noclib.models import DEFAULT_MODEL, cost
from tests.gateway.serving import ask, running, until
from tests.local_model.server import TINY, ollama, serve


@pytest.mark.local_model
def test_a_search_result_is_read_and_a_long_request_is_refused(
    accounts, monkeypatch, require_program, require_module
):
    for name in ("gguf", "huggingface_hub"):
        require_module(name, "--group local-model")
    accounts.set_budget(5)
    with (
        serve(ollama(require_program), TINY) as settings,
        running(accounts, SimpleNamespace(url=settings["NOC_BASE_URL"]), model=TINY) as http,
    ):
        monkeypatch.setenv("NOC_GATEWAY", str(http.base_url))
        monkeypatch.setenv("NOC_GATEWAY_TOKEN", accounts.new_token("an"))
        monkeypatch.setenv("NOC_MODEL", TINY)
        messages = noclib.connect().messages
        page = noclib.search_result("runbook/mtu", "MTU", "Check both ends. " * 20)
        plain = messages.create(**ask("Hello", model=TINY, max_tokens=5))
        content = [page.data, {"type": "text", "text": "Hello"}]
        with messages.stream(**ask(content, model=TINY, max_tokens=5)) as stream:
            streamed = stream.get_final_message()
        assert streamed.usage.input_tokens > plain.usage.input_tokens + 60
        with pytest.raises(anthropic.BadRequestError, match="too long for the class's model"):
            messages.create(**ask("1 " * 20_000, model=TINY))
        reported = sum(cost(DEFAULT_MODEL, reply.usage) for reply in (plain, streamed))
        until(lambda: accounts.enrol("an").spent == pytest.approx(reported))
