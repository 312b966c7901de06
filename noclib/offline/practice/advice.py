"""What to say when there is no call: what the tools can do, and a question that would work."""

import contextlib
from collections.abc import Iterator
from itertools import islice

from .offers import Offer, first_of
from .phrases import ABOUT_A_ROUTER, ABOUT_THE_NETWORK, Voice
from .question import Declined, Question, read_question
from .reads import plan_read

MOST_TOOLS = 12


def asks_for_a_definition(question: Question) -> bool:
    """ "What is BGP?", but not "What is the time?" or "What is down?"."""
    words = [word for word in question.words if word.meaning not in ("asks", "stop")]
    words = [word for word in words if word.text.lower() not in ("a", "an")]
    is_one_term = len(words) == 2 and question.has("what") and bool(question.terms)
    is_of_a_state = question.has("up", "down", "problem", "state", "run", "reach", "log")
    has_values = any(word.shape not in ("bare", "proper", "number") for word in question.values)
    return not has_values and (question.has("explain") or (is_one_term and not is_of_a_state))


def introduce(
    question: Question, tools: list[Offer], router: str | None, voice: Voice
) -> list[str]:
    lines = [voice.say("welcome" if question.has("thanks") else "hello")]
    if tools:
        lines.append(voice.say("tools"))
        lines += (f"- {tool.name}: {tool.summary[:200]}." for tool in tools[:MOST_TOOLS])
        lines += [voice.say("more")] * (len(tools) > MOST_TOOLS)
    return ["\n".join([*lines, *_suggestion(tools, router, voice)])]


def decline(why: Declined, tools: list[Offer], router: str | None, voice: Voice) -> list[str]:
    words = why.words
    if why.phrase == "missing":
        words = (words[0], ", ".join(words[1:]))
    elif why.phrase in ("not_plain", "ambiguous"):
        words = (voice.listing(words),)
    lines = [voice.say(why.phrase, *words), *_suggestion(tools, router, voice)]
    return ["\n".join([*lines, voice.say("real_model")])]


def _suggestion(tools: list[Offer], router: str | None, voice: Voice) -> list[str]:
    examples = list(islice(_examples(tools, router, voice), 2))
    return [voice.say("try", voice.listing(examples))] if examples else []


def _examples(tools: list[Offer], router: str | None, voice: Voice) -> Iterator[str]:
    """Questions that these tools can answer. `router` is one that the conversation has shown."""
    questions = [pair[voice.vietnamese].format(router) for pair in ABOUT_A_ROUTER if router]
    if first_of(tools, "list"):  # a tool's own examples may name routers that the user lacks
        questions += [pair[voice.vietnamese] for pair in ABOUT_THE_NETWORK]
    else:
        for tool in (each for each in tools[:MOST_TOOLS] if each.kind != "write"):
            values = [each.examples[0] for each in tool.required if each.examples]
            values += [next(iter(each.choices.values())) for each in tool.required if each.choices]
            questions.append(" ".join([tool.name.replace("_", " "), *values]))
    for text in dict.fromkeys(questions):
        with contextlib.suppress(Declined):
            plan_read(read_question(text, voice.vietnamese, tools), tools)
            yield text
