"""Many tools."""

import json
import random
from typing import Any

from noclib.course.checking.exercise import brief, exercise, expect, fail
from noclib.course.checking.trial import Json, attempt, opening, request_for
from noclib.display.quiz import Option, Question
from noclib.display.validation import in_learners_words
from noclib.errors import ToolError
from noclib.network import SimulatedNetwork, course_inventory, read_tools
from noclib.offline import first_violation

# Unlike the lesson's tools, so that an answer cannot pass by knowing them.
SHELF = {
    "get_fan": "Read the speed of a fan.",
    "get_power": "Read the load of a power supply. Power is in watts, and power varies.",
    "get_fuel": "Read the Diesel left in a generator.",
    "test_generator": "Start the engine, and read its power and load.",
    "get_door": "Read who opened a door.",
    "get_airflow": "Read the flow of air.",
}


def _shelf() -> list[Json]:
    schema = {"type": "object"}
    return [{"name": n, "description": text, "input_schema": schema} for n, text in SHELF.items()]


@exercise(
    "15",
    main_path=True,
    praise="A few words now pick a few tools, however many there are.",
    hints=[
        "Give each definition a score. `a & b` is the words that two sets share.",
        "Keep the names whose score is above 0 in a dict. Then "
        "`sorted(scores, key=scores.get, reverse=True)` puts the best first.",
    ],
    solution="""
        def rank_tools(query, definitions, limit):
            scores = {}
            for each in definitions:
                shared = words(query) & words(each["name"] + " " + each["description"])
                if shared:
                    scores[each["name"]] = len(shared)
            return sorted(scores, key=scores.get, reverse=True)[:limit]
    """,
)
def rank_tools(answer: Any) -> None:
    def search(query: str, limit: int = 5) -> list[str]:
        got = attempt(answer, query, _shelf(), limit)
        expect(
            isinstance(got, list) and all(isinstance(each, str) and each in SHELF for each in got),
            "not_names",
            "Return a list of names from `definitions`. You returned `{got}`.",
            got=brief(got),
        )
        return list(got)

    expect(
        not search("zebra") and not search("pow"),
        "no_match_kept",
        "A tool that shares no whole word with the query is no match. Leave it out.",
    )
    for query, name in [("fuel", "get_fuel"), ("speed", "get_fan"), ("DIESEL?", "get_fuel")]:
        expect(
            (got := search(query)) == [name],
            "missed",
            "`{query}` should find only `{name}`, and you found `{got}`. Use `words` on the query, "
            "the name and the description.",
            query=query,
            name=name,
            got=brief(got),
        )
    expect(
        len(search("read", 2)) == 2 and len(search("read", 9)) == len(SHELF),
        "limit_ignored",
        "Return every match, up to `limit` of them.",
    )
    best = ["test_generator", "get_power", "get_fuel"]
    query = "generator power load"
    expect(
        search(query) == best and search(query, 1) == best[:1],
        "not_ranked",
        "Put first the tool that shares the most words with the query. Sort before you cut the "
        "list to `limit`.",
    )
    dice = random.Random(15)
    for _ in range(30):
        _expect_ranked(answer, dice)


def _expect_ranked(answer: Any, dice: random.Random) -> None:
    """Try a made-up shelf, on which neither a name nor a place says what a tool scores."""
    vocabulary = ["fan", "fuel", "door", "power", "load", "speed", "engine", "air"]
    names = dice.sample(["alpha", "bravo", "delta", "echo", "kilo", "zulu"], 4)
    shelf = {name: dice.sample(vocabulary, dice.randint(1, 4)) for name in names}
    query, limit = dice.sample(vocabulary, 4), dice.randint(1, 4)
    scores = {name: len({*query} & {*words}) for name, words in shelf.items()}
    best = sorted(filter(scores.get, names), key=lambda name: -scores[name])[:limit]
    definitions = [
        {"name": name, "description": " ".join(words), "input_schema": {"type": "object"}}
        for name, words in shelf.items()
    ]
    got = attempt(answer, " ".join(query), definitions, limit)
    expect(
        # Tools with the same score may come in any order.
        [scores.get(name) for name in dict.fromkeys(got)] == [scores[name] for name in best]
        and len(got) == len(best),
        "wrong_order",
        "For the query `{query}` and the limit {limit}, the tools score `{scores}`. So one right "
        "answer is `{best}`. You returned `{got}`.",
        query=" ".join(query),
        limit=limit,
        scores=scores,
        best=best,
        got=brief(got),
    )


@exercise(
    "15",
    main_path=True,
    praise="The everyday tools are in the prompt, and the rest wait to be found.",
    hints=[
        'Build a new list. `each | {"defer_loading": True}` is a copy with one more key.',
        'If `each["name"]` is in `keep`, take the definition as it is. If not, take that copy.',
    ],
    solution="""
        def defer_rest(definitions, keep):
            return [
                each if each["name"] in keep else each | {"defer_loading": True}
                for each in definitions
            ]
    """,
)
def defer_rest(answer: Any) -> None:
    for keep in (["get_fuel"], ["get_door", "get_fan"]):
        given = _shelf()
        got = attempt(answer, given, list(keep))
        expect(
            given == _shelf(),
            "input_changed",
            "Your function changed the definitions that it was given, so the next request would "
            "get them deferred too. Make copies.",
        )
        expect(
            isinstance(got, list)
            and all(isinstance(each, dict) for each in got)
            and [each | {"defer_loading": 0} for each in got]
            == [each | {"defer_loading": 0} for each in given],
            "tools_lost",
            "Return every definition, whole and in the same order. The API can load only a tool "
            "that the request holds.",
        )
        for each in got:
            expect(
                each.get("defer_loading", False) is (each["name"] not in keep),
                "wrong_flag",
                "With `keep={keep}`, `defer_loading` is wrong on `{name}`. Set it to `True` on "
                "just the tools that are not in `keep`.",
                keep=keep,
                name=each["name"],
            )


