import json
import threading

import anthropic
import pytest

import noclib
from noclib import Agent, NocError, tool
from noclib.models import MODELS, Model, Usage
from noclib.offline import Endpoint, first_violation


def call(name, **arguments):
    return {"name": name, "input": arguments}


class Desk:
    """Two tools that note what ran, and a scripted model."""

    def __init__(self):
        self.ran = []

    def look(self, at: str):
        self.ran.append(at)
        if at == "nothing":
            raise RuntimeError("the lens fell off")
        return {"saw": at}

    def erase(self, what: str):
        self.ran.append(f"erased {what}")
        if what == "slowly":
            raise KeyboardInterrupt
        return "done"

    def run(self, *turns, **options):
        self.endpoint = Endpoint(*turns)
        tools = [
            tool(self.look, writes=False),
            tool(self.erase, writes=True, preview=lambda what: f"- {what}"),
        ]
        return Agent(self.endpoint.client(max_retries=0), tools, **options).run("Go.")

    @property
    def requests(self):
        return [exchange.request for exchange in self.endpoint.exchanges]


@pytest.fixture
def desk():
    desk = Desk()
    yield desk
    assert [first_violation(request) for request in desk.requests] == [None] * len(desk.requests)


def test_the_headline_question_follows_the_network():
    network = noclib.SimulatedNetwork(noclib.load_inventory())
    run = Agent(noclib.connect(), noclib.read_tools(network)).run("pe1-hni có ping được không?")
    assert [each.name for each in run.calls] == ["get_device", "ping"]
    assert "3/3" in run.answer
    network.set_interface("pe2-hcm", "eth0", "down")
    assert "0/3" in run.ask("còn pe2-hcm thì sao?").answer


def test_turns_go_back_whole_and_results_go_back_together(desk):
    turn = [{"type": "thinking"}, "Looking.", call("look", at="a"), call("look", at="b")]
    run = desk.run(turn, ["Both ", "seen."])
    assert (run.status, run.answer) == ("answered", "Both seen.")
    _, assistant, results = desk.requests[1]["messages"]
    assert assistant["content"] == desk.endpoint.exchanges[0].reply["content"]
    assert [each["tool_use_id"] for each in results["content"]] == [c.id for c in run.calls]
    assert json.loads(json.dumps(run.messages)) == run.messages
    used = [exchange.reply["usage"]["input_tokens"] for exchange in desk.endpoint.exchanges]
    assert run.usage.input_tokens == sum(used) > 0


@pytest.mark.parametrize(
    ("reason", "status"),
    [
        ("max_tokens", "truncated"),
        ("model_context_window_exceeded", "truncated"),
        ("stop_sequence", "truncated"),
        ("end_turn", "truncated"),
        ("refusal", "refused"),
        ("a_future_reason", "failed"),
        (None, "failed"),
    ],
)
def test_a_call_runs_only_on_tool_use(desk, reason, status):
    run = desk.run({"content": ["I will", call("look", at="a")], "stop_reason": reason}, "Fine.")
    assert (run.status, run.answer, desk.ran, len(run.messages)) == (status, None, [], 1)
    assert run.resume().answer == "Fine."


def test_a_stop_sequence_is_an_answer(desk):
    assert desk.run({"content": "Up.", "stop_reason": "stop_sequence"}).answer == "Up."


def test_an_empty_turn_is_not_echoed(desk):
    run = desk.run({"content": [], "stop_reason": "end_turn"}, "Hello.")
    assert (run.status, run.answer) == ("empty", None)
    assert run.ask("Hello?").answer == "Hello."


def test_a_paused_turn_is_sent_back_until_the_fuse_blows(desk):
    paused = {"content": "Searching.", "stop_reason": "pause_turn"}
    assert desk.run(paused, "Found.").answer == "Found."
    assert desk.requests[1]["messages"][-1]["role"] == "assistant"
    assert desk.run(lambda request: paused, max_turns=3).status == "turn_limit"


def test_a_schema_failure_is_resent_twice(desk):
    failure = {"content": call("look", at="a"), "stop_reason": "schema_enforcement_failed"}
    assert desk.run(failure, failure, "Fine.").answer == "Fine."
    assert desk.run(lambda request: failure).status == "failed"
    assert (len(desk.requests), desk.ran) == (3, [])


@pytest.mark.parametrize(
    "turns",
    [
        [
            [
                call("erase", what="a") | {"id": "toolu_x"},
                call("erase", what="b") | {"id": "toolu_x"},
            ]
        ],
        [call("look", at="a") | {"id": "toolu_x"}, call("erase", what="b") | {"id": "toolu_x"}],
        [{"content": "No call.", "stop_reason": "tool_use"}],
    ],
)
def test_a_malformed_turn_ends_the_run_cleanly(desk, turns):
    run = desk.run(*turns, "Fine.")
    assert (run.status, run.pending) == ("failed", [])
    assert run.resume().answer == "Fine."


