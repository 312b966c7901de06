import pytest

import noclib
from noclib.display import approval
from noclib.display import ask_box as module
from noclib.display.ask_box import ask_box
from noclib.offline import Endpoint

DELETE = {"name": "delete_order", "input": {"order_id": "ORD-1004"}}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    now = [0.0]
    for each in (approval, module):
        monkeypatch.setattr(each, "monotonic", lambda: now[0])
    return now


def make(*turns, tools=()):
    endpoint = Endpoint(*turns)
    return ask_box(noclib.Agent(endpoint.client(), tools), ["Hello?"]), endpoint.exchanges


def ask(box, question):
    box.field.value = question
    box.ask.click()


def enter(box):
    box.field._handle_custom_msg({"event": "submit"}, [])


def test_only_asking_sends_and_a_double_click_sends_once():
    box, sent = make("One.", "Two.")
    box.suggestions[0].click()
    assert (box.field.value, sent) == ("Hello?", [])
    assert "Try: Hello?" in repr(box)
    box.ask.click()
    box.ask.click()
    assert (len(sent), box.problem.value) == (1, "")


def test_enter_sends_whether_it_comes_before_or_after_the_text(clock):
    box, sent = make("One.", "Two.")
    enter(box)
    box.field.value = "First"
    box.field.value = "Second"
    assert len(sent) == 1
    enter(box)
    enter(box)
    clock[0] += 1
    box.field.value = "Typed, and left in the field"
    assert [each.request["messages"][-1]["content"] for each in sent] == ["First", "Second"]


def test_a_follow_up_keeps_the_history_and_a_new_conversation_drops_it():
    box, sent = make("One.", "Two.", "Three.")
    ask(box, "a")
    ask(box, "b")
    box.new.click()
    ask(box, "c")
    assert [len(each.request["messages"]) for each in sent] == [1, 3, 1]
    assert "One." not in box.history.value


def test_calls_are_drawn_before_the_answer_comes():
    seen = []
    box, _ = make({"name": "look", "input": {}}, "Finished.")
    box.history.observe(lambda change: seen.append(change.new), "value")
    ask(box, "Go")
    assert any("tool_use #1" in each and "Finished." not in each for each in seen)


def test_a_failed_run_resumes_once_for_a_double_click(clock):
    box, sent = make(400, 400, "At last.")
    ask(box, "Go")
    assert "Stopped" in box.status.value
    clock[0] += 1
    box.resume.click()
    box.resume.click()
    assert len(sent) == 2
    clock[0] += 1
    box.resume.click()
    assert box.run.answer == "At last."


def test_a_write_waits_for_its_card(clock):
    shop = noclib.Shop()
    box, _ = make(DELETE, "Gone.", tools=shop.write_tools())
    ask(box, "Delete it")
    (card,) = box.decisions.cards.values()
    card.approve.click()
    assert "ORD-1004" in shop.orders
    clock[0] += 1
    card.approve.click()
    assert "ORD-1004" not in shop.orders
    assert "Answered" in box.status.value


def test_bad_input_is_explained():
    box, _ = make("One.")
    ask(box, "  ")
    assert "Type a question first" in box.problem.value
    with pytest.raises(noclib.NocError, match="takes an agent"):
        ask_box(None)
    with pytest.raises(noclib.NocError, match="list of questions"):
        ask_box(box.agent, "Hello?")
