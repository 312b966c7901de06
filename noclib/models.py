"""What each model accepts and what it costs. This is the only place that names a model."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from noclib.errors import NocError

AS_OF = "2026-12-25"
DEFAULT_MODEL = "claude-sonnet-5-5"
# For the lessons that force a tool call, which the default model refuses.
FORCEABLE_MODEL = "claude-haiku-5-5"

CACHE_WRITE_5M = 1.25  # multiples of the input price
CACHE_WRITE_1H = 2.0


@dataclass(frozen=True)
class Model:
    """One row of the table. Prices are USD per million tokens."""

    id: str
    input_price: float
    output_price: float
    cache_read: float = 0.05  # a multiple of the input price
    cache_minimum: int = 512
    context: int = 1_000_000
    max_output: int = 128_000
    forced_tool_choice: bool = False
    prefill: bool = False
    thinks_by_default: bool = True
    thinking_off: Literal["disabled", "between_tools"] | None = None
    binds_thinking: bool = True  # a thinking block is valid only after the prompt that led to it
    effort: Literal["medium", "high"] | None = "medium"  # the default; None if it takes none
    long_prompt: tuple[int, float] | None = None  # past this many tokens, prices are multiplied


# Newest first. The cache figures of the 5.6 models are inferred from 5.5.
MODELS = {
    model.id: model
    for model in (
        Model("claude-sonnet-5-6", 2, 10),
        Model("claude-opus-5-6", 4, 20),
        Model("claude-sonnet-5-5", 2, 10, thinking_off="between_tools", effort="high"),
        Model("claude-opus-5-5", 4, 20),
        Model(
            "claude-haiku-5-5",
            0.10,
            0.50,
            cache_read=0.1,
            forced_tool_choice=True,
            thinking_off="disabled",
            long_prompt=(100_000, 5),
        ),
        Model(
            "claude-sonnet-5",
            2,
            10,
            cache_read=0.1,
            cache_minimum=1024,
            effort="high",
            forced_tool_choice=True,
            thinking_off="disabled",
            binds_thinking=False,
        ),
        Model(
            "claude-haiku-4-5",
            1,
            5,
            cache_read=0.1,
            cache_minimum=4096,
            effort=None,
            context=200_000,
            max_output=64_000,
            forced_tool_choice=True,
            prefill=True,
            thinks_by_default=False,
            thinking_off="disabled",
            binds_thinking=False,
        ),
    )
}


@dataclass(frozen=True)
class Usage:
    """The tokens of several replies together. The fields have the API's names."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0

    @classmethod
    def total(cls, usages: Iterable[Any]) -> Self:
        usages = list(usages)
        # Other servers leave fields out, and the SDK then gives None.
        return cls(*(sum(getattr(u, f.name, 0) or 0 for u in usages) for f in fields(cls)))


def cost(model: str, usage: Any) -> float:
    """The price in USD of one reply's `usage`, or of a run's, on the given model."""
    if model not in MODELS:
        raise NocError(f"No price is known for {model}. Known models: {', '.join(MODELS)}.")
    row, tokens = MODELS[model], Usage.total([usage])
    written, read = tokens.cache_creation_input_tokens, tokens.cache_read_input_tokens
    for_an_hour = getattr(getattr(usage, "cache_creation", None), "ephemeral_1h_input_tokens", 0)
    charged_input = (
        tokens.input_tokens
        + written * CACHE_WRITE_5M
        + (for_an_hour or 0) * (CACHE_WRITE_1H - CACHE_WRITE_5M)
        + read * row.cache_read
    )
    price = (charged_input * row.input_price + tokens.output_tokens * row.output_price) / 1e6
    if row.long_prompt and tokens.input_tokens + written + read > row.long_prompt[0]:
        return price * row.long_prompt[1]
    return price
