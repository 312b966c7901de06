"""Decide which tool each clause of a question is after, reading follow-ups in their context."""

from dataclasses import dataclass, replace

from . import lexicon
from .arguments import assign, choices_in, fit, wanted
from .conversation import Turn
from .question import Clause, Value, read_question
from .toolbox import Field, Tool
from .words import is_vietnamese, meanings_of

ENOUGH = 0.75  # the least evidence on which a tool is chosen
REMEMBERED_TURNS = 8
MOST_CANDIDATES = 8
LONGEST_CHAIN = 2


@dataclass
class Task:
    """A clause, and the tool that should answer it."""

    clause: Clause
    tool: Tool | None


def evidence(tool: Tool, clause: Clause) -> float:
    """How much of what the clause says is found in the tool's definition."""
    total = 0.0
    topics = clause.topics + [v.kind for v in clause.values if v.kind == "interface"]
    for meaning in dict.fromkeys([*topics, *({"all"} & set(clause.meanings))]):
        related = [tool.weights.get(m, 0) for m in lexicon.RELATED.get(meaning, "").split()]
        weight = max(tool.weights.get(meaning, 0), 0.6 * max(related, default=0))
        if meaning == "ip" and any("ip" in f.kinds for f in tool.required):
            weight *= 0.3  # whoever asks for an address is not after a tool that needs one
        total += weight * (0.1 if meaning in lexicon.WEAK else 0.5 if meaning == "device" else 1)
    # A value that looks like a field's example speaks for the tool too.
    marked = [v for v in clause.values if v.kind in ("code", "cidr", "unit", "mac", "email")]
    return total + any(fit(f, v) >= 3 for f in tool.required for v in marked)


def suppliers(field: Field, clause: Clause, tools: list[Tool], depth: int = 1) -> list[Tool]:
    """The shortest chain of reads that leads from the clause to a value for the field."""
    if field.choices or field.kinds == {"prose"}:
        return []
    words = wanted(field)
    likely = [
        tool
        for tool in tools
        if not tool.action
        and not any(wanted(f) & words and f.kinds == field.kinds for f in tool.required)
        and "ping" not in tool.label
        and _may_give(tool, words)
    ]
    likely.sort(key=lambda t: (len(t.required) > 1, -len(t.gives & words), -evidence(t, clause)))
    chains = []
    for tool in likely[:MOST_CANDIDATES]:
        given = assign(tool, clause)
        missing = [f for f in tool.required if f.name not in given]
        if not missing and (tool.required or _wants_many(tool, clause)):
            chains.append([tool])
        elif len(missing) == 1 and depth < LONGEST_CHAIN:
            rest = [other for other in likely + tools if other is not tool]
            if start := suppliers(missing[0], clause, rest, depth + 1):
                chains.append([*start, tool])
    return min(chains, key=len, default=[])


def _may_give(tool: Tool, words: set[str]) -> bool:
    # A device has an address and an order has items, even if the description does not say so.
    usual = {"device": "ip", "customer": "email", "order": "sku"}
    return bool(words & (tool.gives | {usual[m] for m in tool.gives if m in usual}))


def _wants_many(tool: Tool, clause: Clause) -> bool:
    """A list is a starting point only for "all routers" or "the PEs", never for a bare "it"."""
    if any(v.kind in ("host", "ip") and not v.origin for v in clause.values):
        return False
    filtered = any(choices_in(field, clause) for field in tool.fields)
    several = clause.plural or bool({"all", "list"} & set(clause.meanings))
    return filtered or several or ("device" in clause.meanings and "nào" in clause.text)


def _readiness(tool: Tool, clause: Clause, tools: list[Tool]) -> float:
    """Favour a tool that has what it needs and uses what it was given."""
    given = assign(tool, clause)
    score, chained = 0.0, False
    for field in tool.required:
        if field.name in given:
            score += 0.1 * max((fit(field, v) for v in clause.values), default=0)
        elif suppliers(field, clause, tools):
            chained = True
        else:
            score -= 2.5
    used = {str(value).lower() for values in given.values() for value in values}
    unused = [v for v in clause.sure_values if v.text.lower() not in used and v.kind != "interface"]
    return score - (0.2 if chained else 2.5 * any(v.kind != "number" for v in unused))


def _may_run(tool: Tool, clause: Clause) -> bool:
    """A change is made only on request, and a request for a change gets no other tool."""
    if tool.action:
        opposite = {"up": "down", "down": "up"}
        way = [m for m in tool.label if m in opposite]
        clash = bool(way) and way[0] not in clause.meanings and way[0] not in _offered(tool)
        return tool.action in lexicon.ACTIONS.get(clause.action, "").split() and not clash
    return not clause.action or clause.action in tool.label


def _offered(tool: Tool) -> list[object]:
    return [choice for field in tool.fields for choice in field.choices]


def choose(clause: Clause, tools: list[Tool]) -> Tool | None:
    scored = [(evidence(tool, clause), tool) for tool in tools if _may_run(tool, clause)]
    scored = sorted((pair for pair in scored if pair[0] >= ENOUGH), key=lambda pair: -pair[0])
    ranked = [(s + _readiness(t, clause, tools), t) for s, t in scored[:MOST_CANDIDATES]]
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _guess(clause: Clause, tools: list[Tool]) -> Tool | None:
    """With nothing to go on, try the first tool that does not say what it is for."""
    vague = [tool for tool in tools if tool.vague and _may_run(tool, clause)]
    able = [t for t in vague if all(f.name in assign(t, clause) for f in t.required)]
    return able[0] if able and clause.sure_values and clause.topics else None


