"""Every lesson, solved, on the live backend, against a model whose replies vary.

The server is `noc serve --seed`. To see what a lesson would cost, run this with `-k cost -rP`.
Then every lesson on the local backend, against a mock of Ollama with a weak model: `-k weak`.
"""

import json
import re

import httpx2
import pytest

import noclib
from noclib.client.budget import BUDGET
from noclib.course.workbook.lesson_copy import CHECK_LINE
from noclib.models import DEFAULT_MODEL, MODELS, Usage, cost
from tests import weak_model
from tests.lessons import CLICKS, CORE, LESSONS, STOPPED, WAITING, Kernel, code_of
from tests.test_teaching import section

pytestmark = pytest.mark.slow

NEWEST = next(iter(MODELS))


@pytest.fixture
def survive(noc_serve, claude_at, require_lesson, monkeypatch, tmp_path):
    """Runs a lesson, and gives the replies that came over the socket, streams aside."""
    monkeypatch.chdir(tmp_path)
    send = httpx2.HTTPTransport.handle_request

    def run(lesson, seed):
        require_lesson(lesson)
        url, replies = noc_serve("--seed", seed), []

        def watch(transport, request):
            assert str(request.url).startswith(f"{url}/")
            response = send(transport, request)
            if response.status_code == 200 and "json" in response.headers["content-type"]:
                replies.append(json.loads(response.read()))
            return response

        claude_at(url)
        monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", watch)
        printed = Kernel().run(*code_of(LESSONS[lesson]), CLICKS.get(lesson, "")).printed
        assert "Backend: claude" in printed
        assert WAITING not in printed
        assert STOPPED not in printed
        replies = [reply for reply in replies if "usage" in reply]
        assert replies or "needs a real model" in printed, "no request reached the server"
        return replies

    return run


def usage_of(reply):
    return Usage(**{name: reply["usage"][name] for name in vars(Usage())})


ROWS = {
    "the core, 00 to 05": CORE,
    "06 to 14": [lesson for lesson in LESSONS if "06" <= lesson <= "14"],
    "15 to 18": [lesson for lesson in LESSONS if lesson >= "15"],
}


@pytest.mark.parametrize(
    "row", [pytest.param(row, marks=pytest.mark.xdist_group(f"cost-{row[:2]}")) for row in ROWS]
)
def test_each_lesson_runs_to_its_end_at_the_stated_cost(row, survive, set_prices, monkeypatch):
    lessons = ROWS[row]
    todays = MODELS[DEFAULT_MODEL]
    set_prices(*map(float, re.search(r"\$([\d.]+) and \$([\d.]+) a", section("Cost")).groups()))
    total, replies = 0, []
    for lesson in lessons:
        before = BUDGET.spent
        replies += survive(lesson, "1")
        total += BUDGET.spent - before
        print(f"Lesson {lesson}: ${BUDGET.spent - before:.4f}")
    print(f"Total for {row}: ${total:.4f}")
    stated = re.search(rf"^\| {row} \| \$([\d.]+) \| \$([\d.]+) \|", section("Cost"), re.MULTILINE)
    assert float(stated[1]) == pytest.approx(total, rel=0.1)
    assert float(stated[2]) == pytest.approx(30 * float(stated[1]))
    if lessons == CORE:  # at today's prices too, it fits the default budget
        monkeypatch.setitem(MODELS, DEFAULT_MODEL, todays)
        assert 0 < sum(cost(reply["model"], usage_of(reply)) for reply in replies) < 1


@pytest.mark.parametrize("lesson", CORE)
def test_a_core_lesson_runs_on_the_newest_model(survive, lesson, monkeypatch):
    monkeypatch.setenv("NOC_MODEL", NEWEST)
    assert NEWEST in {reply["model"] for reply in survive(lesson, "2")}


@pytest.fixture
def weak(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    monkeypatch.setattr("noclib.course.checking.checker._passed", set())
    with weak_model.serving() as server:
        monkeypatch.setenv("NOC_BACKEND", "local")
        monkeypatch.setenv("NOC_BASE_URL", server.url)
        yield server


def run_on(server, lesson, *, solve):
    """Run a lesson, and give its kernel and the cells that reached the server."""
    kernel, live = Kernel({"display": print}), []
    for cell in [*code_of(LESSONS[lesson], solve=solve), CLICKS.get(lesson, "")]:
        before = len(server.requests)
        kernel.run(cell)
        if len(server.requests) > before:
            assert not CHECK_LINE.search(cell), "a check asked the model"
            live.append(cell)
    return kernel, live


# What the learner must be told. A wrong value fits the schema, so only its tool can object.
TOLD = {
    "no_call": "called no tool",
    "call_as_text": "as plain text",
    "empty": "replied with nothing",
    "unknown_tool": "no such tool was offered",
    "missing_argument": "is a required property",
    "extra_argument": "do not fit the schema",
    "wrong_type": "is not of type",
    "repeats": "repeated its call",
}
# Their cells hand the model's reply to the learner, or to the learner's own loop.
TELLING = ("01", "02", "03", "04", "05", "12", "13")


@pytest.mark.parametrize(
    "lesson",
    [pytest.param(each, marks=pytest.mark.xdist_group(f"weak-{each}")) for each in LESSONS],
)
def test_a_lesson_survives_a_weak_model(weak, lesson, require_lesson, monkeypatch):
    require_lesson(lesson)
    monkeypatch.setenv("NOC_MODEL", weak_model.NAME)  # it has no price, and no row of rules
    kernel, live = run_on(weak, lesson, solve=True)
    assert not kernel.failures()
    assert WAITING not in kernel.printed
    assert live or "the practice model answers in its place" in kernel.printed
    for weak.habit in weak_model.HABITS:
        # Only the cells that reach the model run again, which keeps this quick.
        kernel.printed = ""
        printed = kernel.run(*live).printed
        assert "NoneType" not in printed, weak.habit
        if lesson in TELLING and weak.habit in TOLD and (lesson, weak.habit) != ("01", "repeats"):
            assert TOLD[weak.habit] in printed, weak.habit


@pytest.mark.parametrize("lesson", [*CORE, "07", "09"])
def test_an_unsolved_lesson_survives_a_weak_model(weak, lesson):
    weak.habit = "empty"
    kernel, live = run_on(weak, lesson, solve=False)
    assert {verdict.outcome for verdict in kernel.verdicts.values()} == {"not_attempted"}
    for weak.habit in weak_model.HABITS:
        kernel.run(*live)


def test_a_weak_models_name_does_not_let_a_wrong_answer_pass(weak, monkeypatch):
    monkeypatch.setenv("NOC_MODEL", weak_model.NAME)
    answer = noclib.solution("extract").text.replace("noclib.FORCEABLE_MODEL", "MODEL")
    kernel = Kernel({"noclib": noclib, "MODEL": weak_model.NAME})
    verdicts = kernel.run(answer, 'noclib.check("extract", extract)').verdicts
    assert verdicts["extract"].mistake == "model_refuses"
