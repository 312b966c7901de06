"""Real models in Ollama, behind `noclib.connect()`. These assert on the protocol, not on wording.

CI uses only the smallest model. The rest are marked `by_hand`.
"""

from contextlib import contextmanager
from functools import partial

import pytest

import noclib
from noclib.course.recordings import small_tools
from noclib.models import DEFAULT_MODEL
from noclib.offline import first_violation

from .server import GRANITE, SMOLLM, TINY, ollama, serve

# Rounding differs between CPUs, and so may a model's choice, even at temperature 0.
# Each test therefore has spare questions, which are asked only if they are needed.
QUESTIONS = [f"Look up the device {name}." for name in ("pe1-hni", "p2-dng", "ce2-hcm", "p1-hni")]


@pytest.fixture
def serving(require_program, require_module, monkeypatch):
    for name in ("gguf", "huggingface_hub"):
        require_module(name, "--group local-model")

    @contextmanager
    def serving(model):
        with serve(ollama(require_program), model) as settings:
            for name, value in settings.items():
                monkeypatch.setenv(name, value)
            yield

    return serving


def first_run(shows, **limits):
    """The first run that `shows` what a test is about. Every run on the way must end cleanly."""
    agent = noclib.Agent(noclib.connect(), small_tools(), **{"max_tokens": 150, **limits})
    for question in QUESTIONS:
        run = agent.run(question)
        assert run.error is None
        # This server checks no pairing, so the real API's rules judge the history.
        messages = [*run.messages, {"role": "user", "content": "Go on."}]
        request = run.turns[-1].settings | {"model": DEFAULT_MODEL, "messages": messages}
        assert first_violation(request) is None
        if shows(run):
            return run
    pytest.fail(f"No question led the model there. The last gave {run!r}: {run.turns[-1].reply}")


def blocks(message, kind):
    return [block for block in message["content"] if block["type"] == kind]


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(TINY, marks=pytest.mark.local_model),
        pytest.param(GRANITE, marks=pytest.mark.by_hand),
        pytest.param(SMOLLM, marks=pytest.mark.by_hand),
    ],
)
def test_a_call_runs_and_its_result_leads_to_an_answer(serving, model):
    with serving(model):
        run = first_run(lambda run: run.calls and run.answer, max_turns=3)
    first, last = run.turns[0].reply, run.turns[-1].reply
    assert (first.model, first.stop_reason, last.stop_reason) == (model, "tool_use", "end_turn")
    asked, answered = blocks(run.messages[1], "tool_use"), blocks(run.messages[2], "tool_result")
    assert [block["id"] for block in asked] == [block["tool_use_id"] for block in answered]
    assert not run.calls[0].is_error  # with a wrong template, the first call arrives garbled
    assert run.usage.output_tokens > 0


@pytest.mark.local_model
def test_pages_reach_the_model(serving):
    def tokens(page):
        call = {"type": "tool_use", "id": "c1", "name": "runbook", "input": {}}
        result = {"type": "tool_result", "tool_use_id": "c1", "content": [page.data]}
        messages = [
            {"role": "user", "content": "What does the runbook say?"},
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ]
        reply = noclib.connect().messages.create(model=TINY, max_tokens=1, messages=messages)
        return reply.usage.input_tokens

    with serving(TINY):
        for page in (partial(noclib.search_result, "runbook", "MTU"), noclib.document):
            assert tokens(page("Check the port. " * 20)) > tokens(page("Check.")) + 50


@pytest.mark.by_hand
def test_a_cut_off_call_is_not_run(serving):
    with serving(TINY):
        run = first_run(lambda run: run.turns[0].reply.stop_reason == "max_tokens", max_tokens=12)
    assert (run.status, run.answer, run.calls) == ("truncated", None, [])
    assert [message["role"] for message in run.messages] == ["user"]
