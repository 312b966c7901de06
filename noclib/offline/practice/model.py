"""One reply: the calls that the question still needs, or else the answer."""

from typing import Any

from .choosing import evidence
from .context import Task, read_tasks
from .conversation import Turn, read_turns
from .findings import faults, matches
from .phrases import Voice
from .planning import MOST_CALLS, Planner, Progress, forced_call, signature
from .question import Clause
from .toolbox import Tool, read_tools
from .wording import describe
from .words import fold, is_vietnamese, meanings_of, tidy


def respond(request: dict[str, Any]) -> list[str | dict[str, Any]]:
    """Reply to a Messages API request with text, or with calls: `{"name": …, "input": …}`."""
    turns = read_turns(request.get("messages") or [])
    tools = read_tools(request.get("tools") or [])
    choice = request.get("tool_choice") or {}
    mode = choice.get("type", "auto")
    voice = Voice(_speaks_vietnamese(turns))

    tasks = read_tasks(turns, tools) or [Task(Clause(tidy(turns[-1].question)), None)]
    steps = _advance(tasks, Planner(tools, turns))
    calls = list({signature(c["name"], c["input"]): c for s in steps for c in s.pending}.values())
    if mode in ("any", "tool"):
        calls = _force(calls, tasks, tools, choice.get("name"))
    if calls and mode != "none":
        return [*calls[: 1 if choice.get("disable_parallel_tool_use") else None]]
    return [_answer(steps, turns, tools if mode != "none" else [], voice)]


def _speaks_vietnamese(turns: list[Turn]) -> bool:
    """A question of names alone, such as "pe2?", keeps the language of the one before."""
    question = turns[-1].question
    wordless = len(question.split()) < 2 and not meanings_of(question)
    return is_vietnamese(turns[-2].question if wordless and len(turns) > 1 else question)


def _advance(tasks: list[Task], planner: Planner) -> list[Progress]:
    """Reads go side by side. A change waits for what comes before it, and holds up the rest."""
    steps: list[Progress] = []
    conditional = any("if" in task.clause.meanings for task in tasks)
    for task in tasks:
        writes = bool(task.tool and task.tool.action)
        if writes and any(step.pending for step in steps):
            break
        steps.append(Progress(task) if writes and conditional else planner.advance(task))
        if writes and steps[-1].pending:
            break
    return steps


def _force(
    calls: list[dict[str, Any]], tasks: list[Task], tools: list[Tool], name: str | None
) -> list[dict[str, Any]]:
    """Call something even when there is nothing left to do, as the real API would."""
    clause = tasks[0].clause
    allowed = [tool for tool in tools if name in (None, tool.name)]
    if fitting := [call for call in calls if name in (None, call["name"])]:
        return fitting
    if not allowed:
        return [{"name": name, "input": {}}] if name else []
    return [forced_call(max(allowed, key=lambda t: (not t.action, evidence(t, clause))), clause)]


def _answer(steps: list[Progress], turns: list[Turn], tools: list[Tool], voice: Voice) -> str:
    lines = [line for step in steps for line in _report(step, voice)]
    if not lines:
        # Calls that this model did not plan, such as forced ones, still deserve a reading.
        clause = steps[0].task.clause
        lines = [describe(call, clause, {}, voice) for call in turns[-1].calls[-MOST_CALLS:]]
        steps = [] if lines else steps
    stuck = [step for step in steps if not step.results and not step.dead_ends]
    # Beside a real answer, a clause with no tool is usually a remark: "the phones are ringing".
    stuck = [s for s in stuck if not lines or s.task.tool or s.task.clause.action]
    lines += [_excuse(step, tools, voice) for step in stuck[:1]]
    return "\n".join(dict.fromkeys(lines))


def _report(step: Progress, voice: Voice) -> list[str]:
    clause, tool = step.task.clause, step.task.tool
    matching = [c for c in step.results if clause.sought and clause.sought in fold(c.text)]
    if clause.conditions:
        lines = matches(step.results, clause, step.names, voice)
    elif clause.faults_only:
        lines = faults(step.results, clause, step.names, voice)
    else:
        lines = [describe(call, clause, step.names, voice) for call in matching or step.results]
    for call in step.dead_ends:
        lines.append(describe(call, Clause(""), step.names, voice))
        if tool and not call.error:
            lines.append(voice.say("dead_end", tool=tool.name))
    for name, (asked, used) in step.mended.items():
        if step.results:
            lines.append(voice.say("mended", field=name, asked=asked, used=used))
    if step.capped and step.results:
        lines.append(voice.say("capped", count=MOST_CALLS))
    return lines


def _excuse(step: Progress, tools: list[Tool], voice: Voice) -> str:
    """Say what is lacking."""
    clause, tool = step.task.clause, step.task.tool
    question = " ".join(clause.text.split())[:100]
    if not tools:
        return voice.cannot("no_tools")
    if step.inexact or (tool is None and clause.action):
        return voice.cannot("no_write", question=question)
    dangling = "it" in clause.meanings and not clause.sure_values
    if dangling or (tool is None and clause.sure_values and not clause.topics):
        return voice.cannot("unclear", question=question)
    if tool is None:
        return voice.cannot("no_fit", question=question, tools=voice.join([t.name for t in tools]))
    if step.missing == ["source"]:
        return voice.cannot("no_origin", tool=tool.name)
    if not step.missing:
        return voice.cannot("conditional")
    fields = voice.join([f"`{name}`" for name in step.missing])
    return voice.cannot("missing", tool=tool.name, fields=fields)
