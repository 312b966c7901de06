import sys

import anthropic
import pytest

import noclib


def health(result):
    if result["received"] == 0:
        return "down"
    return "up" if result["received"] == result["sent"] else "degraded"


def spins(result):
    while True:
        pass


def spins_and_swallows(result):
    while True:
        try:
            sum(range(3))
        except BaseException:
            continue


def retries_a_real_server(result):
    client = anthropic.Anthropic(api_key="dummy", base_url="http://127.0.0.1:9")
    while True:
        try:
            client.messages.create(model="m", max_tokens=1, messages=[])
        except BaseException:
            continue


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        (spins, "endless"),
        (spins_and_swallows, "endless"),
        (retries_a_real_server, "own_client"),
        (lambda result: sys.exit(), "raised_SystemExit"),
        ("up", "not_a_function"),
    ],
)
def test_the_check_always_ends_with_a_verdict(answer, mistake):
    tracer = sys.gettrace()
    assert noclib.check("link_health", answer).mistake == mistake
    assert sys.gettrace() is tracer


def test_an_exception_is_one_line_with_the_learners_own_code():
    def answer(result):
        return result["recieved"]

    message = noclib.check("link_health", answer).message
    assert "KeyError: 'recieved'" in message
    assert 'return result["recieved"]' in message
    assert "\n" not in message


def test_ready_follows_the_latest_verdict(capsys):
    assert noclib.check("link_health", health)
    assert noclib.ready("link_health")
    assert not noclib.check("link_health", lambda result: "up")
    assert not noclib.ready("link_health")
    assert "link_health" in capsys.readouterr().out


def test_each_hint_adds_to_the_last_and_the_last_names_the_solution():
    shown = [noclib.hint("run_loop").text for _ in range(4)]
    assert [text.count("Hint ") for text in shown] == [1, 2, 3, 3]
    assert "noclib.solution" in shown[-1]


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(noclib.NocError, match="Did you mean: run_loop"):
        noclib.solution("runloop")


def test_a_learners_text_stays_text():
    html = noclib.check("link_health", lambda result: print("<img src=x>") or "<script>").html
    assert "<script>" not in html
    assert "<img" not in html
    assert "&lt;img src=x&gt;" in html
