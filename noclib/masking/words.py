"""What the finders share: how to tell a word of a sentence from a secret."""

import re
from collections.abc import Iterator

MASK = "<masked>"
Span = tuple[int, int]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.MULTILINE | re.VERBOSE)


# Text with none of these holds no secret that a finder knows. A new rule may need a new hint.
HINTS = word_set(r"""
    pass pwd secret psk key token auth priv community snmp trap-group hash encrypt cipher esp
    securityname createuser bearer curl khau ẩu \u :// $ %# %@ pin= cak zerotier addresses=
    -operator -admin model:
""")
ANY_HINT = re.compile("|".join(map(re.escape, sorted(HINTS))))
# Words that a sentence has and a command does not.
SENTENCE = word_set("""
    a an the this that these your our their my its it we you they is was are were be been has have
    had does did must may can cannot could will would should not and or but if when because for from
    of on in into to with by at as after before too please
    accepted change changed created denied expired expires failed failure forgot forgotten found
    incorrect invalid lost mismatch missing rejected required reset rotate rotated timeout update
    updated wrong
    của cho là không bị đã và cần được khi với sai quên đổi cấp lại
""")
# A quoted string. If the text was cut off, the string ends with the line.
QUOTED = "|".join(
    rf"{quote}(?>(?:\\\r\n|\\[\s\S]|[^{quote}\\\r\n]|{quote}(?=\w))*){quote}?" for quote in "\"'`"
)
PLAIN_WORD = re.compile(r"[^\W\d_]++(?>(?:[-'/][^\W\d_]++)*)[.,:;?!)]*+(?>(?:</\w++>)*)")
TOO_LONG_FOR_A_WORD = re.compile(r"[A-Za-z0-9+=]{24,}+")
BGP_COMMUNITY = pattern(r"""
    [\w.-]*+:[\w.]*?\d | \d++(?![^\s,;])
    | (?: no.?export | no.?advertise | no.?peer | local.?as | internet | graceful.?shutdown
        | blackhole | accept.?own | none )(?!\w)
""")


def has_hint(text: str) -> bool:
    return bool(ANY_HINT.search(text.lower()))


def lines_with_hints(text: str) -> Iterator[re.Match[str]]:
    return (line for line in re.finditer(r"[^\r\n]++", text) if has_hint(line[0]))


def inside_quotes(text: str, start: int, end: int) -> Span:
    """The span without the quotes around it, so that the quotes stay in the masked text."""
    if text[start] not in "\"'`":
        return start, end
    return start + 1, end - (end - start > 1 and text[end - 1] == text[start])


def looks_secret(word: str) -> bool:
    """It is not a word, a short number, a date, an address or a path."""
    if TOO_LONG_FOR_A_WORD.fullmatch(word):
        return True
    ordinary = r"\d{1,4}\W?|\d++(?>(?:[-.:/]\d++)+)\W?|[(/].*|\W++"
    return not (PLAIN_WORD.fullmatch(word) or re.fullmatch(ordinary, word))
