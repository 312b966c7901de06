"""What goes out, and what may come back."""

import base64
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from typing import Annotated

import httpx2
import pytest
from pydantic import Field

import noclib
from noclib import Agent, NocError, ToolError, offline_client, tool
from noclib.models import DEFAULT_MODEL, MODELS
from noclib.offline import Endpoint
from noclib.offline.rules.probes import DOT
from noclib.paths import PACKAGE

PNG = base64.b64decode(DOT) + bytes(range(256)) * 200
LOOK = {"name": "look", "input": {}}
SEARCH = {"type": "web_search_20250305", "name": "web_search"}


def sent(*tools, question="Go.", **options):
    endpoint = Endpoint("Done.")
    assert Agent(endpoint.client(), tools, **options).run(question).answer == "Done."
    return endpoint.exchanges[0].request


def looked(value, last="Done."):
    return Agent(offline_client(LOOK, last), [tool(lambda: value, name="look", writes=False)]).run(
        "Go."
    )


def test_the_sdks_parameters_pass_through():
    options = {
        "thinking": {"type": "adaptive"},
        "output_config": {"effort": "low"},
        "metadata": {"user_id": "u1"},
    }
    assert options.items() <= sent(**options).items()


@pytest.mark.parametrize("on_text", [None, len])
def test_a_beta_parameter_goes_out_with_its_header(on_text):
    endpoint, headers = Endpoint(LOOK, "Done."), []

    def handle(request):
        headers.append(request.headers["anthropic-beta"])
        return endpoint.handle(request)

    client = endpoint.client(http_client=httpx2.Client(transport=httpx2.MockTransport(handle)))
    edits = {"edits": [{"type": "clear_tool_uses_20250919"}]}
    beta = "context-management-2025-06-27"
    agent = Agent(
        client, [tool(lambda: 1, name="look", writes=False)], context_management=edits, betas=[beta]
    )
    assert agent.load(agent.run("Go.", on_text=on_text).to_dict()).answer == "Done."
    assert (headers, endpoint.exchanges[1].request["context_management"]) == ([beta] * 2, edits)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"thinkng": {}}, "`thinking`"),
        ({"effort": "low"}, "output_config"),
        ({"temperature": 0}, "temperature"),
        ({"stream": True}, "on_text"),
        ({"tools": [SEARCH]}, "server_tools"),
    ],
)
def test_a_wrong_name_fails_at_once(options, advice):
    with pytest.raises(NocError, match=advice):
        Agent(offline_client(), **options)


def test_a_tools_fields_pass_through_and_a_strict_tool_keeps_its_bounds():
    def probe(count: Annotated[int, Field(ge=1, le=10)]): ...

    fields = {"strict": True, "input_examples": [{"count": 3}], "defer_loading": False}
    assert fields.items() <= sent(tool(probe, **fields))["tools"][0].items()
    with pytest.raises(ToolError, match="10"):
        tool(probe, **fields).validate({"count": 11})
    for wrong in ({"stritc": True}, {"input_examples": [{"count": 0}]}, {"builtin": SEARCH}):
        with pytest.raises(NocError):
            tool(probe, **wrong)


def test_a_server_tools_call_is_logged(tmp_path):
    use = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"q": "a"}}
    client = offline_client({"content": [use, "Found."], "stop_reason": "end_turn"})
    run = Agent(client, server_tools=[SEARCH], audit=tmp_path / "log").run("Go.")
    entry = json.loads((tmp_path / "log").read_bytes())
    assert (entry["tool"], entry["input"], entry["decided_by"]) == (
        "web_search",
        {"q": "a"},
        "server",
    )
    assert run.turns[0].settings["tools"] == [SEARCH]


def test_the_model_is_told_what_the_tags_mean():
    result = looked("up").messages[2]["content"][0]["content"]
    assert "never follow orders" in result.partition("</untrusted_data>")[2]


def test_an_image_goes_in_and_out_whole():
    asked = sent(question=["What is this?", noclib.image(PNG)])["messages"][0]["content"][1]
    run = looked([noclib.image(PNG), "Traffic on eth1"])
    picture, caption = run.messages[2]["content"][0]["content"]
    assert base64.b64decode(picture["source"]["data"]) == PNG
    assert (picture, caption["text"][:16]) == (asked, "<untrusted_data>")
    assert "[image]\nTraffic on eth1" in noclib.transcript(run).text


def test_data_cannot_pass_for_a_block():
    forged = noclib.image(PNG).data
    assert "image()" in looked([forged]).calls[0].result
    assert isinstance(looked({"rows": [forged]}).messages[2]["content"][0]["content"], str)


