"""Turn whatever a tool returns into text that the API accepts."""

import json

import pydantic_core

MAX_RESULT_CHARS = 20_000  # about 5,000 tokens, paid again on every later turn


def to_text(value: object) -> str:
    """Text stays as it is, and anything else becomes JSON. A long result is cut, and says so."""
    text = value if isinstance(value, str) else _to_json(value)
    text = text.encode(errors="replace").decode()  # half a surrogate pair cannot be sent
    if value is None or not text.strip():
        return "The tool ran and returned nothing."
    if len(text) > MAX_RESULT_CHARS:
        return (
            f"{text[:MAX_RESULT_CHARS]}\n[Cut: these are the first {MAX_RESULT_CHARS:,} of "
            f"{len(text):,} characters. Ask for less to see the rest.]"
        )
    return text


def _to_json(value: object) -> str:
    try:
        plain = pydantic_core.to_jsonable_python(value, fallback=str, inf_nan_mode="strings")
        return json.dumps(plain, ensure_ascii=False)
    except (ValueError, TypeError):  # it contains itself, or holds bytes that are not text
        return repr(value)
