"""One log line for each thing that happens, and a count of it for Prometheus."""

import json
import logging

from prometheus_client import Counter

logger = logging.getLogger("on_call")
EVENTS = Counter("on_call_events", "What has happened since the service started.", ["event"])


def event(name: str, **details: object) -> None:
    """Values are written as JSON, so a word from outside cannot start a line of its own."""
    EVENTS.labels(name).inc()
    logger.info(" ".join([name, *(f"{key}={json.dumps(details[key])}" for key in details)]))
