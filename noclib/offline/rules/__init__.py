"""What the API refuses. A rule is a function that takes a request and yields its violations."""

from noclib.offline.conversation import Json
from noclib.offline.rules import pairing
from noclib.offline.wire import Violation

__all__ = ["Violation", "first_violation"]


def first_violation(request: Json, *, counting: bool = False) -> Violation | None:
    """The error that the API would answer with, or None if it would accept the request."""
    return next((violation for rule in pairing.RULES for violation in rule(request)), None)
