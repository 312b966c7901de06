"""Error handling."""

import copy
from typing import Any

from noclib.course.checking.exercise import brief, exercise, expect, fail
from noclib.course.checking.guard import printed_so_far
from noclib.course.checking.loop_checks import expect_careful_loop
from noclib.course.checking.trial import (
    Bench,
    Json,
    attempt,
    block_for,
    call,
    expect_accepted,
    expect_output,
    expect_result,
    opening,
    reply_with,
)
from noclib.display.quiz import Option, Question
from noclib.display.transcript import as_plain
from noclib.errors import ToolError
from noclib.translation import N_, _

RARE_REASONS = ("model_context_window_exceeded", "pause_turn", "schema_enforcement_failed")
UNLISTED = N_("It needs handling of its own, which this exercise leaves out.")


@exercise(
    "04",
    main_path=True,
    praise="Whatever goes wrong, the model gets a result that it can act on.",
    hints=[
        "Test `call.name not in tools` first. Then take `tool = tools[call.name]`, and put the "
        "validation and the call in one `try`.",
        "In the `try`: `tool(**tool.validate(call.input))`. After `except Exception as error:`, "
        'return a result with `"content": str(error)` and `"is_error": True`.',
        "Put `json.dumps(output, default=str)` in a second `try`, below the first. The tool has "
        "run by then, so neither outcome of the second `try` has `is_error`.",
    ],
    solution="""
        def safe_tool(call, tools):
            result = {"type": "tool_result", "tool_use_id": call.id}
            if call.name not in tools:
                text = f"No tool is named {call.name}. Use one of: {', '.join(tools)}."
                return {**result, "content": text, "is_error": True}
            tool = tools[call.name]
            try:
                output = tool(**tool.validate(call.input))
            except Exception as error:
                return {**result, "content": f"{type(error).__name__}: {error}", "is_error": True}
            try:
                text = json.dumps(output, default=str)
            except Exception:
                text = "The call ran, but its output cannot be sent. Do not repeat the call."
            return {**result, "content": text}
    """,
)
def safe_tool(answer: Any) -> None:
    expect(
        "run_tool" not in getattr(getattr(answer, "__code__", None), "co_names", ()),
        "calls_run_tool",
        "`safe_tool` is about to take the place of `run_tool`, and would then call itself for "
        "ever. Copy the lines that you need out of `run_tool`.",
    )
    for block in (block_for("get_vlan", number=30), block_for("link_load", site="Hue")):
        bench = Bench()
        expect_output(attempt(answer, block, bench.tools), block, bench.output(block))
        bench.expect_ran([call(block.name, **block.input)])
    cases = [  # the call, what goes wrong, and what the result has to mention
        (block_for("get_vlan", number=5000), N_("the tool raised `ToolError`"), "4094"),
        (block_for("link_load", site="Hue", links=0), N_("the tool divided by zero"), "zero"),
        (block_for("link_load", site=7), N_("`site` was not a string"), "site"),
        (block_for("traceroute"), N_("there is no such tool"), "link_load"),
    ]
    for block, trouble, mention in cases:
        bench = Bench()
        made = _("`{name}` with `{input}`").format(name=block.name, input=block.input)
        story: Json = {"call": made, "trouble": _(trouble)}
        try:
            result = attempt(answer, block, bench.tools)
        except (ToolError, ZeroDivisionError, KeyError) as error:
            fail(
                f"uncaught_{type(error).__name__}",
                "For {call}, {trouble}, and `{kind}` got out of your function. That would end "
                "the whole loop. Return an error result instead.",
                kind=type(error).__name__,
                **story,
            )
        text = expect_result(result, block)
        expect(
            mention != "site" or not bench.ran,
            "not_validated",
            "For {call}, {trouble}, and the tool ran all the same. Call `tool.validate` first.",
            **story,
        )
        expect(
            result.get("is_error") is True,
            "not_marked",
            'For {call}, {trouble}. Add `"is_error": True`, or the model takes the text for data.',
            **story,
        )
        expect("Traceback" not in text, "traceback", "Send the error's message, not a traceback.")
        expect(
            mention in text,
            "tools_not_listed" if block.name == "traceroute" else "unhelpful",
            "For {call}, {trouble}, and the model reads only `{text}`. Pass on an exception's "
            "own message, and for an unknown tool list the names that exist.",
            text=brief(text),
            **story,
        )


