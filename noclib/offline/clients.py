"""SDK clients that leave out the user's custom headers, which can hold a real key."""

import os
from typing import Any

import anthropic


class _WithoutCustomHeaders:
    def __init__(self, **options: Any) -> None:
        # No argument turns this variable off, and `with_options()` comes through here again.
        headers = os.environ.pop("ANTHROPIC_CUSTOM_HEADERS", None)
        try:
            super().__init__(**options)
        finally:
            if headers is not None:
                os.environ["ANTHROPIC_CUSTOM_HEADERS"] = headers


class IsolatedClient(_WithoutCustomHeaders, anthropic.Anthropic):
    """For any server that is not Anthropic's."""


class AsyncIsolatedClient(_WithoutCustomHeaders, anthropic.AsyncAnthropic):
    """The same, for `await`."""