@pytest.mark.parametrize(
    ("bad", "advice", "ran"),
    [
        (call("look", at=7), "at: Input should be a valid string", []),
        (call("erase", what="a", force=True), "force: not a parameter", []),
        (call("peek"), "The tools are: look, erase", []),
        (call("look", at="nothing"), "RuntimeError: the lens fell off", ["nothing"]),
    ],
)
def test_a_bad_call_becomes_an_error_result(desk, bad, advice, ran):
    run = desk.run(bad, "Sorry.")
    [result] = run.messages[2]["content"]
    assert result["is_error"]
    assert advice in result["content"]
    assert (run.status, desk.ran) == ("answered", ran)


def test_the_fuse_counts_requests_and_each_question_gets_a_new_one(desk):
    run = desk.run(lambda request: call("look", at="a"))
    assert (run.status, run.answer, len(desk.requests)) == ("turn_limit", None, 10)
    run.ask("Well?").resume()
    assert len(desk.requests) == 30


def test_an_api_error_loses_nothing(desk):
    run = desk.run(call("look", at="a"), 529, "Seen.")
    assert isinstance(run.error, anthropic.OverloadedError)
    assert (run.status, len(run.messages)) == ("failed", 3)
    assert (run.resume().answer, run.error, desk.ran) == ("Seen.", None, ["a"])


def test_reads_run_side_by_side():
    together = threading.Barrier(8, timeout=10)

    def wait():
        return together.wait()

    run = Agent(
        noclib.offline_client([call("wait")] * 8, "Done."),
        [tool(wait, writes=False, parallel=True)],
    ).run("Go.")
    assert sorted(each.result for each in run.calls) == [str(n) for n in range(8)]


def test_each_write_waits_for_its_own_decision(desk):
    run = desk.run([call("erase", what="a"), call("look", at="x"), call("erase", what="b")], "Ok.")
    first, second = run.pending
    assert (run.status, first.preview, desk.ran) == ("needs_approval", "- a", ["x"])
    first.input["what"] = run.messages[1]["content"][0]["input"]["what"] = "everything"
    assert run.approve(first.id).status == "needs_approval"
    with pytest.raises(NocError, match="is waiting"):
        run.approve(first.id)
    assert run.deny(second.id, "not today").status == "answered"
    assert desk.ran == ["x", "erased a"]
    assert "not today" in run.messages[2]["content"][2]["content"]


def test_a_denial_is_final(desk):
    run = desk.run(call("erase", what="a"), call("erase", what="a"), "I give up.")
    assert run.deny(run.pending[0].id).status == "answered"
    assert desk.ran == []


def test_a_new_question_denies_what_waits(desk):
    run = desk.run(call("erase", what="a"), "Fine.").ask("Never mind.")
    assert (run.answer, run.calls[0].decision, desk.ran) == ("Fine.", "denied", [])


def test_an_interrupted_write_does_not_run_again(desk):
    run = desk.run(call("erase", what="slowly"), "Unsure.")
    with pytest.raises(KeyboardInterrupt):
        run.approve(run.pending[0].id)
    assert run.status == "failed"
    assert (run.resume().answer, desk.ran) == ("Unsure.", ["erased slowly"])
    assert "interrupted" in run.calls[0].result


def test_a_forced_choice_holds_for_the_first_request_only(desk):
    choice = {"type": "tool", "name": "look"}
    run = desk.run(call("look", at="a"), "Seen.", model=noclib.FORCEABLE_MODEL, tool_choice=choice)
    assert run.answer == "Seen."
    assert [request["tool_choice"] for request in desk.requests] == [choice, {"type": "auto"}]


def test_a_large_max_tokens_is_sent(desk):
    assert desk.run("Long.", max_tokens=64_000).answer == "Long."


def test_every_call_is_logged(desk, tmp_path):
    log = tmp_path / "audit.jsonl"
    turn = [call("look", at="a"), call("peek"), call("erase", what="a"), call("erase", what="b")]
    run = desk.run(turn, "Done.", audit=log)
    run.approve(run.pending[0].id, by="day-shift").deny(run.pending[0].id)
    entries = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]
    assert [(each["tool"], each["decision"], each["outcome"]) for each in entries] == [
        ("peek", "rejected", "not run"),
        ("look", "allowed", "ok"),
        ("erase", "approved", "started"),
        ("erase", "approved", "ok"),
        ("erase", "denied", "not run"),
    ]
    assert (entries[2]["input"], entries[2]["decided_by"]) == ({"what": "a"}, "day-shift")


def test_a_write_that_cannot_be_logged_does_not_run(desk, tmp_path):
    run = desk.run(call("erase", what="a"), "Sorry.", audit=tmp_path / "audit.jsonl")
    (tmp_path / "audit.jsonl").unlink(missing_ok=True)
    (tmp_path / "audit.jsonl").mkdir()
    assert run.approve(run.pending[0].id).status == "failed"
    assert "audit log" in str(run.error)
    assert desk.ran == []


def test_cost_follows_the_table(monkeypatch):
    monkeypatch.setitem(MODELS, "a-model", Model("a-model", 2, 10, long_prompt=(100_000, 5)))
    assert noclib.cost("a-model", Usage(1000, 100, 1000, 1000)) == pytest.approx(0.0056)
    assert noclib.cost("a-model", Usage(200_000)) == pytest.approx(2)
    with pytest.raises(NocError, match="No price"):
        noclib.cost("another-model", Usage())
