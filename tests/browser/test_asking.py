import pytest

pytestmark = pytest.mark.browser


def test_typing_following_up_and_starting_again(jupyter, expect):
    jupyter.scratch(
        """import noclib
from noclib.display.ask_box import ask_box
network = noclib.SimulatedNetwork(noclib.load_inventory())
agent = noclib.Agent(noclib.offline_client(), noclib.read_tools(network))
ask_box(agent, ["What OS does p2-dng run?"])"""
    )
    box, keyboard = jupyter.output("ask_box"), jupyter.page.keyboard
    field = box.get_by_label("Question")
    field.click()
    keyboard.type("Is pe1-hni reachable?\n")
    expect(box).to_contain_text("pe1-hni (198.51.100.11). It is reachable")
    expect(field).to_have_value("")
    keyboard.type("And what about pe2-hcm?\n")
    expect(box).to_contain_text("pe2-hcm (198.51.100.14). It is reachable")

    # After a click, letters must not become shortcuts: `m` would make the cell Markdown.
    keyboard.type("Is p1-hni reachable?")
    box.get_by_role("button", name="Ask", exact=True).click()
    expect(box).to_contain_text("Is p1-hni reachable?")
    expect(field).to_be_focused()
    expect(field).to_have_value("")
    keyboard.type("more")
    expect(field).to_have_value("more")

    field.fill("<img src=x> left in the field")
    box.get_by_role("button", name="New conversation").click()
    expect(box).to_contain_text("Nothing is sent until you do")
    expect(field).to_be_focused()
    box.get_by_role("button", name="Ask", exact=True).dblclick()
    expect(box).to_contain_text("Answered")
    expect(box).to_contain_text("<img src=x> left in the field")
    expect(box.locator("img")).to_have_count(0)

    box.get_by_role("button", name="What OS").click()
    expect(field).to_have_value("What OS does p2-dng run?")
    field.press("Enter")
    expect(box).to_contain_text("The os of p2-dng is junos")
    # The double click asked once: that question is in the history, and only once.
    expect(box.get_by_text("<img src=x> left in the field", exact=True)).to_have_count(1)


def test_a_question_that_is_typed_and_clicked_during_an_answer_is_asked(jupyter, expect):
    jupyter.scratch(
        """import time, noclib
def slowly(request):
    time.sleep(2)
    return f"Reply to {len(request['messages'])}."
noclib.ask_box(noclib.Agent(noclib.offline_client(slowly)))"""
    )
    box, keyboard = jupyter.output("ask_box"), jupyter.page.keyboard
    box.get_by_label("Question").click()
    keyboard.type("First\n")
    expect(box).to_contain_text("Waiting for the model")
    keyboard.type("Second")
    box.get_by_role("button", name="Ask", exact=True).click()
    expect(box).to_contain_text("Reply to 3.", timeout=15_000)
    expect(box.get_by_text("Second", exact=True)).to_have_count(1)
