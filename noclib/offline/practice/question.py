"""Read a question as clauses, each with what it is about and the values that it mentions."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from . import lexicon
from .words import Word, fold, read_words, shape_of, tidy, word_set

MOST_CLAUSES = 12
MOST_VALUES = 25

# Words that do not start a new request after "and".
NO_TOPIC = lexicon.GRAMMAR | lexicon.WEAK | {"subject", "body", "priority", "high", "low"}

# "Email of…?", "open tickets?" and "send 4 pings" ask for no change.
NO_CHANGE = re.compile(
    r"\b(email (address|of|for|cua)|open \w+s\b|la gi|take a look|(update|send|bring) me"
    r"|(send|gui) (\w+ ){0,2}(ping|packet|goi|icmp))"
)

# These ask about a change, and not for it.
WONDERING = re.compile(
    r"\b(co sao|thi sao|chua|co nen|anh huong|(nhu the|cach) nao|(can|could|would|will) (i|we))\b"
)

# These reach to the end of their sentence: "don't ping A or shut B".
HEDGE = re.compile(r"\b(don'?t|do not|never|should (i|we)|how (do|can|to)|co nen|^dung)\b")

# What follows one of these is a message to pass on, not more of the request.
DICTATION = re.compile(
    r"(?i)(?:\b(?:saying(?: that)?|to say(?: that)?|(?:and |to )?tell(?:ing)? them(?: that)?|that"
    r"|about|because|(?:báo |bao |nói |noi )?(?:rằng|rang)|báo|(?:với )?nội dung|noi dung|về|vì)"
    r":?|:|(?= their | your )) +(?=[^\"“'\s])"
)


@dataclass(frozen=True)
class Value:
    """Something that could be an argument."""

    text: str
    kind: str  # a shape; or "name", "unit", "quoted", "prose"; or "word", which is only a guess
    before: tuple[str, ...] = ()  # the meanings of the words on each side
    after: tuple[str, ...] = ()
    origin: bool = False  # where something starts: "from A", "can A reach B"


@dataclass
class Clause:
    text: str
    meanings: list[str] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    action: str = ""  # the verb, when the clause asks for a change
    plural: bool = False
    sought: str = ""
    which: str = ""  # the X of "which X…?"
    conditions: list[str] = field(default_factory=list)  # what those X must have
    faults_only: bool = False  # of many results, only what is down is wanted

    @property
    def topics(self) -> list[str]:
        return [m for m in dict.fromkeys(self.meanings) if m not in lexicon.GRAMMAR]

    @property
    def shut_only(self) -> bool:
        """True for "which port was shut?": the far end is down too, but nobody shut it."""
        named = any(value.kind == "interface" for value in self.values)
        asked = self.which == "interface" and {"set", "down"} <= set(self.meanings)
        return asked and not self.action and not named and "not" not in self.meanings

    @property
    def sure_values(self) -> list[Value]:
        return [value for value in self.values if value.kind != "word"]


def read_question(text: str, vietnamese: bool, vocabulary: set[str]) -> list[Clause]:
    """`vocabulary` holds the words of the tools: those are topics, not names."""
    text = tidy(text)
    clauses: list[Clause] = []
    groups = _split(read_words(text, vietnamese), vocabulary)[:MOST_CLAUSES]
    for at, words in enumerate(groups):
        start = words[0].start
        end = groups[at + 1][0].start if at + 1 < len(groups) else len(text)
        action = (
            "" if HEDGE.search(fold(re.split(r"[.?!;] ", text[:start])[-1])) else _action(words)
        )
        dictated = DICTATION.search(text, start) if action in ("send", "email", "create") else None
        if dictated:
            words = [w for group in groups[at:] for w in group if w.start < dictated.start()]
        clause = Clause(text[start:end], action=action, values=_values(words, vocabulary))
        clause.meanings = [meaning for word in words for meaning in word.meanings]
        clause.meanings += [action] if action and action not in clause.meanings else []
        clause.meanings += ["interface" for value in clause.values if value.kind == "interface"]
        clause.plural = any(
            word.meanings == ("device",) and (word.text.endswith("s") or fold(after.text) == "nao")
            for word, after in pairwise([*words, Word("", 0)])
        )
        clause.which = _which(words)
        _find_sought(clause)
        clauses.append(clause)
        if dictated:
            clause.values.append(Value(text[dictated.end() :].strip(), "prose"))
            break
    return clauses


def _which(words: list[Word]) -> str:
    """The noun of "which PE routers", "how many ports" or "router nào"."""
    for at, word in enumerate(words):
        said = fold(word.text)
        if said == "nao":
            near = words[max(at - 2, 0) : at][::-1]
        elif said in ("which", "what", "any") or word.meanings == ("list",):
            near = words[at + 1 : at + (3 if said == "what" else 5)]
        else:
            continue
        for other in near:
            if other.meanings and other.meanings[0] not in {*lexicon.ROLES, *lexicon.GRAMMAR}:
                if other.known:
                    return other.meanings[0]
            elif fold(other.text) in ("is", "are", "the"):
                break
    return ""


def _find_sought(clause: Clause) -> None:
    """In "which routers run junos?", "junos" is not a name but something to look for."""
    running = re.search(r"\b(?:runs?|running|chay) ([\w-]+)", fold(clause.text))
    sought = [value for value in clause.values if running and fold(value.text) == running[1]]
    if clause.plural and sought:
        clause.sought = fold(sought[0].text)
        clause.values.remove(sought[0])
        clause.meanings.append("os")


def _is_topic(word: Word, vocabulary: set[str]) -> bool:
    return any((word.known or m in vocabulary) and m not in NO_TOPIC for m in word.meanings)


def _split(words: list[Word], vocabulary: set[str]) -> list[list[Word]]:
    """Split at "and" and at punctuation, but keep "ping A and B" in one piece."""
    pieces: list[list[Word]] = [[]]
    for word in words:
        if word.meanings == ("and",) and word.text.lower() not in ("còn", "con"):
            pieces.append([])
        pieces[-1].append(word)
        if word.shape == "mark":
            pieces.append([])
    groups: list[list[Word]] = []
    has_topic = False
    for piece in (_as_setting(_as_resizing(piece)) for piece in pieces if piece):
        topical = any(_is_topic(word, vocabulary) for word in piece)
        if not groups or (topical and (has_topic or _action(piece))):
            groups.append([])
        groups[-1] += piece
        has_topic = has_topic or topical
    return groups


def _as_resizing(words: list[Word]) -> list[Word]:
    """Read "tăng MTU của eth2 lên 9000" as "set … to". "By 500" does not say what to set."""
    verb = next((word for word in words if fold(word.text) in lexicon.RESIZING_VERBS), None)
    if verb is None or not any(word.shape == "interface" for word in words):
        return words
    if any("ticket" in word.meanings for word in words):  # "raise a ticket to set eth2 to 9000"
        return words
    links = lexicon.RESIZING_VERBS[fold(verb.text)].split()
    for link, number in pairwise(words):
        said = fold(link.text)
        if number.shape == "number" and said in links:
            senses = {verb: "set by" if said in ("by", "them", "di", "bot") else "set", link: "to"}
            return [
                replace(w, meanings=(senses[w],), known=True) if w in senses else w for w in words
            ]
    return words


def _as_setting(words: list[Word]) -> list[Word]:
    """Read "đặt MTU của eth2 thành 1500" as "set … to", and leave "đặt 2 SFP-10G-LR" an order."""
    shapes = {word.shape for word in words}
    into = [word for word in words if fold(word.text) == "thanh"]
    verbs = [
        word
        for word, following in pairwise(words)
        # "Chuyển sang eth2" only moves on to another subject.
        if word.text.lower() in lexicon.SETTING_VERBS and following.meanings != ("to",)
    ]
    if not verbs or not ("interface" in shapes or (into and "host" in shapes)):
        return words
    senses = dict.fromkeys(verbs, "set") | dict.fromkeys(into, "to")
    return [replace(w, meanings=(senses[w],), known=True) if w in senses else w for w in words]


def _action(words: list[Word]) -> str:
    """The verb of "shut eth2" or "could you send…", but not of "is eth2 shut?"."""
    said = fold(" ".join(word.text for word in words))
    if WONDERING.search(said):
        return ""
    for word, following in pairwise([*words, Word("", 0)]):
        if word.text.lower() == "tell" and (following.text.istitle() or following.shape == "email"):
            return "send"
        verb = word.meanings[0] if word.meanings else ""
        if verb in lexicon.ACTIONS:
            return "" if NO_CHANGE.search(said) else verb
        if word.shape != "mark" and not word_set(lexicon.POLITE) >= set(fold(word.text).split()):
            break
    return ""


def _kind(words: list[Word], at: int, vocabulary: set[str]) -> str:
    word = words[at]
    following = words[at + 1] if at + 1 < len(words) else Word("", 0)
    plain = fold(word.text)
    if word.shape:
        return "" if word.shape == "mark" else word.shape
    if plain in ("once", "twice") or (
        plain in lexicon.NUMBER_WORDS and {"count", "order", "day"} & set(following.meanings)
    ):
        return "number"
    familiar = word.known or word.meanings[0] in vocabulary
    if word.text.isupper() and len(word.text) == 3 and not word.known:
        # "USD" is a value, but "BGP" in a tool's description is a topic.
        previous = words[at - 1] if at else Word("", 0)
        measured = previous.shape == "number" or ("to",) in (previous.meanings, following.meanings)
        return "unit" if measured or not familiar else ""
    if word.text.istitle() and len(word.text) > 1:
        opens = at == 0 or words[at - 1].shape == "mark"
        beside = following.text.istitle() or (at > 1 and words[at - 1].text.istitle())
        if not familiar or (not opens and beside and following.shape in ("", "mark")):
            return "word" if opens and not beside else "name"
    # A verb cannot follow a name directly, so "books" in "mekong books" is part of the name.
    if at and word.meanings == ("create",) and not words[at - 1].known and not words[at - 1].shape:
        return "word"
    return "" if familiar else "word"


def _values(words: list[Word], vocabulary: set[str]) -> list[Value]:
    kinds = [_kind(words, at, vocabulary) for at in range(len(words))]
    values: list[Value] = []
    # Neighbouring words make one name: "Lotus Cafe", "da nang".
    runs = groupby(range(len(words)), lambda i: kinds[i] if kinds[i] in ("name", "word") else i)
    for _, run in runs:
        places = list(run)
        first, last, kind = places[0], places[-1], kinds[places[0]]
        if not kind:
            continue
        text = " ".join(words[at].text for at in places)
        if kind == "number":
            text = str(lexicon.NUMBER_WORDS.get(fold(text), text)).replace(",", "")
        elif kind == "quoted":
            kind = shape_of(text) or kind
        earlier = [w.meanings for w in words[max(first - 2, 0) : first]]
        before = earlier[-1] if earlier else ()
        if before in ((), ("device",), ("ip",)) and earlier and not words[first - 1].shape:
            before = earlier[0] + before
        after = words[last + 1].meanings if last + 1 < len(words) else ()
        origin = "from" in before or "between" in before or _is_sender(words, kinds, last)
        values.append(Value(text, kind, before, after, origin))
    return values[:MOST_VALUES]


def _is_sender(words: list[Word], kinds: list[str], at: int) -> bool:
    """True for A in "can A ping B" and in "ping A to B"."""
    if kinds[at] not in ("host", "code", "name", "word"):
        return False
    linked = False
    for word, kind in zip(words[at + 1 : at + 8], kinds[at + 1 : at + 8], strict=True):
        if word.shape == "mark" or {"from", "and"} & set(word.meanings):
            return False
        if kind and kind != "number":
            return linked and (kind == "word") == (kinds[at] == "word")
        linked = linked or bool({"ping", "to"} & set(word.meanings))
    return False
