"""Schema design."""

import inspect
import json
import re
from collections.abc import Sequence
from typing import Any

from noclib.agent.schemas import BadArguments, WrittenParameters
from noclib.agent.tools import Tool
from noclib.course.checking.exercise import brief, exercise, expect, fail
from noclib.course.checking.trial import Json, attempt, opening, request_for
from noclib.display.quiz import Option, Question
from noclib.display.transcript import as_plain
from noclib.display.validation import in_learners_words
from noclib.errors import NocError
from noclib.offline import first_violation
from noclib.translation import N_, _, composed

MIN_WORDS = 10  # three very short sentences; the check cannot judge their sense
JSON_TYPES = ("string", "integer", "number", "boolean", "array", "object")
Sample = tuple[Json, str, str]  # arguments that must be refused, the mistake, and the advice


@exercise(
    "01",
    main_path=True,
    praise="Nothing in it knows about models. A tool starts as an ordinary function.",
    hints=[
        '`device.split("-")[-1]` is the part after the last dash. Look that up in `SITES`.',
        'With that part in `code`, write `if code not in SITES: raise ValueError("Unknown site")`. '
        'Then return `{"device": device, "site": SITES[code]}`.',
    ],
    solution="""
        SITES = {"hni": "Hanoi", "dng": "Da Nang", "hcm": "Ho Chi Minh City"}


        def site_of(device):
            code = device.split("-")[-1]
            if code not in SITES:
                raise ValueError(f"No site is known for {device}.")
            return {"device": device, "site": SITES[code]}
    """,
)
def site_of(answer: Any) -> None:
    known = {"p2-dng": "Da Nang", "pe1-hni": "Hanoi", "ce12-hcm": "Ho Chi Minh City"}
    for device, site in known.items():
        got, right = attempt(answer, device), {"device": device, "site": site}
        expect(got is not None, "no_return", "Your function returned `None`. Is `return` missing?")
        expect(
            got == right,
            "wrong_site",
            "For `{device}`, return `{right}`. You gave `{got}`.",
            device=device,
            right=json.dumps(right),
            got=brief(got),
        )
    expect(
        "device" in inspect.signature(answer).parameters,
        "wrong_parameter",
        "Keep the parameter's name, `device`. A model gives its arguments by name.",
    )
    for device in ("pe3-hue", "router", "hni1-hue", "p1-dngx"):
        try:
            got = answer(device)
        except (NameError, NotImplementedError, TypeError):
            raise  # a slip or the starter's line, and no refusal
        except LookupError as error:
            expect(
                " " in str(error) and "out of range" not in str(error),
                "bare_error",
                "For `{device}`, your function stops with `{error}`, which tells a model nothing. "
                'Test the code with `in`, and `raise ValueError("Unknown site")`.',
                device=device,
                error=repr(error),
            )
            continue
        except Exception:
            continue
        fail(
            "guessed",
            "`{device}` ends in no code of `SITES`, and you returned `{got}`. Use `raise`: a "
            "model takes whatever a tool returns as a fact.",
            device=device,
            got=brief(got),
        )


@exercise(
    "01",
    main_path=True,
    praise="A function for your code, and a definition for the model: together they are a tool.",
    hints=[
        "Follow `get_device_tool`. The name is `site_of`, and its one field is `device`.",
        'Try `"Find the site of a device. Use it when asked where a router is. Returns the '
        'city."` In `properties`, `device` needs a `"type"`, and a `"description"` with an '
        "example.",
    ],
    solution="""
        site_tool = {
            "name": "site_of",
            "description": (
                "Find the site of a device. Use it when asked where a router is. Returns the city."
            ),
            "input_schema": {
                "type": "object",
                "properties": {
                    "device": {"type": "string", "description": "The device's name, e.g. pe1-hni"},
                },
                "required": ["device"],
            },
        }
    """,
)
def site_tool(answer: Any) -> None:
    fields = _expect_definition(answer, "site_of", ["device"])
    _expect_subject(answer, "site|city|where|locat|place|thành phố|địa điểm|vị trí|đâu")
    _expect_samples(
        answer,
        accepted=[{"device": "p2-dng"}, {"device": "ce12-hcm"}],
        refused=[
            ({}, "not_required", N_("List `device` under `required`.")),
            ({"device": 7}, "wrong_type", N_('Give `device` the type `"string"`.')),
        ],
    )
    expect(
        re.search(r"\w-(hni|dng|hcm)\b", json.dumps(fields["device"])),
        "no_example",
        "Put an example name, such as pe1-hni, in the description of `device`. It shows the "
        "model what to send.",
    )


