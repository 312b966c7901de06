"""`connect()`: always the real SDK client. `NOC_BACKEND` decides what answers it."""

import os
from typing import Any

import anthropic
import httpx2

from noclib.errors import NocError
from noclib.offline import offline_client
from noclib.settings import Settings, load_settings

DESCRIPTIONS = {
    "offline": (
        "Backend: offline. A rule-based practice model answers, not Claude, and nothing is billed."
    ),
    "claude": "Backend: claude. {model} answers, and every call is billed to your API key.",
    "local": "Backend: local. The server at NOC_BASE_URL answers, and your API key is not sent.",
}


def connect() -> anthropic.Anthropic:
    """Return a client for the backend that the settings name. The default is offline."""
    settings = load_settings()
    if settings.backend == "claude":
        return _claude_client(settings)
    if settings.backend == "local":
        return _local_client(settings)
    return offline_client()


def describe_backend() -> str:
    """Say what will answer, and whether it costs money."""
    settings = load_settings()
    return DESCRIPTIONS[settings.backend].format(model=settings.model)


def _claude_client(settings: Settings) -> anthropic.Anthropic:
    key = settings.api_key
    if key is None:
        raise NocError(
            "NOC_BACKEND is claude, but ANTHROPIC_API_KEY is not set. Put your key in the "
            "workbook's .env file, or set NOC_BACKEND=offline to use the practice model."
        )
    # The key travels in a header, and the HTTP library would quote a bad one in its error.
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise NocError("ANTHROPIC_API_KEY holds a character that no key has. Paste it again.")
    return anthropic.Anthropic(api_key=key)


def _local_client(settings: Settings) -> anthropic.Anthropic:
    if settings.base_url is None:
        raise NocError(
            "NOC_BACKEND is local, but NOC_BASE_URL is not set. Set it to the address of your "
            "server, such as http://127.0.0.1:8080."
        )
    return LocalClient(
        api_key="local",
        base_url=settings.base_url,
        http_client=httpx2.Client(trust_env=False),  # no proxy on the way to your own server
        open_telemetry=False,
    )


class LocalClient(anthropic.Anthropic):
    """A client without the user's custom headers, which can hold a credential for Anthropic."""

    def __init__(self, **options: Any) -> None:
        # No argument turns this variable off, and `with_options()` comes through here again.
        headers = os.environ.pop("ANTHROPIC_CUSTOM_HEADERS", None)
        try:
            super().__init__(**options)
        finally:
            if headers is not None:
                os.environ["ANTHROPIC_CUSTOM_HEADERS"] = headers
