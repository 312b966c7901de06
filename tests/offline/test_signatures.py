import pytest

from noclib.models import DEFAULT_MODEL, FORCEABLE_MODEL, MODELS
from noclib.offline import first_violation, offline_client

THINKING = {"type": "thinking"}
CALL = {"name": "ping", "input": {"target": "192.0.2.1", "count": 1}}


@pytest.fixture
def body():
    """A request after three rounds of calls. The last round has two thinking blocks."""
    client = offline_client([THINKING, CALL], [THINKING, CALL], [THINKING, "Hm.", THINKING, CALL])
    body = {
        "model": DEFAULT_MODEL,
        "max_tokens": 999,
        "system": "Never guess.",
        "tools": [{"name": "ping", "input_schema": {"type": "object"}}],
        "messages": [{"role": "user", "content": "Is it up?"}],
    }
    for _ in range(3):
        content = [block.model_dump() for block in client.messages.create(**body).content]
        result = {"type": "tool_result", "tool_use_id": content[-1]["id"], "content": "up"}
        body["messages"] += [
            {"role": "assistant", "content": content},
            {"role": "user", "content": [result]},
        ]
    return body


def content(body, index):
    return body["messages"][index]["content"]


def drop_thinking(body, *indexes):
    for index in indexes:
        content(body, index)[:] = [b for b in content(body, index) if b["type"] != "thinking"]


def swap_thinking(body):
    latest = content(body, 5)
    latest[0], latest[2] = latest[2], latest[0]


def change_system(body, **more):
    body.update(system="Guess.", **more)


UNBOUND_MODEL = next(model.id for model in MODELS.values() if not model.binds_thinking)
DROP = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
HARMLESS = {
    "nothing": lambda body: None,
    "settings": lambda body: body.update(
        model=FORCEABLE_MODEL, max_tokens=5, tool_choice={"type": "none"}
    ),
    "a cache marker": lambda body: body["tools"][0].update(cache_control={"type": "ephemeral"}),
    "a string as a block": lambda body: body.update(
        system=[{"type": "text", "text": body["system"]}]
    ),
    "key order": lambda body: content(body, 1)[1].update(input={"count": 1, **CALL["input"]}),
    "no caller": lambda body: content(body, 1)[1].pop("caller"),
    "the last result": lambda body: content(body, 6)[0].update(content="down"),
    "oldest thinking left out": lambda body: drop_thinking(body, 1),
    "newest thinking left out": lambda body: drop_thinking(body, 5),
    "all thinking left out": lambda body: drop_thinking(body, 1, 3, 5),
    "drop_block": lambda body: change_system(body, thinking=DROP),
    "a model that does not bind": lambda body: change_system(body, model=UNBOUND_MODEL),
}
HARMFUL = [
    (lambda body: content(body, 1)[0].update(signature=""), "bad_signature", 1),
    (lambda body: content(body, 5)[0].update(signature="x"), "bad_signature", 5),
    (lambda body: content(body, 1)[0].update(thinking="Edited."), "bad_signature", 1),
    (change_system, "changed_prefix", 1),
    (lambda body: body.pop("tools"), "changed_prefix", 1),
    (lambda body: content(body, 2)[0].update(content="down"), "changed_prefix", 3),
    (lambda body: drop_thinking(body, 3), "changed_prefix", 5),
    (lambda body: content(body, 5)[0].update(thinking="Edited."), "modified_thinking", 5),
    (lambda body: content(body, 5).pop(0), "modified_thinking", 5),
    (lambda body: content(body, 5).pop(2), "modified_thinking", 5),
    (swap_thinking, "modified_thinking", 5),
]
WORDS = {
    "bad_signature": "Invalid `signature` in `thinking` block",
    "changed_prefix": "block. The block is bound to a different conversation.",
    "modified_thinking": "in the latest assistant message cannot be modified.",
}


@pytest.mark.parametrize("change", HARMLESS.values(), ids=HARMLESS)
def test_harmless_change(body, change):
    change(body)
    assert first_violation(body) is None


@pytest.mark.parametrize(("change", "rule", "index"), HARMFUL)
def test_harmful_change(body, change, rule, index):
    change(body)
    violation = first_violation(body)
    assert (violation.rule, violation.index) == (rule, index)
    assert violation.message.startswith(f"messages.{index}.content.")
    assert WORDS[rule] in violation.message


def test_every_character_of_a_signature_counts(body):
    block = content(body, 1)[0]
    signature = block["signature"]
    for at, character in enumerate(signature):
        block["signature"] = signature[:at] + "01"[character == "0"] + signature[at + 1 :]
        assert first_violation(body).rule == "bad_signature"


def test_claudes_own_signatures_pass_unchecked(body):
    drop_thinking(body, 1, 3, 5)
    content(body, 5).insert(0, {"type": "thinking", "thinking": "", "signature": "EqQB" * 50})
    assert first_violation(body) is None
