"""A finished message, told as server-sent events."""

import json
from collections.abc import Iterator

from noclib.offline.conversation import Json

CHUNK = 24  # characters in a delta
STOP_FIELDS = ("stop_reason", "stop_sequence", "stop_details", "container")
# The fields of a block that start empty and arrive in deltas.
STREAMED_FIELDS: dict[str, Json] = {
    "text": {"text": ""},
    "thinking": {"thinking": "", "signature": ""},
    "tool_use": {"input": {}},
}


def encode(message: Json) -> str:
    return "".join(
        f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events(message)
    )


def events(message: Json) -> Iterator[Json]:
    usage = message["usage"]
    opening = {"content": [], "usage": {**usage, "output_tokens": min(1, usage["output_tokens"])}}
    yield {"type": "message_start", "message": message | dict.fromkeys(STOP_FIELDS) | opening}
    for index, block in enumerate(message["content"]):
        empty = block | STREAMED_FIELDS.get(block["type"], {})
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for delta in _deltas(block):
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {name: message[name] for name in STOP_FIELDS}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _deltas(block: Json) -> Iterator[Json]:
    match block["type"]:
        case "text":
            for chunk in _chunks(block["text"]):
                yield {"type": "text_delta", "text": chunk}
        case "thinking":
            for chunk in _chunks(block["thinking"]):
                yield {"type": "thinking_delta", "thinking": chunk}
            yield {"type": "signature_delta", "signature": block["signature"]}
        case "tool_use":
            for chunk in ["", *_chunks(json.dumps(block["input"], ensure_ascii=False))]:
                yield {"type": "input_json_delta", "partial_json": chunk}


def _chunks(text: str) -> list[str]:
    return [text[start : start + CHUNK] for start in range(0, len(text), CHUNK)]
