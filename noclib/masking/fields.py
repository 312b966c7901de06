"""Find the value of a secret name, such as `password=X`."""

import functools
import re
from collections.abc import Iterator

from .words import (
    BGP_COMMUNITY,
    QUOTED,
    SENTENCE,
    Span,
    inside_quotes,
    lines_with_hints,
    looks_secret,
    pattern,
    word_set,
)

NAME = r"""(?:
    password | passwd | pwd | passphrase | secret | psk | key.?string | m[aậ]t.?kh[aẩ]u | token
    | (?: ssh | become | enable | auth | priv | admin | user | db ) [-_]?pass
    | (?: api | auth | authentication | priv | privacy | private | secret | shared | access | md5
        | encryption | tacacs | radius ) [-_]?key
    | community (?: [-_\ ]? (?: string | name | index | securityname ) )? | authorization
)"""
SECRET_NAME = pattern(rf"{NAME} (?: (?<!token)(?<!community)s | .?hash | \ \([^()]*+\) )? \Z")
HARMLESS_NAME = pattern(r"""
    (?: page | next | continuation | pagination ).?token
    | (?: bgp | ext | extended | large | send ).?community | /passwd
""")
SCHEME = pattern(r"(?: bearer | basic | token | digest | negotiate | ntlm | apikey | ssws ) \ ++")
# In {"name": "DB_PASSWORD", "value": ...}, one field names the other.
LABEL_FIELDS = ("name", "key", "parameterkey", "header")
VALUE_FIELDS = ("value", "parametervalue")

CLOSING_QUOTE = r"""["'`][.,:;)\]}]{0,9}(?:\s|$|")"""
# A bare value ends at a space, at the next field, or at the quote that closes the text around it.
# RouterOS breaks a long line with a backslash, even inside a value.
BARE = rf"(?> (?: \\\r?\n\ *+ | (?! {CLOSING_QUOTE} | [,;](?:\s|$) | [&;]\w++= ) \S )+ )"
VALUE = pattern(rf"(?!{CLOSING_QUOTE}) (?:{QUOTED}) | {BARE}")
REST_OF_LINE = pattern(rf"{BARE} (?> (?: [,;]?[ \t]++ {BARE} )* )")
FIELD = pattern(rf"""
    (?P<name>{NAME}) (?: ["']?[ \t]*+=(?!=)>? | ["'][ \t]*+: | [ \t]*+:(?=[ \t"']) ) [ \t]*+
""")
START_OF_NAME = pattern(r"(?: \b(?:snmp|bgp|extended|large)\  | (?<![\w./-])[\w./-]*+ )\Z")
LABELLED_FIELD = pattern(rf"""
    \b(?:{"|".join(LABEL_FIELDS)}) ["']?[:=]\ *+["']? (?P<name>[\w.-]{{1,80}}+) ["']?
    ,?\s*+ [-+]?\s*+ ["']?(?:{"|".join(VALUE_FIELDS)}) ["']?[:=]\ *+
""")
NO_VALUE = word_set("true false null none yes no enabled disabled { [ [] | |- > >-")
# As in a traceback: password = os.environ["DB_PASSWORD"]
CODE = re.compile(r"[a-z_][\w.]{0,80}+[(\[].{0,200}[)\]][ \t\r]*+$", re.MULTILINE)


@functools.lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    if name.count(" ") > 3 or (" " in name and not SENTENCE.isdisjoint(name.lower().split())):
        return False  # "Reset password" is the subject of a ticket
    return bool(SECRET_NAME.search(name[-80:])) and not HARMLESS_NAME.search(name)


def secret_start(name: str, value: str) -> int | None:
    """Where the secret begins in the value of this name, if there is one."""
    if not value or not is_secret_name(name):
        return None
    name = name.lower()
    if name.endswith("authorization"):  # it may also be a right, such as read-only
        scheme = SCHEME.match(value)
        return scheme.end() if scheme else 0 if looks_secret(value.split(" ")[0]) else None
    if "community" in name and "snmp" not in name and BGP_COMMUNITY.match(value):
        return None
    return None if name in ("pwd", "oldpwd") and value.startswith("/") else 0


def in_fields(text: str) -> Iterator[Span]:
    """`password=X`, `"api_key": "X"`, `Password: X`, and a name and a value as two fields."""
    fields = [
        field for line in lines_with_hints(text) for field in FIELD.finditer(text, *line.span())
    ]
    if "value" in text.lower():
        fields = sorted([*fields, *LABELLED_FIELD.finditer(text)], key=re.Match.end)
    at = 0
    for field in fields:
        if field.end() < at:  # inside the value before it
            continue
        before = text[max(field.start() - 40, 0) : field.start()].rpartition("\n")[2]
        name = field["name"]
        if field.re is FIELD and (prefix := START_OF_NAME.search(before)):
            name = prefix[0] + name
        if not is_secret_name(name) or not (value := VALUE.match(text, field.end())):
            continue
        start, end = inside_quotes(text, *value.span())
        if start == value.start():
            end = _bare_end(text, before, field[0], value)
        at = max(value.end(), end)
        offset = secret_start(name, text[start:end])
        if offset is not None:
            yield start + offset, end


def _bare_end(text: str, before: str, field: str, value: re.Match[str]) -> int:
    """Where a value without quotes ends. If it is no secret, that is where it starts."""
    start, word = value.start(), value[0].lower()
    if word.rstrip(").,}") in NO_VALUE:
        return start
    if "=" in field:
        return start if field.endswith(" ") and CODE.match(text, start) else value.end()
    if field.rstrip(": \t").endswith(("'", '"')):  # a number or an object, in JSON
        return start
    if scheme := SCHEME.match(text, start):
        token = VALUE.match(text, scheme.end())
        return token.end() if token else start
    rest = text[start : start + 200].partition("\n")[0].lower().split()
    is_sentence = not looks_secret(word) and not SENTENCE.isdisjoint(rest)
    if word.endswith(":") and not looks_secret(word):
        return start
    is_yaml = before.lstrip("+-").startswith(" ") and word not in SENTENCE
    if is_sentence and not is_yaml:
        return start
    if re.fullmatch(r"[-+<>!\d: \t]*+[\w.-]*+", before) and "community" not in field.lower():
        line = REST_OF_LINE.match(text, start)  # the name begins its line, as in YAML
        return line.end() if line else start
    is_secret = len(rest) == 1 or looks_secret(word) or "community" in field.lower()
    return value.end() if is_secret else start
