"""What a failure costs and what is said, through the gateway and on a learner's own key."""

import time

import anthropic
import pytest

import noclib
from noclib.cli.doctor import CHECKS
from noclib.models import DEFAULT_MODEL, cost
from tests.gateway.serving import EACH, NO_WORKSPACE, OVERLOADED, USAGE, ask, until


def failure(text, stream):
    def send():
        reply = noclib.connect().messages.create(**ask(text), stream=stream)
        return list(reply) if stream else reply

    with pytest.raises(anthropic.APIError) as caught:
        send()
    return caught.value


def test_an_error_inside_a_stream_costs_what_was_reported(spent):
    assert failure("overloaded", stream=True).type == "overloaded_error"
    reported = cost(DEFAULT_MODEL, USAGE | {"output_tokens": 1})
    until(lambda: spent() == pytest.approx(reported))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("text", ["drop", "502", "504"])
def test_a_lost_reply_is_charged_once_and_says_so(api, spent, text, stream):
    error = failure(text, stream)
    assert len(api.seen) == 1
    assert EACH < spent() < 2 * EACH
    assert f"${spent():.4f}".rstrip("0") in str(error)
    assert isinstance(error, noclib.NocError)


def test_a_stream_that_ends_early_says_what_was_charged(spent):
    error = failure("break", stream=True)
    assert EACH < spent() < 2 * EACH
    assert f"${spent():.4f}".rstrip("0") in str(error)


@pytest.mark.parametrize("status", [504, 529])
def test_the_apis_own_error_is_free_and_is_retried(api, spent, status, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    api.error = status, OVERLOADED
    assert failure("Hello", stream=False).status_code == status
    assert (len(api.seen), spent()) == (3, pytest.approx(0))


@pytest.mark.parametrize("message", NO_WORKSPACE)
def test_a_key_with_no_workspace_is_explained(api, spent, message):
    error = {"type": "invalid_request_error", "message": message}
    api.error = 400, {"type": "error", "error": error}
    advice = "Claude Console, create a key that is scoped to one workspace"
    assert advice in str(failure("Hello", stream=False))
    with pytest.raises(noclib.NocError, match=advice):
        CHECKS["Backend"]()
    assert (len(api.seen), spent()) == (2, pytest.approx(0))
