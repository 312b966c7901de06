"""Learners copy the solutions, so these do more than their checks ask."""

import asyncio
from datetime import UTC, datetime

import pytest

import noclib
from noclib.course.assistant import reference
from noclib.course.checking.trial import block_for


def solution(name, **names):
    exec(noclib.solution(name).text, names)
    return names[name]


@pytest.mark.parametrize(
    ("output", "shown"),
    [(datetime(2026, 3, 1, tzinfo=UTC), "2026-03-01"), ({("sw7", 1): "up"}, "The call ran")],
)
def test_an_output_that_is_no_json_is_no_failed_call(output, shown):
    names = reference()
    definition = {"name": "now", "input_schema": {"type": "object", "properties": {}}}
    tools = {"now": names["Tool"](lambda: output, definition)}
    result = names["run_tool"](block_for("now"), tools)
    assert "is_error" not in result
    assert shown in result["content"]


def test_the_server_needs_consent_and_masks(require_module):
    server = require_module("mcp.server", "--extra frameworks")
    asked = []

    @noclib.tool(writes=False, consent=asked.append)
    def get_config(device: str) -> str:
        """Read a configuration."""
        return f"hostname {device}\n neighbor 10.0.0.2 password Mango77"

    served = solution("masked_server", MCPServer=server.MCPServer)([get_config])
    result = str(asyncio.run(served.call_tool("get_config", {"device": "sw7"})))
    assert asked == [None]
    assert "hostname sw7" in result
    assert "Mango77" not in result
