"""The Messages API, in this process: no key, no network, no bill.

A request meets the `rules` first. Then a `script` or the `practice` model takes a turn, `reply`
makes a message of it, and `wire` sends that back. `endpoint` joins these steps.
"""

from noclib.offline.clients import IsolatedClient
from noclib.offline.endpoint import Endpoint, Exchange, offline_client
from noclib.offline.rules import Violation, first_violation
from noclib.offline.script import ScriptError

__all__ = [
    "Endpoint",
    "Exchange",
    "IsolatedClient",
    "ScriptError",
    "Violation",
    "first_violation",
    "offline_client",
]
