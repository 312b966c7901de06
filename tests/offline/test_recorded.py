"""Real exchanges from other projects' tests. docs/offline.md has the counts and the credit."""

import json
import re
from collections import Counter
from pathlib import Path

import anthropic
import httpx2
import pytest

from noclib.client.assistant import Agent
from noclib.models import DEFAULT_MODEL
from noclib.offline import Endpoint
from noclib.offline.rules import betas

RECORDED = Path(__file__).parents[3] / "shared" / "api" / "recorded.jsonl"
SAMPLING = {"temperature", "top_p", "top_k"}
# Why a verdict may differ: the recorded status, our rule, and what the recording must show.
KINDS = {
    "fixed thinking budget": (200, "thinking_type", '"budget_tokens"'),
    "redacted signature": (200, "bad_signature", "signature_REDACTED"),
    "sampling parameter": (400, None, "temperature: range"),
    "internal limit": (400, None, "Schema is too complex"),
    "effort of an older model": (400, None, "does not support effort level"),
    "shortened prompt": (400, None, "<MASSIVE_TEXT>"),
}
STATUSES = {
    "end_turn": "answered",
    "stop_sequence": "answered",
    "tool_use": "turn_limit",
    "max_tokens": "truncated",
}


@pytest.fixture(scope="module")
def recordings():
    if not RECORDED.exists():
        pytest.skip("The recordings are not part of this repository.")
    with RECORDED.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def replay(recording):
    body = {k: v for k, v in recording["request"].items() if k not in SAMPLING}
    midway = any(message["role"] == "system" for message in body.get("messages", []))
    if recording["status"] != 404 and not midway:  # neither stand-in takes such a message
        older = re.search(r"haiku|-4-[015]|-3-", body["model"])
        body["model"] = "claude-haiku-4-5" if older else "claude-sonnet-5"
    key = {"x-api-key": "wrong" if recording["status"] == 401 else "dummy"}
    key[betas.HEADER] = ",".join(betas.EVERY_NAME)  # the recorders kept no such header
    endpoint = Endpoint("Fine.")
    endpoint.handle(httpx2.Request("POST", "http://a.invalid/v1/messages", json=body, headers=key))
    return endpoint.exchanges[0]


def test_each_verdict_agrees_or_differs_for_a_known_reason(recordings):
    counts = Counter()
    for recording in recordings:
        exchange = replay(recording)
        if exchange.status == recording["status"]:
            counts[exchange.status] += 1
            continue
        seen = (recording["status"], exchange.violation and exchange.violation.rule)
        text = json.dumps(recording)
        kinds = [kind for kind, row in KINDS.items() if row[:2] == seen and row[2] in text]
        assert kinds, (recording["source"], exchange.violation)
        counts[kinds[0]] += 1
    print(dict(counts))
    assert counts[200] > 0.9 * sum(each["status"] == 200 for each in recordings)


def answering(status, **response):
    transport = httpx2.MockTransport(lambda request: httpx2.Response(status, **response))
    return Endpoint().client(http_client=httpx2.Client(transport=transport), max_retries=0)


def test_the_agent_reads_every_reply(recordings):
    counts = Counter()
    for recording in recordings:
        status, body = recording["status"], recording["response"]
        if isinstance(body, str) and status == 200:
            client = answering(200, text=body, headers={"content-type": "text/event-stream"})
            with client.beta.messages.stream(model=DEFAULT_MODEL, max_tokens=9, messages=[]) as s:
                body = s.get_final_message().to_dict(mode="json", warnings=False)
        run = Agent(answering(status, json=body), max_turns=1).run("Hello")
        expected = STATUSES[body["stop_reason"]] if status == 200 else "failed"
        if expected == "answered" and not any(b.get("text", "").strip() for b in body["content"]):
            expected = "empty"
        assert run.status == expected, recording["source"]
        cause = run.error.__cause__ if run.overflowed else run.error
        assert isinstance(cause, anthropic.APIStatusError) == (status != 200)
        counts[run.status] += 1
    print(dict(counts))
