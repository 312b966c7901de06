"""Real models behind `noclib.connect()`. These assert on the protocol, never on wording."""

import pytest

import noclib
from noclib.course.recordings import small_tools
from noclib.offline import first_violation
from noclib.settings import Settings

from .server import LARGER, SMALL, llama_server, serve

pytestmark = pytest.mark.local_model

# Rounding differs between CPUs, and so may a model's choice, even at temperature 0.
# Each test therefore has spare questions, which are asked only if they are needed.
KNOWN = [f"Look up the device {name}." for name in ("pe1-hni", "p2-dng", "ce2-hcm", "p1-hni")]
UNKNOWN = [f"Look up the device {name}." for name in ("pe9-hni", "p7-dng", "ce5-hcm", "pe3-hni")]


@pytest.fixture(scope="class")
def server(request, require_program, require_module):
    for name in ("gguf", "huggingface_hub"):
        require_module(name, "--group local-model")
    program = llama_server(require_program)
    with serve(program, request.cls.model) as settings, pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        yield


def first_run(questions, shows, **limits):
    """The first run that `shows` what a test is about. Every run on the way must end cleanly."""
    agent = noclib.Agent(noclib.connect(), small_tools(), **{"max_tokens": 150, **limits})
    for question in questions:
        run = agent.run(question)
        assert run.error is None
        # This server checks no pairing, so the real API's rules judge the history.
        messages = [*run.messages, {"role": "user", "content": "Go on."}]
        request = run.turns[-1].settings | {"model": Settings.model, "messages": messages}
        assert first_violation(request) is None
        if shows(run):
            return run
    pytest.fail(f"No question led the model there. The last gave {run!r}: {run.turns[-1].reply}")


def blocks(message, kind):
    return [block for block in message["content"] if block["type"] == kind]


@pytest.mark.usefixtures("server")
class TestLargerModel:
    model = LARGER

    def test_a_call_runs_and_its_result_leads_to_an_answer(self):
        run = first_run(KNOWN, lambda run: run.calls and run.answer, max_turns=3)
        assert run.status == "answered"
        first, last = run.turns[0].reply, run.turns[-1].reply
        assert (first.model, first.stop_reason) == (LARGER, "tool_use")
        assert last.stop_reason == "end_turn"
        asked, answered = (
            blocks(run.messages[1], "tool_use"),
            blocks(run.messages[2], "tool_result"),
        )
        assert [block["id"] for block in asked] == [block["tool_use_id"] for block in answered]
        assert any(not call.is_error for call in run.calls)
        assert run.usage.output_tokens > 0


@pytest.mark.usefixtures("server")
class TestSmallModel:
    model = SMALL

    def test_endless_calls_end_at_the_turn_limit(self):
        def never_stops(run):
            return all(turn.reply.stop_reason == "tool_use" for turn in run.turns)

        run = first_run(UNKNOWN, never_stops, max_turns=3)
        assert (run.status, run.answer, len(run.turns)) == ("turn_limit", None, 3)
        assert all(call.result for call in run.calls)
        assert blocks(run.messages[-1], "tool_result")

    def test_a_cut_off_call_is_not_run(self):
        def cut_in_a_call(run):
            reply = run.turns[0].reply
            return reply.stop_reason == "max_tokens" and blocks(reply.to_dict(), "tool_use")

        run = first_run(KNOWN, cut_in_a_call, max_tokens=24)
        assert (run.status, run.answer, run.calls) == ("truncated", None, [])
        assert [message["role"] for message in run.messages] == ["user"]
