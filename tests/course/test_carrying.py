"""A lesson starts from the learner's own code where that passed, and from the reference if not."""

import sys
from types import SimpleNamespace

import pytest

import noclib
from noclib.course.assistant import carrying, reference, source_for_script
from noclib.course.assistant.chain import CHAIN
from tests.lessons import LESSONS, Kernel, code_of

MINE = """
import json as j

KIND = "tool_result"
spent = 1 / 0


def as_text(output):
    return j.dumps(output)


def run_tool(call, tools):  # mine
    text = as_text(tools[call.name](**call.input))
    return {"type": KIND, "tool_use_id": call.id, "content": text}


print(run_tool(some_call, tools))
"""
CARRY = 'import noclib; panel = noclib.carry_over("04")'


@pytest.fixture
def kept(monkeypatch):
    sources = {}
    monkeypatch.setattr(carrying, "passed_source", sources.get)
    monkeypatch.setattr(carrying, "forget_source", sources.pop)
    return sources


def whose(kernel):
    return {part.name: part.whose for part in kernel.names["panel"].parts}


def test_own_code_is_defined_and_shown_but_nothing_else_in_its_cell_runs(kept):
    kept["run_tool"] = MINE
    kernel = Kernel().run(CARRY)
    assert (whose(kernel)["run_tool"], whose(kernel)["run_loop"]) == ("own", "reference")
    assert ("# mine" in repr(kernel.names["panel"]), kernel.printed) == (True, "")
    assert noclib.check("run_loop", kernel.names["run_loop"])


def test_the_button_goes_back_to_the_reference(kept):
    kept["run_tool"] = MINE
    kernel = Kernel().run(CARRY)
    [button] = [
        each.children[0] for each in kernel.names["panel"].children if hasattr(each, "children")
    ]
    button.click()
    assert (whose(kernel)["run_tool"], kept) == ("reference", {})
    assert "KIND" not in kernel.names["run_tool"].__code__.co_names


@pytest.mark.parametrize("source", [MINE.replace('KIND = "tool_result"', ""), "%time x", "x = 1"])
def test_code_that_does_not_stand_alone_gives_way_and_says_so(kept, source):
    kept["run_tool"] = source
    kernel = Kernel().run(CARRY)
    assert whose(kernel)["run_tool"] == "replaced"
    assert noclib.check("run_tool", kernel.names["run_tool"])


def test_start_from_fills_the_cell_and_is_no_attempt(kept, monkeypatch):
    cell = (
        'run_loop = noclib.start_from("run_turn", "run_loop")\n\nnoclib.check("run_loop", run_loop)'
    )
    filled = []
    shell = SimpleNamespace(
        history_manager=SimpleNamespace(input_hist_raw=[cell]),
        payload_manager=SimpleNamespace(write_payload=lambda sent: filled.append(sent["text"])),
    )
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
        kernel = Kernel().run(CARRY, cell, cell)
    assert kernel.verdicts["run_loop"].outcome == "not_attempted"
    assert filled[0] == filled[1]
    assert kernel.run(filled[0]).verdicts["run_loop"]


def test_the_script_has_each_name_once_and_no_noclib(kept):
    kept["run_turn"] = "import noclib\n" + carrying.EXERCISES["run_turn"].solution
    source = source_for_script()
    assert ("noclib" in source, source.count("def run_loop(")) == (False, 1)
    names = {}
    exec(source, names)
    assert {piece.name for piece in CHAIN} <= names.keys() & reference().keys()


@pytest.mark.parametrize(
    "piece", [each for each in CHAIN if each.given], ids=lambda each: each.name
)
def test_a_lesson_shows_what_it_gives(piece):
    assert any(piece.given in cell for cell in code_of(LESSONS[piece.lesson], solve=False))


def test_running_it_again_leaves_the_approval_step_in_the_loop(kept, monkeypatch):
    monkeypatch.setattr("noclib.course.checking.checker._passed", set())
    carry = 'import noclib; noclib.carry_over("05")'
    kernel = Kernel().run(carry)
    for piece in (each for each in CHAIN if each.lesson == "05"):
        kernel.run(piece.given or noclib.solution(piece.exercise).text)
    check = 'noclib.check("guarded_loop", run_loop)'
    assert kernel.run(check, carry, check).verdicts["guarded_loop"]

    # A loop that no longer passes is brought back, so that the learner can start again.
    kernel.run("run_loop = None", check, carry)
    assert noclib.check("careful_loop", kernel.names["run_loop"])


def test_running_it_again_leaves_the_tool_that_catches_errors(kept, monkeypatch):
    monkeypatch.setattr("noclib.course.checking.checker._passed", set())
    solved = noclib.solution("safe_tool").text, 'noclib.check("safe_tool", safe_tool)'
    names = Kernel().run(CARRY, *solved, "run_tool = safe_tool", CARRY).names
    assert names["run_tool"] is names["safe_tool"]