@exercise(
    "04",
    main_path=True,
    praise="Only two stop reasons are an answer, and only one lets a tool run.",
    hints=[
        "Look at `reply.stop_reason` alone. A cut-off reply can hold a call that looks whole.",
        'A dict from stop reason to step does it, with `.get(reply.stop_reason, "stop")` for '
        "every reason that you did not list.",
    ],
    solution="""
        def next_step(reply):
            steps = {
                "tool_use": "run_tools",
                "end_turn": "answer",
                "stop_sequence": "answer",
                "max_tokens": "retry",
            }
            return steps.get(reply.stop_reason, "stop")
    """,
)
def next_step(answer: Any) -> None:
    vlan = call("get_vlan", number=3)
    cases = [
        ("tool_use", ["Looking.", vlan], "run_tools", N_("The model waits for a result.")),
        ("end_turn", "It is up.", "answer", N_("The model has finished.")),
        ("stop_sequence", "It is up.", "answer", N_("It stopped where you told it to.")),
        ("max_tokens", vlan, "retry", N_("The call was cut short: a 3 in it may have been 300.")),
        ("max_tokens", "It is not", "retry", N_("Half a sentence is no answer.")),
        (
            "refusal",
            "I can",
            "stop",
            N_("A refusal is no answer, and the same request gets another."),
        ),
        *((reason, "It is", "stop", UNLISTED) for reason in RARE_REASONS),
        (
            "a_future_reason",
            "It is",
            "stop",
            N_("Code that does not know a reason must not guess."),
        ),
        (None, vlan, "stop", N_("Code that does not know a reason must not guess.")),
    ]
    for reason, content, step, why in cases:
        got = attempt(answer, reply_with({"content": content, "stop_reason": reason}))
        expect(
            got == step,
            f"misread_{reason}",
            'For the stop reason `{reason!r}` you gave `{got}`, not `"{step}"`. {why}',
            reason=reason,
            got=brief(got),
            step=step,
            why=_(why),
        )


@exercise(
    "04",
    main_path=True,
    praise="Your loop outlasts a failed call, and never takes half a reply for a whole one.",
    hints=[
        "Set `max_tokens = 4096` before the `for`, and send `max_tokens=max_tokens`. Straight "
        "after the request, take `step = next_step(reply)`.",
        'Before you append anything: `if step == "retry" and max_tokens < 16000:`, double '
        '`max_tokens` and `continue`. Below that: `if step in ("retry", "stop"):`, return `None`.',
    ],
    solution="""
        def run_loop(client, messages, tools, max_turns=10):
            definitions = [tool.definition for tool in tools.values()]
            max_tokens = 4096
            for _ in range(max_turns):
                reply = client.messages.create(
                    model=MODEL,
                    max_tokens=max_tokens,
                    system=SYSTEM,
                    tools=definitions,
                    messages=messages,
                )
                step = next_step(reply)
                if step == "retry" and max_tokens < 16000:
                    max_tokens *= 2
                    continue
                if step in ("retry", "stop"):
                    return None
                messages.append({"role": "assistant", "content": reply.content})
                if step == "answer":
                    return "".join(block.text for block in reply.content if block.type == "text")
                messages.append(run_turn(reply, tools))
            return None
    """,
)
def careful_loop(answer: Any) -> None:
    expect_careful_loop(answer)


@exercise(
    "04",
    praise="Types, bounds and names: that is all that `tool.validate` does.",
    hints=[
        'Check the names, then `target`, then `arguments.get("count", 3)`. '
        "`ipaddress.ip_address(text)` raises `ValueError` for anything that is no address.",
        "Two traps: `ip_address(7)` accepts a number, and `isinstance(True, int)` is true. "
        "`type(value) is int` and `type(value) is str` avoid both.",
    ],
    solution="""
        def ping_problem(arguments):
            for name in arguments:
                if name not in ("target", "count"):
                    return f"{name} is not a parameter. Use target and count."
            target, count = arguments.get("target"), arguments.get("count", 3)
            try:
                # After a %, an IPv6 address may hold any text, even a command.
                ipaddress.ip_address(target if type(target) is str and "%" not in target else "")
            except ValueError:
                return "target must be an IP address, such as 198.51.100.11."
            if type(count) is not int or not 1 <= count <= 10:
                return "count must be a whole number from 1 to 10."
            return None
    """,
)
def ping_problem(answer: Any) -> None:
    ip: Json = {"target": "192.0.2.7"}
    cases: list[tuple[Json, str | None, str]] = [
        *((ip | count, None, "fair_refused") for count in ({}, {"count": 1}, {"count": 10})),
        ({"target": "203.0.113.129", "count": 5}, None, "fair_refused"),
        ({"target": "2001:db8::7"}, None, "fair_refused"),
        *((ip | {"count": count}, "count", "bounds") for count in (0, 11, -1, 5000)),
        *(({"target": text}, "target", "address") for text in ("pe1-hni", "192.0.2.7; reboot")),
        ({}, "target", "missing"),
        *((ip | {name: 1}, name, "undeclared") for name in ("flood", "size")),
        *((ip | {"count": count}, "count", "count_type") for count in ("3", 2.5, True)),
        ({"target": 7}, "target", "target_type"),
    ]
    for arguments, culprit, code in cases:
        got = attempt(answer, dict(arguments))
        shown: Json = {"arguments": arguments, "culprit": culprit, "got": brief(got)}
        if culprit is None:
            expect(got is None, code, "`{arguments}` is fine, but you gave `{got}`.", **shown)
            continue
        expect(
            got or arguments.get("count") is not True,
            code,
            "`{arguments}` got through. Python counts `True` as an `int`: test `type(count)`.",
            **shown,
        )
        expect(got, code, "`{arguments}` got through. Look at `{culprit}`.", **shown)
        expect(
            isinstance(got, str) and culprit in got,
            "culprit_unnamed",
            "For `{arguments}` you gave `{got}`. Name `{culprit}`, so that the model can mend it.",
            **shown,
        )


