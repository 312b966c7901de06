import anthropic
import httpx2
import pytest

import noclib
from tests.weak_model import reply_to

TOOL = {
    "name": "site_of",
    "input_schema": {
        "type": "object",
        "properties": {"device": {"type": "string"}},
        "required": ["device"],
    },
}
ASK = {"model": "weak", "max_tokens": 99, "messages": [{"role": "user", "content": "Where?"}]}


def watched(answer):
    def handle(request):
        return answer(httpx2.Response(200, content=request.content).json())

    http = httpx2.Client(transport=httpx2.MockTransport(handle))
    client = anthropic.Anthropic(api_key="dummy", base_url="http://127.0.0.1", http_client=http)
    return noclib.watch(client)


def with_habit(habit):
    return watched(lambda request: httpx2.Response(200, json=reply_to(request, habit)))


@noclib.tool(writes=False)
def site_of(device: str) -> str:
    """Find a router's site."""
    return "Hanoi"


@pytest.mark.parametrize(
    ("habit", "words"),
    [
        ("no_call", "called no tool"),
        ("call_as_text", "as plain text"),
        ("unknown_tool", "'look_it_up'"),
        ("missing_argument", "'device' is a required property"),
        ("extra_argument", "verbose"),
        ("repeats", "repeated its call"),
    ],
)
def test_a_slip_gets_one_note(habit, words, capsys):
    noclib.Agent(with_habit(habit), [site_of]).run("Where is p2-dng?")
    [note] = capsys.readouterr().out.splitlines()
    assert words in note


def test_good_calls_and_answers_that_need_no_call_get_none(capsys):
    run = noclib.Agent(with_habit("two_calls"), [site_of]).run("Where?").ask("And now?")
    assert len(run.calls) == 4
    client = with_habit("no_call")
    client.messages.create(**ASK)
    client.messages.create(**ASK, tools=[TOOL], tool_choice={"type": "none"})
    noclib.Agent(noclib.watch(noclib.offline_client()), [site_of]).run("What is the weather?")
    assert capsys.readouterr().out == ""


def test_a_malformed_reply_is_left_to_the_caller():
    client = watched(lambda request: httpx2.Response(200, html="<p>Log in</p>"))
    assert "not with a message" in str(noclib.Agent(client, [site_of]).run("Where?").error)


def test_only_a_client_can_be_watched():
    with pytest.raises(noclib.NocError, match="takes a client"):
        noclib.watch("claude")
