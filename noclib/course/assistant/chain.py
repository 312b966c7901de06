"""The pieces of the learner's assistant, in order. A later piece may replace an earlier one.

They use only the standard library, `anthropic` and `jsonschema`, so they can leave as a script.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Piece:
    lesson: str
    name: str  # what it defines, and what its exercise's check is given
    exercise: str | None = None
    given: str = ""  # its code, if it is no exercise. The lesson has the same in a cell.


# Every piece may use these, and the globals MODEL and SYSTEM.
IMPORTS = """\
import getpass
import json
import re
from datetime import UTC, datetime
from pathlib import Path"""

SYSTEM = "You are a NOC assistant. Read the network's state with tools. Never guess."

TOOL = r'''class Tool:
    """A function and its definition, kept together."""

    def __init__(self, function, definition, writes=True):
        self.function = function
        self.definition = definition
        self.name = definition["name"]
        self.writes = writes

    def __call__(self, **arguments):
        return self.function(**arguments)

    def validate(self, arguments):
        """Return the arguments, or raise an error that says what is wrong with them."""
        # Imported here, because the import takes a second.
        from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators

        def pattern(validator, regex, value, schema):
            # In Python, $ also matches before a final newline, which is Enter to a router.
            if isinstance(value, str) and (value.endswith("\n") or not re.search(regex, value)):
                yield ValidationError(f"{value!r} does not match {regex!r}")

        # A schema allows arguments that it does not name, unless it says otherwise.
        schema = {"additionalProperties": False, **self.definition["input_schema"]}
        Validator = validators.extend(Draft202012Validator, {"pattern": pattern})
        errors = Validator(schema, format_checker=FormatChecker()).iter_errors(arguments)
        if problems := [f"{error.json_path}: {error.message}" for error in errors]:
            raise ValueError("; ".join(problems))
        return arguments'''

DENIAL = """\
def denial(call):
    text = "The operator denied this call. Do not try it again."
    return {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": True}"""

MASKED = r'''def masked(value):
    """Return a copy that JSON can hold, with the secrets hidden."""
    # Add the words that your routers use. "key" counts in "apikey", but not in "Turkey".
    key = "(?<!(?<![a-z])(?:tur|mon|don|hoc|joc))key"
    words = f"password|passwd|passphrase|secret|community|token|bearer|authorization(?! )|{key}"
    sign = f"(?i:(?:{words})s?)(?:(?![A-Za-z])|(?<=[a-z])(?=[A-Z]))"  # "keyId", not "keyboard"
    private_key = r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|\Z)"

    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, dict):
        safe = {}
        for name, each in value.items():
            label = masked(str(name)) if " " in str(name) else str(name)  # it may be a config line
            safe[label] = "<masked>" if re.search(sign, str(name)) else masked(each)
        return safe
    if isinstance(value, list | tuple):
        if not any(isinstance(each, str) and re.search(private_key, each) for each in value):
            return [masked(each) for each in value]
        value = "\n".join(map(str, value))  # the items are the lines of a private key
    text = re.sub(private_key, "<masked>", str(value))
    return re.sub(rf"({sign})(?:[:=]\s*)?.+", r"\1 <masked>", text)'''

CHAIN = (
    # Lesson 01
    Piece("01", "site_of", "site_of"),
    Piece("01", "site_tool", "site_tool"),
    # Lesson 03
    Piece("03", "Tool", given=TOOL),
    Piece("03", "run_tool", "run_tool"),
    Piece("03", "run_turn", "run_turn"),
    Piece("03", "run_loop", "run_loop"),
    # Lesson 04
    Piece("04", "safe_tool", "safe_tool"),
    Piece("04", "run_tool", given="run_tool = safe_tool"),
    Piece("04", "next_step", "next_step"),
    Piece("04", "run_loop", "careful_loop"),
    # Lesson 05
    Piece("05", "gate_call", "gate_call"),
    Piece("05", "denial", given=DENIAL),
    Piece("05", "masked", given=MASKED),
    Piece("05", "log_decision", "log_decision"),
    Piece("05", "run_loop", "guarded_loop"),
)
