import pytest

pytestmark = pytest.mark.browser

TWO_WRITES = """import noclib
from noclib.display.approval import approval_panel
done = []
@noclib.tool(writes=True, preview=lambda name: f"Wipes {name}")
def wipe(name: str):
    "Wipe a disk."
    done.append(name[0])
    return name
names = ["a <img src=x onerror='window.hit=1'>", "b <script>window.hit=1</script>"]
calls = [{"name": "wipe", "input": {"name": name}} for name in names]
run = noclib.Agent(noclib.offline_client(*calls, "<b>Finished</b>"), [wipe]).run("Go")"""
REPORT = "print('ran:', done)"


def test_a_double_click_approves_one_call_and_the_keyboard_denies_the_next(jupyter, expect):
    jupyter.scratch(TWO_WRITES, "approval_panel(run)  # only", REPORT)
    panel, page = jupyter.output("# only"), jupyter.page
    approve = panel.get_by_role("button", name="Approve")
    approve.dblclick(delay=120)
    expect(approve).to_have_count(2)
    page.mouse.down()  # however late, another click in the same place finds no new button
    page.mouse.up()
    expect(jupyter.run(REPORT)).to_contain_text("ran: ['a']")

    page.wait_for_timeout(700)  # a new card ignores clicks at first
    panel.get_by_label("Reason").last.click()
    page.keyboard.type("wrong disk")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("denied this call: wrong disk.")
    expect(panel).to_contain_text("<b>Finished</b>")
    expect(panel.locator("img, script")).to_have_count(0)
    assert page.evaluate("window.hit") is None


def test_run_all_and_a_stale_panel_approve_nothing(jupyter, expect):
    jupyter.scratch(TWO_WRITES, "approval_panel(run)  # old", "approval_panel(run)  # new", REPORT)
    jupyter.run_all()
    expect(jupyter.output(REPORT)).to_contain_text("ran: []")
    old, new = jupyter.output("# old"), jupyter.output("# new")
    new.get_by_role("button", name="Deny").click()
    expect(new).to_contain_text("Wipes b")
    old.get_by_role("button", name="Approve").click()
    expect(old).to_contain_text("already decided")
    expect(jupyter.run(REPORT)).to_contain_text("ran: []")
