"""Every exercise, on its lesson's own cells: the starter, the solution and wrong answers."""

import functools
import tomllib
from pathlib import Path

import pytest

from noclib import check
from noclib.course.exercises import EXERCISES
from noclib.course.workbook.lesson_copy import CHECK_LINE
from noclib.course.workbook.solved import with_answer
from tests.lessons import LESSONS, WAITING, Kernel, code_of

pytestmark = pytest.mark.slow

WRONG = {
    name: answers
    for path in Path(__file__).with_name("wrong_answers").glob("*.toml")
    for name, answers in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def case(lesson, *values):
    """A lesson's tests go to one worker, which then runs that lesson once."""
    return pytest.param(*values, marks=pytest.mark.xdist_group(f"exercises-{lesson}"))


each_exercise = pytest.mark.parametrize(
    "name", [case(each.lesson, name) for name, each in EXERCISES.items()]
)


@pytest.fixture(autouse=True)
def _the_lessons_extra(request, require_lesson):
    given = request.node.callspec.params if hasattr(request.node, "callspec") else {}
    require_lesson(EXERCISES[given["name"]].lesson if "name" in given else given.get("lesson"))


@functools.cache
def walk(lesson):
    """Run the solved lesson. For each exercise, keep its cell and the names defined before it."""
    kernel, stops = Kernel(), {}
    starters = code_of(LESSONS[lesson], solve=False)
    for starter, done in zip(starters, code_of(LESSONS[lesson]), strict=True):
        if found := CHECK_LINE.search(starter):
            stops[found[1]] = (starter, dict(kernel.names))
        kernel.run(done)
    return stops, kernel


def verdict_on(name, answer=None):
    source, names = walk(EXERCISES[name].lesson)[0][name]
    return Kernel(names).run(with_answer(source, answer) if answer else source).verdicts[name]


@pytest.mark.parametrize("lesson", [case(lesson, lesson) for lesson in LESSONS])
def test_a_lesson_holds_its_exercises_in_order_and_their_solutions_pass(lesson):
    stops, kernel = walk(lesson)
    assert list(stops) == [name for name, each in EXERCISES.items() if each.lesson == lesson]
    assert list(kernel.verdicts) == list(stops)
    assert not kernel.failures()
    assert WAITING not in kernel.printed


@each_exercise
def test_the_starter_is_not_attempted(name):
    assert verdict_on(name).outcome == "not_attempted"


@each_exercise
def test_each_wrong_answer_fails_with_a_message_of_its_own(name):
    solution = EXERCISES[name].solution
    messages = set()
    for code, old, new in WRONG[name]:
        assert old in solution
        verdict = verdict_on(name, solution.replace(old, new))
        assert (verdict.outcome, verdict.mistake) == ("failed", code), verdict.message
        messages.add(verdict.message)
    assert len(messages) == len(WRONG[name]) >= 2


@each_exercise
@pytest.mark.parametrize("answer", [None, 7, {}, lambda *a, **k: None, lambda *a, **k: [[1], {}]])
def test_nonsense_fails_without_a_traceback(name, answer):
    assert check(name, answer).outcome == "failed"


OTHER_ANSWERS = [
    ("send_back", '{"role": "assistant", "content": reply.content}', "reply.to_param()"),
    ("send_back", "reply.content}", "[block.model_dump() for block in reply.content]}"),
    ("run_tool", "json.dumps(output)", '[{"type": "text", "text": json.dumps(output)}]'),
    ("run_tool", "output)}", 'output, indent=2), "is_error": False}'),
    ("run_turn", "in calls]", "in reversed(calls)]"),
    ("run_turn", "in calls]", 'in calls] + [{"type": "text", "text": "Go on."}]'),
    ("run_loop", '"".join', '"\\n".join'),
    ("run_loop", '!= "tool_use"', '== "end_turn"'),
    ("rank_tools", "key=scores.get, reverse=True", "key=lambda name: (-scores[name], name)"),
    ("extract", '{"type": "tool", "name": tool.name}', '{"type": "any"}'),
]


@pytest.mark.parametrize(
    ("name", "old", "new"), [case(EXERCISES[each[0]].lesson, *each) for each in OTHER_ANSWERS]
)
def test_other_right_answers_pass(name, old, new):
    assert old in EXERCISES[name].solution
    verdict = verdict_on(name, EXERCISES[name].solution.replace(old, new))
    assert verdict, verdict.message


@pytest.mark.xdist_group("exercises-03")
def test_a_refused_request_is_drawn_with_its_message_marked():
    _, old, new = next(each for each in WRONG["run_loop"] if each[0] == "missing_result")
    verdict = verdict_on("run_loop", EXERCISES["run_loop"].solution.replace(old, new))
    assert "400" in verdict.message
    marked = [line for line in verdict.text.splitlines() if "<--" in line]
    assert [line.split(" ")[0] for line in marked] == ["messages[1]"]