def read_tasks(turns: list[Turn], tools: list[Tool]) -> list[Task]:
    """The tasks of the last turn. The turns before it say what "it" and "and B?" mean."""
    vocabulary = {meaning for tool in tools for meaning in tool.weights}
    vocabulary -= {e.lower() for tool in tools for f in tool.fields for e in f.examples}
    tasks: list[Task] = []
    earlier: list[Task] = []
    mentioned: list[Clause] = []  # newest first
    acted = True
    for turn in turns[-REMEMBERED_TURNS:]:
        clauses = read_question(turn.question, is_vietnamese(turn.question), vocabulary)
        tasks = []
        for at, clause in enumerate(clauses):
            if len(clauses) == 1 and earlier and _is_elliptical(clause, earlier[-1], tools):
                # "And B?" repeats a read. It completes a change only if that has yet to be made.
                again = [t for t in earlier if t.tool and not (t.tool.action and acted)]
                tasks += [Task(_substitute(t, clause), t.tool) for t in again]
                continue
            nearby = [t.clause for t in reversed(tasks)] + clauses[at + 1 :]
            tasks.append(_task(clause, nearby + mentioned, tools))
        mentioned = [task.clause for task in reversed(tasks)] + mentioned[:REMEMBERED_TURNS]
        if any(task.tool for task in tasks):
            earlier, acted = tasks, bool(turn.calls)
    return tasks


def _is_elliptical(clause: Clause, last: Task, tools: list[Tool]) -> bool:
    if clause.action or last.tool is None:
        return False
    picks = [c for f in last.tool.fields for c in choices_in(f, clause)]
    topics = set(clause.topics) - lexicon.WEAK - {"device"}
    topics -= {m for v in clause.values if v.kind in ("name", "word", "unit") for m in _own(v)}
    if picks and "and" in clause.meanings and len(topics) <= len(picks):
        return True
    cued = bool({"and", "again"} & set(clause.meanings))
    labels = {m for value in clause.values for m in value.before} & last.tool.weights.keys()
    if topics - (labels if cued else set()):
        return False
    if not clause.sure_values:
        return cued or (
            len(clause.values) == 1 and len(clause.meanings) == 1 and not last.clause.values
        )
    return choose(clause, tools) in (None, last.tool) or any(
        old.kind == new.kind for old in last.clause.values for new in clause.values
    )


def _own(value: Value) -> list[str]:
    return meanings_of(value.text)


def _family(value: Value) -> str:
    return "thing" if value.kind in ("host", "ip", "name", "word", "code", "email") else value.kind


def _substitute(task: Task, new: Clause) -> Clause:
    """The earlier clause, with the new values in place of those that played the same part."""
    old = task.clause
    values = new.sure_values or new.values
    parts = {(_family(value), value.origin) for value in values}
    kept = [value for value in old.values if (_family(value), value.origin) not in parts]
    fields = task.tool.fields if task.tool else []
    stale = {
        m for f in fields if choices_in(f, new) for c in f.choices for m in meanings_of(str(c))
    }
    meanings = [meaning for meaning in old.meanings if meaning not in stale] + new.meanings
    return replace(old, text=new.text, meanings=meanings, values=kept + values)


def _task(clause: Clause, context: list[Clause], tools: list[Tool]) -> Task:
    """Choose a tool, borrowing from the nearest other clause whatever this one leaves out."""
    if "it" in clause.meanings and not any("to" in v.before for v in clause.values):
        clause = replace(clause, values=clause.sure_values)
    tool = choose(clause, tools) or _guess(clause, tools)
    complete = tool is not None and not _lacks(
        tool, replace(clause, values=clause.sure_values), tools
    )
    if complete and "it" not in clause.meanings:
        return Task(clause, tool)
    if tool and not _lacks(tool, clause, tools) and clause.values != clause.sure_values:
        return Task(clause, tool)
    merged = replace(clause, values=clause.sure_values)
    for other in context:
        have = {(_family(value), value.origin) for value in merged.values}
        borrowed = [
            value
            for value in other.sure_values or other.values
            if (_family(value), value.origin) not in have
            and value.kind not in ("number", "prose")
            and (
                value.kind != "interface" or clause.action or {"up", "down"} & set(clause.meanings)
            )
            and (not value.origin or "again" in clause.meanings)
        ]
        merged = replace(merged, values=merged.values + borrowed)
        if not other.sure_values and {"it", "all"} & set(clause.meanings) and not clause.action:
            group = [m for m in other.meanings if m in ("pe", "p", "ce")]
            several = other.plural or "list" in other.meanings
            merged = replace(merged, meanings=merged.meanings + group, plural=several)
        better = choose(merged, tools)
        if better and not _lacks(better, merged, tools):
            return Task(merged, better)
    return Task(clause, tool)


def _lacks(tool: Tool, clause: Clause, tools: list[Tool]) -> bool:
    given = assign(tool, clause)
    return any(
        field.name not in given and field.kinds != {"prose"} and not suppliers(field, clause, tools)
        for field in tool.required
    )
