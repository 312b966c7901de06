"""Whatever is sent, the answer is a reply or an error of the API's shape."""

import copy
import json
import random

import anthropic
import httpx2
import pytest

from noclib.models import FORCEABLE_MODEL
from noclib.offline import Endpoint
from noclib.offline.script import ScriptError

SCHEMA = {
    "type": "object",
    "properties": {"target": {"type": "string"}, "ports": {"items": {"$ref": "#/$defs/port"}}},
    "$defs": {"port": {"anyOf": [{"type": "integer"}, {"enum": ["all"]}]}},
    "required": ["target"],
    "additionalProperties": False,
}
TEXT = {"type": "text", "text": "Ping 192.0.2.1", "cache_control": {"type": "ephemeral"}}
THOUGHT = {"type": "thinking", "thinking": "", "signature": "EqQB" * 30}
CALL = {"type": "tool_use", "id": "a", "name": "ping", "input": {"target": "192.0.2.1"}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": [TEXT], "is_error": False}
VALID = {
    "model": FORCEABLE_MODEL,
    "max_tokens": 500,
    "system": [TEXT],
    "stop_sequences": ["END"],
    "thinking": {"type": "adaptive", "block_binding": {}},
    "tool_choice": {"type": "auto"},
    "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}},
    "tools": [{"name": "ping", "description": "Ping.", "input_schema": SCHEMA, "strict": True}],
    "messages": [
        {"role": "user", "content": "Ping 192.0.2.1"},
        {"role": "assistant", "content": [THOUGHT, CALL]},
        {"role": "user", "content": [RESULT]},
    ],
}
ODD = [None, True, 0, -1, 9.0, 1.5, 10**30, "", " ", "\ud800", "system", "any", [], [[]], {}, [{}]]


def slots(value):
    """Every (container, key) pair in a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damaged(rng):
    body = json.loads(json.dumps(VALID))
    for _ in range(rng.randint(1, 3)):
        (container, key), (other, other_key) = rng.choices(list(slots(body)), k=2)
        if rng.random() < 0.3:
            del container[key]
        else:
            container[key] = copy.deepcopy(rng.choice([*ODD, *[other[other_key]] * 8]))
    return body


def post(endpoint, content, path="/v1/messages"):
    url, headers = f"https://offline.invalid{path}", {"x-api-key": "dummy"}
    return endpoint.handle(httpx2.Request("POST", url, headers=headers, content=content))


def assert_error(response):
    body = response.json()
    assert response.status_code in (400, 404)
    assert body.keys() == {"type", "error", "request_id"}
    assert body["error"].keys() == {"type", "message"}
    assert body["request_id"] == response.headers["request-id"]


@pytest.mark.slow
@pytest.mark.parametrize("turns", [[], [lambda request: [{"type": "thinking"}, "Hi", CALL]]])
def test_damaged_requests(turns):
    rng, endpoint, accepted = random.Random(1), Endpoint(*turns), 0
    for _ in range(1000):
        try:
            response = post(endpoint, json.dumps(damaged(rng)))
        except ScriptError as error:  # a forced call that the practice model cannot fill
            if "needs a real model" not in str(error):
                raise
            accepted += 1
            continue
        if response.status_code == 200:
            accepted += 1
            anthropic.types.Message.model_validate(response.json())
        else:
            assert_error(response)
    assert 50 < accepted < 950


@pytest.mark.parametrize("path", ["/v1/messages", "/v1/messages/count_tokens", "/v1/other"])
@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff",
        b"[]",
        b"{",
        b'{"max_tokens": NaN}',
        b"[" * 9999,
        b'{"a":' * 500 + b"1" + b"}" * 500,
    ],
    ids=range(7),
)
def test_bodies_that_are_no_request(content, path):
    assert_error(post(Endpoint("Never."), content, path))