@exercise(
    "01",
    main_path=True,
    praise="Its schema lets in only a sensible ping. No check can judge prose, so reread yours.",
    hints=[
        "Follow `show_tool`. `properties` needs two entries, and `required` only one.",
        'A whole number is `"type": "integer"`. Bounds are `"minimum"` and `"maximum"`, and '
        'the default is `"default"`. They all sit beside the field\'s `"description"`.',
    ],
    solution="""
        ping_tool = {
            "name": "ping",
            "description": (
                "Ping an IP address. Use it when asked whether a device is up or reachable. "
                "Returns the packets sent and received."
            ),
            "input_schema": {
                "type": "object",
                "properties": {
                    "target": {
                        "type": "string",
                        "description": "An IP address, never a name, e.g. 198.51.100.11",
                    },
                    "count": {
                        "type": "integer",
                        "description": "How many packets to send, e.g. 5",
                        "minimum": 1,
                        "maximum": 10,
                        "default": 3,
                    },
                },
                "required": ["target"],
            },
        }
    """,
)
def ping_tool(answer: Any) -> None:
    fields = _expect_definition(answer, "ping", ["target", "count"])
    _expect_subject(answer, "ping|icmp|reach|packet|echo|gói")
    ip = {"target": "192.0.2.7"}
    _expect_samples(
        answer,
        accepted=[ip, ip | {"count": 1}, ip | {"count": 10}],
        refused=[
            ({"count": 3}, "not_required", N_("List `target` under `required`.")),
            ({"target": 7}, "wrong_type", N_('Give `target` the type `"string"`.')),
            (ip | {"count": 2.5}, "not_integer", N_('Give `count` the type `"integer"`.')),
            (ip | {"count": "3"}, "not_integer", N_('Give `count` the type `"integer"`.')),
            (ip | {"count": 0}, "no_minimum", N_("Give `count` a `minimum` of 1.")),
            (ip | {"count": 11}, "no_maximum", N_("Give `count` a `maximum` of 10.")),
        ],
    )
    _expect_default(fields, "count", 3)
    expect(
        re.search(r"\d+\.\d+\.\d+\.\d+", json.dumps(fields["target"])),
        "no_example",
        "Put an example address, such as 198.51.100.11, in the description of `target`. "
        "Without one, a model may well send a device's name.",
    )
    said = f"{answer['description']} {fields['target']['description']}"
    expect(
        re.search(r"\bIP|address|địa chỉ", composed(said), re.I),
        "ip_not_said",
        "Say in a description that `target` is an IP address.",
    )


@exercise(
    "01",
    praise="One field takes two forms, and your description shows the model both.",
    hints=[
        'No type means "an email or an order id". `query` is a string, and its description '
        "does the rest.",
        'For `query`, try `"An email or an order id, e.g. orders@lotus.example or ORD-1001"`. '
        "`limit` is much like `count` in your ping tool.",
    ],
    solution="""
        orders_tool = {
            "name": "search_orders",
            "description": (
                "Search the shop's orders. Use it when asked what a customer ordered or where "
                "an order is. Returns each order's id, date, status and items."
            ),
            "input_schema": {
                "type": "object",
                "properties": {
                    "query": {
                        "type": "string",
                        "description": "An email or an order id, e.g. it@bamboo.example, ORD-1001",
                    },
                    "limit": {
                        "type": "integer",
                        "description": "The most orders to return, e.g. 10",
                        "minimum": 1,
                        "default": 5,
                    },
                },
                "required": ["query"],
            },
        }
    """,
)
def orders_tool(answer: Any) -> None:
    fields = _expect_definition(answer, "search_orders", ["query", "limit"])
    _expect_subject(answer, "order|purchase|đơn")
    order = {"query": "ORD-2044"}
    _expect_samples(
        answer,
        accepted=[order, {"query": "office@mekong.example"}, order | {"limit": 1}],
        refused=[
            ({"limit": 5}, "not_required", N_("List `query` under `required`.")),
            ({"query": 2044}, "wrong_type", N_('Give `query` the type `"string"`.')),
            (order | {"limit": 2.5}, "not_integer", N_('Give `limit` the type `"integer"`.')),
            (order | {"limit": 0}, "no_minimum", N_("Give `limit` a `minimum` of 1.")),
        ],
    )
    _expect_default(fields, "limit", 5)
    said = json.dumps(fields["query"])
    expect(
        re.search(r"\w@\w", said) and re.search(r"ORD-\d", said, re.I),
        "one_form_only",
        "`query` takes two forms, and the model learns them only from you. Its description needs a "
        "real sample of each, such as orders@lotus.example and ORD-1001.",
    )