@exercise(
    "15",
    main_path=True,
    praise="Your search now loads tools, and tells the model when it must try other words.",
    hints=[
        "`rank_tools(query, definitions, 3)` gives the names. Deal with an empty list first.",
        'Each name becomes `{"type": "tool_reference", "tool_name": name}`.',
    ],
    solution="""
        def find_tools(query, definitions):
            names = rank_tools(query, definitions, 3)
            if not names:
                return "No tool matches. Try other words."
            return [{"type": "tool_reference", "tool_name": name} for name in names]
    """,
)
def find_tools(answer: Any) -> None:
    def search(query: str) -> Any:
        content = attempt(answer, query, _shelf())
        expect(
            isinstance(content, list) and content,
            "not_references",
            "Return a list of `tool_reference` blocks. A name in plain text loads nothing. You "
            "returned `{got}`.",
            got=brief(content),
        )
        call = {"type": "tool_use", "id": "toolu_a", "name": "find_tools", "input": {}}
        result = {"type": "tool_result", "tool_use_id": "toolu_a", "content": content}
        later = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        request = request_for([*opening(), *later]) | {"tools": _shelf()}
        if violation := first_violation(json.loads(json.dumps(request, default=repr))):
            fail(
                "bad_reference",
                "A reference has a `type` and a `tool_name`. The API answers 400: {message}",
                message=violation.message,
            )
        return [block.get("tool_name") for block in content]

    expect(
        search("diesel") == ["get_fuel"]
        and search("read generator power load") == ["test_generator", "get_power", "get_fuel"],
        "wrong_tools",
        "Refer to the three best matches in `definitions`, or to fewer if there are no more.",
    )
    nothing = attempt(answer, "zebra", _shelf())
    expect(
        isinstance(nothing, str) and nothing.strip(),
        "silent_miss",
        "When nothing matches, return a sentence that tells the model to try other words.",
    )


@exercise(
    "15",
    main_path=True,
    praise="Both examples fit the schema, and both pings get through.",
    hints=[
        "An example is a dict of arguments. The first needs only `target`: a `mgmt` address.",
        "For the second, `device` is one customer router and `source` is its own LAN address. "
        "`target` is the other's LAN address. Leave out the `/25`.",
    ],
    solution="""
        def ping_examples():
            return [
                {"target": "198.51.100.11"},
                {"target": "203.0.113.129", "device": "ce1-hni", "source": "203.0.113.1"},
            ]
    """,
)
def ping_examples(answer: Any) -> None:
    inventory = course_inventory()
    ping = next(tool for tool in read_tools(SimulatedNetwork(inventory)) if tool.name == "ping")
    examples = attempt(answer)
    expect(
        isinstance(examples, list) and all(isinstance(each, dict) for each in examples),
        "not_examples",
        "Return a list of dicts, each with the arguments of one call. You returned `{got}`.",
        got=brief(examples),
    )
    for example in examples:
        try:
            result = ping(**ping.validate(example))
        except ToolError as error:
            fail(
                "example_refused",
                "`ping` refuses `{example}`: {error}",
                example=brief(example),
                error=in_learners_words(str(error)),
            )
        expect(
            result["reachable"],
            "example_fails",
            "`{example}` fits the schema, but gets no reply on a healthy network. It would teach "
            "the model to report a false outage. Read what `ping` says of `device` and `source`.",
            example=brief(example),
        )
    lans = {each.lan.split("/")[0] for each in inventory.values() if each.lan}
    expect(
        any(each.keys() == {"target"} for each in examples)
        and any({each["target"], each.get("source")} == lans for each in examples),
        "kind_missing",
        "Show both kinds of call: one with only `target`, and one from a customer's LAN address "
        "to the other site's.",
    )


QUIZ = [
    Question(
        "You defer 195 of 200 tools. What becomes smaller?",
        [
            Option("The request that you send", "It still carries all 200 definitions."),
            Option(
                "The prompt that the model reads",
                "The API holds a deferred definition back until a reference names it.",
                right=True,
            ),
            Option(
                "The set of tools that your code can run",
                "Your code has the same tools as before. Deferring is no access control.",
            ),
        ],
    ),
    Question(
        "A reply holds a `server_tool_use`, its search result and a `tool_use`. Which do you "
        "answer?",
        [
            Option("The first block", "The API ran that search itself. A result for it is a 400."),
            Option("The first block and the last", "The search has its result in the same reply."),
            Option(
                "The block at the end",
                "That call is yours to run. All three blocks go back in the history.",
                right=True,
            ),
        ],
    ),
    Question(
        "The search keeps missing a deferred tool. What is most likely to help?",
        [
            Option(
                "Describe it in the words that people ask with",
                "A search matches words, so the description must hold them.",
                right=True,
            ),
            Option("Move it to the top of the list", "A tool that matches no word is never found."),
            Option(
                "Give it a cache marker to keep it loaded",
                "A deferred tool is outside the prefix, and a marker on it is a 400.",
            ),
        ],
    ),
]