@exercise(
    "04",
    praise="The conversation can go on, and the model knows what did not finish.",
    hints=[
        "Only the last message matters. If it is the assistant's, collect its `tool_use` blocks.",
        "With no such blocks, return `messages` as it is. Otherwise add one user message, with an "
        "`is_error` result for each of them.",
    ],
    solution="""
        def repair(messages):
            last = messages[-1]
            if last["role"] != "assistant" or isinstance(last["content"], str):
                return messages
            results = [
                {
                    "type": "tool_result",
                    "tool_use_id": block["id"],
                    "content": "Interrupted. It may have run: check before you try again.",
                    "is_error": True,
                }
                for block in last["content"]
                if block["type"] == "tool_use"
            ]
            return [*messages, {"role": "user", "content": results}] if results else messages
    """,
)
def repair(answer: Any) -> None:
    vlan, load = call("get_vlan", number=30), call("link_load", site="Hue")
    finished: list[tuple[Any, int]] = [(["It is up."], 0), ("It is up.", 0), (None, 0)]
    for turn, calls in [([vlan], 1), (["Looking.", vlan, load], 2), *finished]:
        before = as_plain([*opening(), reply_with(turn).to_param()] if turn else opening())
        if isinstance(turn, str):
            before[-1]["content"] = turn
        after = attempt(answer, copy.deepcopy(before))
        expect(
            isinstance(after, list) and after[: len(before)] == before,
            "history_lost",
            "Return the history with every message kept. A call may have run before the "
            "interruption, so the model should know that it was made.",
        )
        if not calls:
            message = N_("This history had no open call, so add nothing to it.")
            expect(after == before, "needless", message, drawing=after, mark=len(after) - 1)
            continue
        expect_accepted(after)
        expect(
            all(each.get("is_error") for each in after[-1]["content"] if "tool_use_id" in each),
            "not_marked",
            "Mark each result with `is_error`, or the model will think that the call worked.",
        )


@exercise(
    "04",
    praise="It says what is wrong with a key, and shows none of it.",
    hints=[
        '`environment.get("ANTHROPIC_API_KEY", "")` gives the key, or an empty string.',
        "Test `not key.strip()` first. Then look for spaces and quotes with "
        '`any(mark in key for mark in " \\n\\"\'")`.',
    ],
    solution=r"""
        def key_status(environment):
            key = environment.get("ANTHROPIC_API_KEY", "")
            if not key.strip():
                return "missing"
            if any(mark.isspace() or mark in "\"'" for mark in key):
                return "mispasted"
            return "set"
    """,
)
def key_status(answer: Any) -> None:
    key = "zq7-made-up-4xk"
    cases = [(key, "set"), (None, "missing"), ("", "missing")]
    cases += [(pasted, "mispasted") for pasted in (f"{key} ", f'"{key}"', f"'{key}'", f"{key}\n")]
    cases.append((key.replace("-", " ", 1), "mispasted"))
    for value, status in cases:
        got = attempt(answer, {} if value is None else {"ANTHROPIC_API_KEY": value})
        expect(
            not any(part in f"{got} {printed_so_far()}" for part in (key[:3], key[-3:])),
            "key_shown",
            "Your function shows the key, or a piece of it. A notebook's output is saved, and "
            "notebooks get shared.",
        )
        expect(
            got == status,
            f"missed_{status}",
            'For the made-up key `{value!r}`, return `"{status}"`. You gave `{got}`.',
            value=value,
            status=status,
            got=brief(got),
        )


QUIZ = [
    Question(
        "A tool raises an exception. What goes back to the model?",
        [
            Option("Nothing: skip that call", "A call with no result gets a 400."),
            Option(
                "An is_error result with advice",
                "The model can then mend its call, or tell the user.",
                right=True,
            ),
            Option(
                "The whole traceback, as a normal result",
                "That costs tokens, gives away your paths, and looks like data.",
            ),
        ],
    ),
    Question(
        'A reply stops on `"max_tokens"`, but its call looks whole. Do you run it?',
        [
            Option(
                "Yes, if it passes validation",
                "An optional argument may have been cut off, and the rest is still valid.",
            ),
            Option(
                "Yes, with defaults for what is missing",
                "A default may be just what the model meant to change.",
            ),
            Option(
                "No, as some of its arguments may be missing",
                "Run nothing from a cut-off reply. Ask again with a higher `max_tokens`.",
                right=True,
            ),
        ],
    ),
    Question(
        "Which status is worth sending again, unchanged?",
        [
            Option(
                "529, overloaded",
                "The API is busy, and the request is fine. The SDK retries it for you.",
                right=True,
            ),
            Option("400, bad request", "The request is wrong, and it will be wrong again."),
            Option("401, bad key", "The key has to be mended first."),
        ],
    ),
]