@exercise(
    "01",
    praise="One function gave the name, the description, the schema and the work.",
    hints=[
        "Three things are missing: the docstring, the bounds in the annotation, and the body.",
        "The annotation is `Annotated[int, Field(ge=8, le=30)]`. Describe the parameter under "
        "`Args:` in the docstring, as `port_speed` does.",
    ],
    solution='''
        @noclib.tool(writes=False)
        def count_hosts(prefix_length: Annotated[int, Field(ge=8, le=30)]) -> dict:
            """Count the hosts that fit in an IPv4 subnet. Use it when asked how big a subnet is.
            Returns the number of usable addresses.

            Args:
                prefix_length: The number after the slash, e.g. 24.
            """
            return {"hosts": 2 ** (32 - prefix_length) - 2}
    ''',
)
def count_hosts(answer: Any) -> None:
    for length, hosts in [(24, 254), (30, 2), (8, 16_777_214)]:
        got = attempt(answer, length)
        expect(
            got == {"hosts": hosts},
            "wrong_count",
            'For a /{length}, return `{{"hosts": {hosts}}}`: every address but the first and '
            "the last. You gave `{got}`.",
            length=length,
            hosts=hosts,
            got=brief(got),
        )
    expect(
        isinstance(answer, Tool),
        "not_a_tool",
        "Put `@noclib.tool(writes=False)` above the function.",
    )
    _expect_definition(answer.definition, "count_hosts", ["prefix_length"])
    _expect_samples(
        answer.definition,
        accepted=[{"prefix_length": 8}, {"prefix_length": 30}],
        refused=[
            ({}, "not_required", N_("Give `prefix_length` no default.")),
            ({"prefix_length": 24.5}, "not_integer", N_("Make `prefix_length` an `int`.")),
            ({"prefix_length": 7}, "no_minimum", N_("Add `ge=8` to the `Field`.")),
            ({"prefix_length": 31}, "no_maximum", N_("Add `le=30` to the `Field`.")),
        ],
    )


def _expect_definition(answer: Any, name: str, wanted: Sequence[str]) -> Json:
    """Check what every tool needs, and return the schema's fields."""
    expect(isinstance(answer, dict), "not_a_dict", "A definition is a dict with three keys.")
    try:
        json.dumps(answer)
    except TypeError:
        fail("not_json", 'A definition is JSON: write `"string"`, not `str`, and lists, not sets.')
    _expect_spelling(answer.get("input_schema"))
    if violation := first_violation(request_for(opening()) | {"tools": [as_plain(answer)]}):
        fail("refused", "The API would refuse this tool: {message}", message=violation.message)
    expect(answer["name"] == name, "wrong_name", 'Name the tool `"{name}"`.', name=name)
    words = len((answer.get("description") or "").split())
    expect(
        words >= MIN_WORDS,
        "thin_description",
        "The description has {words} words, and the model has nothing else to go on. Write three "
        "sentences, {least} words or more: what the tool does, when to use it, what it returns.",
        words=words,
        least=MIN_WORDS,
    )
    fields: Json = answer["input_schema"].get("properties") or {}
    expect(
        set(fields) == set(wanted),
        "wrong_fields",
        "`properties` should hold {wanted}. Yours holds {got}.",
        wanted=", ".join(f"`{field}`" for field in wanted),
        got=", ".join(f"`{field}`" for field in fields) or _("nothing"),
    )
    for field in wanted:
        expect(
            fields[field].get("description"),
            "field_undescribed",
            "`{field}` has no description. Say what it is, and give an example.",
            field=field,
        )
    return fields