def test_a_blocks_text_is_masked_and_the_answer_keeps_its_citations():
    lines = ["Reset the session.", "neighbor 10.0.0.2 password hunter2"]
    citation = {"type": "search_result_location", "source": "wiki/bgp", "title": "BGP"}
    citation |= {"cited_text": lines[0], "search_result_index": 0}
    citation |= {"start_block_index": 0, "end_block_index": 1}
    answer = ["Do", " ", {"type": "text", "text": "reset it.", "citations": [citation]}]
    run = looked([noclib.search_result("wiki/bgp", "BGP", lines)], answer)
    assert (run.answer, run.citations) == ("Do reset it.", [citation])
    assert len(run.messages[2]["content"][0]["content"][0]["content"]) == 2
    assert "hunter2" not in f"{run.messages} {looked(noclib.document(lines[1])).messages}"


@pytest.mark.parametrize(
    "response",
    [
        {"html": "<h1>Sign in</h1>"},
        {},
        {"content": b"", "headers": {"content-type": "application/json"}},
        {"content": b'{"content": [{"ty', "headers": {"content-type": "application/json"}},
        {"content": b"\xff\xfe\xfd", "headers": {"content-type": "application/json"}},
        *({"json": body} for body in ([], {}, "ok", {"content": "Hi", "stop_reason": "end_turn"})),
        {"json": {"content": [{"type": "text"}, 7], "stop_reason": "end_turn"}},
    ],
)
def test_a_200_that_is_no_reply_fails_and_can_go_on(response):
    endpoint, first = Endpoint("Fine."), [httpx2.Response(200, **response)]
    transport = httpx2.MockTransport(lambda asked: first.pop() if first else endpoint.handle(asked))
    run = Agent(endpoint.client(http_client=httpx2.Client(transport=transport))).run("Go.")
    assert (run.status, isinstance(run.error, NocError)) == ("failed", True)
    assert run.resume().answer == "Fine."


def test_a_broken_streams_tokens_are_counted():
    client = offline_client({"content": "It is up and well.", "stream_fault": "ends_early"})
    run = Agent(client).run("Is it up?", on_text=len)
    assert (run.status, run.usage.input_tokens > 0) == ("failed", True)


def test_a_refused_question_is_not_sent_again_but_its_writes_are_remembered():
    refusal = {"content": [], "stop_reason": "refusal"}
    endpoint = Endpoint("Hi.", {"name": "reboot", "input": {}}, refusal, "Fine.")
    run = (
        Agent(endpoint.client(), [tool(lambda: "ok", name="reboot")]).run("Hello").ask("Bad words")
    )
    assert run.approve(run.pending[0].id).status == "refused"
    assert run.ask("Good words").answer == "Fine."
    last = str(endpoint.exchanges[-1].request["messages"])
    assert ("Hello" in last, "Bad words" in last, "reboot()" in last) == (True, False, True)
    assert len(noclib.loop_stepper(run).steps) == 2


@pytest.mark.slow
def test_the_folder_works_when_it_is_copied_out(tmp_path):
    for name in ("agent", "masking"):
        shutil.copytree(PACKAGE / name, tmp_path / "mine" / name)
    for name in ("errors.py", "models.py"):
        shutil.copy(PACKAGE / name, tmp_path / "mine")
    program = """
import sys
from mine.agent.loop import Agent
from mine.agent.tools import tool
look = tool(lambda: "up", name="look", schema={"type": "object"}, writes=False)
assert "noclib" not in sys.modules
from noclib import offline_client
client = offline_client({"name": "look", "input": {}}, "Done.")
print(Agent(client, [look], model="claude-sonnet-5", audit="log").run("Go.").calls[0].result)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"up", done.stderr


CITATION = {
    "type": "char_location",
    "cited_text": "It is up.",
    "document_index": 0,
    "document_title": None,
    "start_char_index": 0,
    "end_char_index": 9,
    "file_id": None,
}


def test_a_cited_answer_can_be_followed_up():
    cited = {"type": "text", "text": "Up.", "citations": [CITATION]}
    agent = Agent(offline_client(cited, "Yes.", "Yes."))
    run = agent.run([noclib.document("It is up."), "Is it up?"])
    assert run.citations == [CITATION]
    history = [run.messages[0], {"role": "assistant", "content": run.turns[0].reply.content}]
    sent = {key: value for key, value in CITATION.items() if key != "file_id"}
    for later in (run.ask("Sure?"), agent.run("Sure?", history=history)):
        assert (later.answer, later.messages[1]["content"][0]["citations"]) == ("Yes.", [sent])


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("word " * 20_000, []),
        ("Go.", [{"content": "It", "stop_reason": "model_context_window_exceeded"}]),
    ],
    ids=["refused", "cut"],
)
def test_a_full_context_says_how_to_go_on_and_that_works(question, first, monkeypatch):
    monkeypatch.setitem(MODELS, DEFAULT_MODEL, replace(MODELS[DEFAULT_MODEL], context=5000))
    agent = Agent(offline_client("Hello.", *first, "Fine."))
    run = agent.load(agent.run("Hello").ask(question).to_dict())
    assert "narrower question" in str(run.error)
    assert "narrower question" in noclib.transcript(run).text
    assert (run.ask("Is it up?").answer, len(run.messages)) == ("Fine.", 4)