def _expect_spelling(schema: Any) -> None:
    """Name the slips for which the API says only that the schema is invalid."""
    if not isinstance(schema, dict) or not isinstance(schema.get("properties"), dict):
        return
    expect(
        isinstance(schema.get("required", []), list | tuple),
        "required_not_a_list",
        "`required` is a list of names, even when there is only one. Add the square brackets.",
    )
    expect(
        "required" not in schema["properties"],
        "required_misplaced",
        "`required` is inside `properties`, and belongs beside it. Close `properties` first.",
    )
    for field, rules in schema["properties"].items():
        expect(
            isinstance(rules, dict),
            "field_not_a_dict",
            "`{field}` needs a dict of its own, with a `type` and a `description`.",
            field=field,
        )
        kind = rules.get("type")
        expect(
            not isinstance(kind, str) or kind in JSON_TYPES,
            "unknown_type",
            "`{field}` has the type `{kind}`, which JSON Schema lacks. Use one of: {types}.",
            field=field,
            kind=kind,
            types=", ".join(JSON_TYPES),
        )


def _expect_subject(answer: Json, words: str) -> None:
    expect(
        re.search(words, composed(answer["description"]), re.I),
        "off_subject",
        "The description does not seem to be about `{name}`. Begin with what this tool does.",
        name=answer["name"],
    )


def _expect_samples(answer: Json, accepted: Sequence[Json], refused: Sequence[Sample]) -> None:
    try:
        validator = WrittenParameters(answer["input_schema"])
    except NocError as error:
        fail("refused", "{error}", error=in_learners_words(str(error)))
    for arguments in accepted:
        try:
            validator.validate(arguments)
        except BadArguments as error:
            fail(
                "too_strict",
                "Your schema refuses `{arguments}`, which is a fair call: {reason}.",
                arguments=json.dumps(arguments),
                reason=in_learners_words(str(error)),
            )
    for arguments, code, advice in refused:
        try:
            validator.validate(arguments)
        except BadArguments:
            continue
        fail(
            code,
            "Your schema lets `{sent}` in. {advice}",
            sent=json.dumps(arguments),
            advice=_(advice),
        )


def _expect_default(fields: Json, field: str, default: int) -> None:
    expect(
        fields[field].get("default") == default,
        "no_default",
        'Tell the model what happens when it leaves `{field}` out: add `"default": {default}`.',
        field=field,
        default=default,
    )


QUIZ = [
    Question(
        "An assistant keeps picking the wrong one of two tools. What do you look at first?",
        [
            Option(
                "The descriptions that you gave them",
                "They are what the model chooses by. Say when to use each tool.",
                right=True,
            ),
            Option("The Python code inside them", "The model never sees the code."),
            Option(
                "What they return",
                "That matters later, but the choice is made before any result exists.",
            ),
        ],
    ),
    Question(
        "`limit` should be optional, and 5 when it is left out. What does that take?",
        [
            Option(
                'Only "default": 5 in the schema',
                "The API fills in nothing, so your code would get no `limit`.",
            ),
            Option(
                'Listing it under "required" with a default of 5',
                "A required field is not optional, whatever its default.",
            ),
            Option(
                "Not requiring it, and a default in your code",
                'Your code supplies the 5. `"default"` only tells the model so.',
                right=True,
            ),
        ],
    ),
    Question(
        "Why is `topic` an enum, and not any command?",
        [
            Option("A schema cannot describe free text", 'It can: that is `"type": "string"`.'),
            Option(
                "It limits what the tool can do",
                "The model sees the exact choices, and your code has only those to allow.",
                right=True,
            ),
            Option("An enum makes the field required", "Only `required` does that."),
        ],
    ),
]
