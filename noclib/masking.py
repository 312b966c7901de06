"""Hide passwords, keys and SNMP communities before a model, a screen or a log sees them.

A secret is known by its place: in a config line, under a secret name, or in a secret column.
A few are known by their own form, such as a private key. All other text stays as it is, so a
secret in a sentence ("log in with hunter2") passes through.

Each finder below yields the spans of the secrets in a text, and changes nothing. In the patterns,
`++` and `*+` never give back what they took and each gap has a limit, so time stays linear.
"""

import bisect
import contextlib
import functools
import json
import re
from collections.abc import Iterator
from typing import Any

MASK = "<masked>"
Span = tuple[int, int]


def mask(text: str) -> str:
    """Return the text with each secret replaced by MASK. JSON stays valid JSON."""
    return _mask_text(text, set())


def mask_data(value: object) -> Any:
    """Return a copy of JSON data, with its strings masked and the value of a secret key hidden."""
    return _mask_data(value, set())


def secrets_in(value: object) -> set[str]:
    """The strings that `mask_data` would hide, for scrubbing text that quotes them bare."""
    hidden: set[str] = set()
    _mask_data(value, hidden)
    return hidden - {"", MASK}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.MULTILINE | re.VERBOSE)


# Text with none of these holds no secret that a finder knows. A new rule may need a new hint.
HINTS = _words(r"""
    pass pwd secret psk key token auth priv community snmp trap-group hash encrypt cipher esp
    securityname createuser bearer curl khau ẩu \u :// $ %# %@ pin= cak zerotier addresses=
    -operator -admin model:
""")
ANY_HINT = re.compile("|".join(map(re.escape, sorted(HINTS))))
# Words that a sentence has and a command does not.
SENTENCE = _words("""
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
    rf"{quote}(?:\\\r\n|\\[\s\S]|[^{quote}\\\r\n]|{quote}(?=\w))*+{quote}?" for quote in "\"'`"
)
PLAIN_WORD = re.compile(r"[^\W\d_]++(?:[-'/][^\W\d_]++)*+[.,:;?!)]*+(?:</\w++>)*+")
BGP_COMMUNITY = _pattern(r"""
    [\w.-]*+:[\w.]*?\d | \d++(?![^\s,;])
    | (?: no.?export | no.?advertise | no.?peer | local.?as | internet | graceful.?shutdown
        | blackhole | accept.?own | none )(?!\w)
""")


def _has_hint(text: str) -> bool:
    return bool(ANY_HINT.search(text.lower()))


def _lines_with_hints(text: str) -> Iterator[re.Match[str]]:
    return (line for line in re.finditer(r"[^\r\n]++", text) if _has_hint(line[0]))


def _inside_quotes(text: str, start: int, end: int) -> Span:
    """The span without the quotes around it, so that the quotes stay in the masked text."""
    if text[start] not in "\"'`":
        return start, end
    return start + 1, end - (end - start > 1 and text[end - 1] == text[start])


# ---- Config lines ----

# The first word of a command that can hold a secret. `snmp` also stands for `snmp-server`.
COMMANDS = _words("""
    aaa ap apply area authentication bfd bgp client config configure create createuser crypto cts
    digest domain dot1x enable failover glbp hsrp hwtacacs ike ikev1 ikev2 ip ipsec ipv6 isakmp isis
    l2tp ldap ldp line local mgmtuser mpls msdp neighbor net nhrp ntp nv ospf ospfv3 peer ppp pptp
    radius rip rocommunity rocommunity6 rwcommunity rwcommunity6 security server set sip smtp snmp
    snmpv3 sntp standby super tacacs user username vpdn vrrp vtp wlan wpa
""")
# A secret follows a keyword.
KEYWORD = _pattern(r"""
    key | cak | (?!nopassword|--) [\w-]*? (?:
        password6? | passwd | passphrase | secret | psk | pwd | phash | (?:auth|priv)[-_]pass
        | password-(?:value|encrypt|encrypted) | key-?string | key-octet-string | key-value
        | community-string | securityname | (?:id|auth.|api.|access.)token
        | (?: auth | authentication | priv | privacy | private | shared | secret | api | server
            | session | md5 | digest | encryption | des | aes | wep ) [-_]?key
    )
""")
# After these words a method comes first, and then perhaps a secret: `auth sha SECRET`.
METHOD = _pattern(r"(?:[\w-]*-)? (?:auth|authentication|priv|privacy|encryption|esp) (?:-mode)?")
ALGORITHM = _pattern(r"""
    (?:(?:hmac|keyed|ietf|ah|cbc|cmac|cfb128)-)? (?:md5|sha|3?des|aes) [-\d]*+ (?:cbc|cfb|cmac)?
""")
# Between a keyword and its secret: how the secret is stored, ...
STORAGE = _words("""
    ascii ascii-text cipher ciphertext clear enc encrypted hash hashed hex hexadecimal
    irreversible-cipher plain plaintext pre-share simple string text text,
""")
# ... other single words, ...
FILLERS = _words("""
    -- 128 192 256 8a accept auth-pass auth-password authentication cak fallback hash2 ipsec key
    key-string key-value local manager md5-key mode null operator password password6 peer
    port-access priv-pass priv-password remote set-key value
""")
# ... and words that have an argument, as in `level 15`.
WITH_ARGUMENT = _words("address ckn for hostname key-id level option spi type user-name vrf")
# What may follow a secret. All else to the end of the line is hidden: IOS allows spaces in one.
OPTIONS = _words("""
    ; { } access address authenticate authentication authorization cryptographic-algorithm encrypted
    group hash hash2 hostname ipv6 level-1 level-2 localizedkey localizedv2key password priv privacy
    privilege ro role rw secret systemowner use-acl use-ipv4acl use-vrf view vrf <cr>
""")
# After a keyword, these begin a setting and not a secret: `key chain CORE`.
SETTING = _pattern(r"""
    [-+=:{}\[\];]=? | --\w.* | (?:min|max)(?:imum)?-[a-z-]+ | (?:key-?)?chain | level-[12] | none
    | aging | authentication | complexity | config-key | encryption | exchange | generate | history
    | id | import | length | lifetime | mypubkey | pair | policy | prompt | pubkey-chain
    | recovery | strength-check | verification | zeroize
""")
KEY_NUMBER = re.compile(r"\d{1,10} (?:md5|sha|hmac|key |type |value )|[\da-f]++ [07] \S")
AFTER_KEY_NUMBER = _words("iburst maxpoll minpoll prefer source start-time version")
# In these commands, the secret may come right after `authentication`.
BARE_AUTHENTICATION = _words("glbp hsrp nhrp standby vrrp")
# Any word may follow these, even one of SENTENCE: `username it`.
BEFORE_A_NAME = _words("client group local-user neighbor peer policy profile user username vrf")
# Before `key`, these say that it is no secret.
PUBLIC_KEYS = _words("foreign host lacp license primary public rsa ssh trusted tunnel")
# Between `community` or `snmp-server host` and the community.
SNMP_FILLERS = _words("""
    0 6 7 8 cipher clear create encrypted inform informs read read-only read-write readonly
    readwrite ro rw simple trap traps write
""")
NOT_A_COMMUNITY = _words("; { add filter-vrf set source-interface string strings")
SNMP_WITH_ARGUMENT = _words("udp-port use-vrf version vrf")
# A command may begin after a prompt, or after a log's label for a command.
PROMPT = _pattern(r"""
    [\w@.:/~*<\[\]+-]*+ (?:\([\w./:-]*+\))? (?<!-)[\#>](?!\d)
    | \[[~*]?[\w./-]{2,}+\](?=[a-z]) | (?:\S*:)?(?:command|cmd)[:=] | \w++@(?:vty|console)\d*+$
""")
# Only a command begins like this, so it may stand anywhere in a line.
SURE_START = _pattern(r"""
    (?:\S*[|,=])? (?: (?:snmp|tacacs|radius)-(?:server|agent)\  | enable\ secret$
                    | (?:neighbor|peer)\ [\da-f]++[.:][\da-f.:]++$ )
""")
ADDRESS = re.compile(r"(?:\d++\.){3}\d++")
WORD = re.compile(rf"""
    {QUOTED} | ; | (?: [^\s"'`;] | (?<![=(\[{{:,])["'`] | ;(?!\s*+(?:$|[}}\#])) )++
""", re.VERBOSE)  # fmt: skip
INDENT = re.compile(r"[\W\d]{1,80}+(?:(?:no|undo) )?", re.IGNORECASE)
MARGIN = re.compile(r"(?:[\w./+-]*+:(?=\S)){0,2}[-+!|(]*+")  # of a diff, a comment or grep's output


class _Line:
    """One line as words, read from left to right.

    A command begins at the start of the line, after a prompt, or after a label such as `ran:`.
    It is *sure* if its first word is one of COMMANDS, or a keyword that is indented. With another
    word in lower case it is *perhaps* a command, and the value must also look like a secret.
    The rest is *prose*. Each word of SENTENCE moves a command one step towards prose.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.found = list(WORD.finditer(text))
        self.words = [found[0].lower() for found in self.found]
        self.shape: str | None = None  # "sure", "perhaps" or "prose"; None before the first word
        self.first = 0  # where the command begins
        self.seen: set[str] = set()  # its words so far, and their parts between hyphens
        self.indented = self.prompted = self.in_sentence = self.has_secret = False

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def secrets(self) -> Iterator[Span]:
        at = 0
        while at < len(self.words):
            self.follow(at)
            secret = self.secret_after(at) if self.shape in ("sure", "perhaps") else None
            if secret:
                self.has_secret = True
                start, at = secret
                if self.words[at].endswith(tuple("=([{:,")) and self.touches_next(at):
                    at += 1  # a quote inside the secret cut it in two
                yield _inside_quotes(self.text, self.found[start].start(), self.found[at].end())
            at += 1

    def touches_next(self, at: int) -> bool:
        return at + 1 < len(self.found) and self.found[at].end() == self.found[at + 1].start()

    def follow(self, at: int) -> None:
        """Note where a command begins or ends."""
        written = self.found[at][0]
        if self.shape != "sure" and written != MASK and (prompt := PROMPT.match(written)):
            written, self.shape = written[prompt.end() :], None
            self.prompted = any(map(str.isalpha, prompt[0]))  # a bare # or > begins a comment
        if self.shape is None and (margin := MARGIN.match(written)):
            written = written[margin.end() :]
        word = self.words[at] = written.lower()
        if word.endswith((":", ";", ",")) and not word.endswith("::"):
            self.shape = None
        elif self.shape != "sure" and SURE_START.match(f"{word} {self.word(at + 1)}"):
            word = self.words[at] = re.split("[|,=]", word)[-1]
            self.begin(at, word)
        elif self.shape is None:
            if word[:1].isalpha() and word not in ("no", "undo"):  # `no password supplied`
                self.begin(at, written)
        elif self.shape == "prose":  # a sentence may quote a command without quotation marks
            self.shape = "perhaps" if word.partition("-")[0] in COMMANDS else "prose"
        elif word in SENTENCE and self.word(at - 1) not in BEFORE_A_NAME:
            self.shape = "perhaps" if self.shape == "sure" else "prose"
        elif word in ("description", "remark"):  # free text follows
            self.shape = "perhaps"
        if self.shape in ("sure", "perhaps"):
            self.seen.update(word.split("-"))

    def begin(self, at: int, written: str) -> None:
        word, start = self.words[at], self.found[at].start()
        self.first, self.seen, self.has_secret = at, set(), False
        self.in_sentence = self.shape is not None
        self.indented = self.prompted or bool(INDENT.fullmatch(self.text, 0, start))
        declared = word.partition("-")[0] in COMMANDS
        if word in SENTENCE or (written.istitle() and not self.prompted):
            self.shape = "perhaps" if declared or KEYWORD.fullmatch(word) else "prose"
        elif declared or (KEYWORD.fullmatch(word) and (self.indented or "-" in word)):
            self.shape = "sure"
        else:
            self.shape = "perhaps"

    def secret_after(self, at: int) -> Span | None:
        """The first and the last word of the secret that this word announces."""
        word = self.words[at]
        if word in ("community", "community-map", "trap-group") and self.seen & {"snmp", "snmpv3"}:
            return self.community(at + 1, frozenset())
        if word == "host" and self.word(at - 1) == "snmp-server":
            named = "community" in self.words[at : at + 9]
            return None if named else self.community(at + 2, SNMP_WITH_ARGUMENT)
        if re.fullmatch(r"r[ow]community6?|community-name|(?:notify|usm)-community", word):
            return self.community(at + 1, frozenset())
        if word == "snmp-community" and "v3" not in self.seen:  # in v3, it is only a label
            return self.community(at + 1, frozenset())
        if word == "encrypted" and self.word(at + 1).startswith('"'):
            return at + 1, at + 1

        start = self.skip_to_value(at + 1)
        value, between = self.word(start), self.words[at + 1 : start]
        if not value or SETTING.fullmatch(value):
            return None
        # The line says how the secret is stored, as in `password encrypted` or `auth sha`.
        typed = any(each in STORAGE or ALGORITHM.fullmatch(each) for each in between)
        if word == "key":
            found = self.is_key(at, start) and self.fits(at, start, typed)
        elif KEYWORD.fullmatch(word):
            found = self.fits(at, start, typed)
        elif word.endswith("-key"):  # of an unknown kind, so it may be a number or a file
            found = bool(between) and _looks_secret(value)
        elif (self.has_secret or "createuser" in self.seen) and (
            word == "priv" or ALGORITHM.fullmatch(word)
        ):
            found = True  # the second secret in `auth sha SECRET priv SECRET`
        elif METHOD.fullmatch(word):
            bare = word == "authentication" and bool(self.seen & BARE_AUTHENTICATION)
            found = (typed or bare) and not _is_filler(value) and self.fits(at, start, typed)
            found = found and "algorithm" not in self.seen
        else:
            found = False
        return (start, self.last_word(start)) if found else None

    def skip_to_value(self, at: int) -> int:
        for _ in range(10):
            word = self.word(at)
            is_argument = word in WITH_ARGUMENT and (
                word != "for" or self.word(at - 2) == "option"  # mpls ldp password option 1 for ACL
            )
            # The number of a key, as in `key 0abc 7 SECRET` or `authentication-key 1000 md5 SECRET`
            is_number = KEY_NUMBER.match(" ".join(self.words[at : at + 3]))
            after = at + 1 + is_argument
            following = self.word(after)
            # With no value after it, this word is the secret itself: `enable password 7`.
            if following in ("", ";", "<cr>"):
                break
            if following in OPTIONS and self.word(after + 1) and not _is_filler(following):
                break
            if not (is_argument or is_number or _is_filler(word)):
                break
            at = after
        return at

    def is_key(self, at: int, start: int) -> bool:
        """`key` also comes before a key's number, its file, or a key that is public."""
        value = self.words[start]
        if self.word(at - 1) in PUBLIC_KEYS or "ssh" in self.seen or value.startswith("/common/"):
            return False
        if self.seen & {"radius", "tacacs", "isakmp"}:
            return True
        if self.seen & {"ntp", "sntp"} and self.word(at + 1).isdigit():
            return any(ALGORITHM.fullmatch(each) for each in self.words[at + 1 : start])
        is_number = self.word(at + 1).isdigit() and len(self.word(at + 1)) < 5
        return not (is_number and (start == at + 1 or value in AFTER_KEY_NUMBER))

    def fits(self, at: int, start: int, typed: bool) -> bool:
        """Whether the words after a keyword read as a secret, and not as the rest of a sentence."""
        word, value, rest = self.words[at], self.words[start], self.words[start + 1 : start + 9]
        numbered = start > at + 1 and self.words[start - 1].isdigit()
        if self.shape == "sure" and (typed or numbered):
            return True
        if self.is_prose(start):
            return False
        common = word in ("key", "secret")  # these also have other meanings
        goes_on = not SENTENCE.isdisjoint(rest)
        if self.shape == "sure":
            if _looks_secret(value):
                doubtful = common and at == self.first  # `key DB_HOST not found`
            else:
                doubtful = common or at == self.first or self.in_sentence
            return not (doubtful and goes_on and self.word(start + 1) not in OPTIONS)
        if _looks_secret(value) and (typed or numbered or not common):
            return True
        if self.found[self.first][0].istitle() or goes_on:
            return False
        if "-" in word or rest not in ([], [";"]):
            return "-" in word
        # One word ends the line, as in FRR's `password zebra`.
        if typed or (numbered and not value.isdigit()) or at == 0:
            return True
        has_peer = any(map(ADDRESS.fullmatch, self.words[max(self.first, at - 6) : at]))
        if has_peer or self.word(at - 2) in ("user", "username"):
            return True
        return self.indented and (not common or _looks_secret(value))

    def is_prose(self, at: int) -> bool:
        """Whether a value is a word of a sentence. In a command, a secret may end with a dot."""
        word = self.words[at]
        is_command = self.shape == "sure" and not self.in_sentence and at > self.first + 1
        ends = word.endswith(":" if is_command else (".", ",", ":"))
        return word in SENTENCE or (ends and bool(PLAIN_WORD.fullmatch(word)))

    def last_word(self, at: int) -> int:
        while self.words[at][0] not in "\"'`" and (following := self.word(at + 1)):
            is_type = following in ("0", "7") and not self.word(at + 2)  # NX-OS puts it last
            if is_type or following in OPTIONS or ALGORITHM.fullmatch(following):
                break
            if (self.shape != "sure" or self.in_sentence) and following in SENTENCE:
                break
            at += 1
        return at

    def community(self, at: int, with_argument: frozenset[str]) -> Span | None:
        for _ in range(6):
            word, following = self.word(at), self.word(at + 1)
            if word == "version" and following == "3":  # a user's name follows
                return None
            if word in with_argument:
                at += 2
            elif word in SNMP_FILLERS and following and following not in OPTIONS:
                at += 1
        word = self.word(at)
        if not word or word in NOT_A_COMMUNITY or self.is_prose(at):
            return None
        return (at, at) if self.shape == "sure" or self.indented or _looks_secret(word) else None


def _is_filler(word: str) -> bool:
    is_number = re.fullmatch(r"\d\d?", word) or ADDRESS.fullmatch(word)  # a type, or a peer
    return word in FILLERS or word in STORAGE or bool(is_number or ALGORITHM.fullmatch(word))


def _looks_secret(word: str) -> bool:
    """It is not a word, a short number, a date, an address or a path."""
    ordinary = r"\d{1,4}\W?|\d++(?:[-.:/]\d++)++\W?|[(/].*|\W++"
    return not (PLAIN_WORD.fullmatch(word) or re.fullmatch(ordinary, word))


def _in_config_lines(text: str) -> Iterator[Span]:
    for line in _lines_with_hints(text):
        for start, end in _Line(line[0]).secrets():
            yield line.start() + start, line.start() + end


# ---- Names and their values ----

NAME = r"""(?:
    password | passwd | pwd | passphrase | secret | psk | key.?string | m[aậ]t.?kh[aẩ]u | token
    | (?: ssh | become | enable | auth | priv | admin | user | db ) [-_]?pass
    | (?: api | auth | authentication | priv | privacy | private | secret | shared | access | md5
        | encryption | tacacs | radius ) [-_]?key
    | community (?: [-_\ ]? (?: string | name | index | securityname ) )? | authorization
)"""
SECRET_NAME = _pattern(rf"{NAME} (?: (?<!token)(?<!community)s | .?hash | \ \([^()]*+\) )? \Z")
HARMLESS_NAME = _pattern(r"""
    (?: page | next | continuation | pagination ).?token
    | (?: bgp | ext | extended | large | send ).?community | /passwd
""")
SCHEME = _pattern(r"(?: bearer | basic | token | digest | negotiate | ntlm | apikey | ssws ) \ ++")
# In {"name": "DB_PASSWORD", "value": ...}, one field names the other.
LABEL_FIELDS = ("name", "key", "parameterkey", "header")
VALUE_FIELDS = ("value", "parametervalue")

CLOSING_QUOTE = r"""["'`][.,:;)\]}]{0,9}(?:\s|$|")"""
# A bare value ends at a space, at the next field, or at the quote that closes the text around it.
# RouterOS breaks a long line with a backslash, even inside a value.
BARE = rf"(?: \\\r?\n\ *+ | (?! {CLOSING_QUOTE} | [,;](?:\s|$) | [&;]\w++= ) \S )++"
VALUE = _pattern(rf"(?!{CLOSING_QUOTE}) (?:{QUOTED}) | {BARE}")
REST_OF_LINE = _pattern(rf"{BARE} (?: [,;]?[ \t]++ {BARE} )*+")
FIELD = _pattern(rf"""
    (?P<name>{NAME}) (?: ["']?[ \t]*+=(?!=)>? | ["'][ \t]*+: | [ \t]*+:(?=[ \t"']) ) [ \t]*+
""")
START_OF_NAME = _pattern(r"(?: \b(?:snmp|bgp|extended|large)\  | (?<![\w./-])[\w./-]*+ )\Z")
LABELLED_FIELD = _pattern(rf"""
    \b(?:{"|".join(LABEL_FIELDS)}) ["']?[:=]\ *+["']? (?P<name>[\w.-]{{1,80}}+) ["']?
    ,?\s*+ [-+]?\s*+ ["']?(?:{"|".join(VALUE_FIELDS)}) ["']?[:=]\ *+
""")
NO_VALUE = _words("true false null none yes no enabled disabled { [ []")
# As in a traceback: password = os.environ["DB_PASSWORD"]
CODE = re.compile(r"[a-z_][\w.]{0,80}+[(\[].{0,200}[)\]][ \t\r]*+$", re.MULTILINE)


@functools.lru_cache(maxsize=4096)
def _is_secret_name(name: str) -> bool:
    if name.count(" ") > 3 or (" " in name and not SENTENCE.isdisjoint(name.lower().split())):
        return False  # "Reset password" is the subject of a ticket
    return bool(SECRET_NAME.search(name[-80:])) and not HARMLESS_NAME.search(name)


def _secret_start(name: str, value: str) -> int | None:
    """Where the secret begins in the value of this name, if there is one."""
    if not value or not _is_secret_name(name):
        return None
    name = name.lower()
    if name.endswith("authorization"):  # it may also be a right, such as read-only
        scheme = SCHEME.match(value)
        return scheme.end() if scheme else 0 if _looks_secret(value.split(" ")[0]) else None
    if "community" in name and "snmp" not in name and BGP_COMMUNITY.match(value):
        return None
    return None if name in ("pwd", "oldpwd") and value.startswith("/") else 0


def _in_fields(text: str) -> Iterator[Span]:
    """`password=X`, `"api_key": "X"`, `Password: X`, and a name and a value as two fields."""
    fields = [
        field for line in _lines_with_hints(text) for field in FIELD.finditer(text, *line.span())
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
        if not _is_secret_name(name) or not (value := VALUE.match(text, field.end())):
            continue
        start, end = _inside_quotes(text, *value.span())
        if start == value.start():
            end = _bare_end(text, before, field[0], value)
        at = max(value.end(), end)
        offset = _secret_start(name, text[start:end])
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
    is_sentence = not _looks_secret(word) and not SENTENCE.isdisjoint(rest)
    if word.endswith(":") and not _looks_secret(word):
        return start
    is_yaml = before.lstrip("+-").startswith(" ") and word not in SENTENCE
    if is_sentence and not is_yaml:
        return start
    if re.fullmatch(r"[-+<>!\d: \t]*+[\w.-]*+", before) and "community" not in field.lower():
        line = REST_OF_LINE.match(text, start)  # the name begins its line, as in YAML
        return line.end() if line else start
    is_secret = len(rest) == 1 or _looks_secret(word) or "community" in field.lower()
    return value.end() if is_secret else start


# ---- Tables ----


def _is_header(names: list[Any]) -> bool:
    return (
        all(isinstance(name, str) and name.count(" ") < 4 for name in names)
        and any(map(_is_secret_name, names))
        and not any(":" in name or "=" in name for name in names)
        # A row of data often begins with an ID.
        and not re.search(r"(?<!ipv)\d", next(filter(None, names)).lower())
    )


def _in_tables(text: str) -> Iterator[Span]:
    """The secret columns of CSV, of TSV and of a table with bars."""
    headers = [line for line in text.split("\n")[:-1] if _has_hint(line)]
    for separator in ",;\t|":
        if not any(separator in line for line in headers):
            continue
        cell = rf'(?:[ ]*+"(?:[^"]|"")*+")?[^{separator}\r\n]*+'
        cells = re.compile(rf"(?:^|(?<=[{separator}])){cell}")
        header: list[str] = []
        above = 0  # the number of cells in the row above
        for row in re.finditer(rf"^{cell}(?:[{separator}]{cell})*+", text, re.MULTILINE):
            if separator not in row[0]:
                header, above = [] if row[0].strip() else header, 0
                continue
            found = list(cells.finditer(row[0]))
            names = [each[0].strip(' "\ufeff') for each in found]
            is_first = len(found) > above and not (header and above)
            above = len(found)
            if is_first and (any(names[1:]) and _is_header(names)):
                header = names
                continue
            for name, each in zip(header, found, strict=False):
                value = each[0].strip()
                if value.strip('"-:') and _secret_start(name, value.strip('"')) is not None:
                    start = row.start() + each.start() + each[0].index(value)
                    yield _inside_quotes(text, start, start + len(value))


# ---- Secrets with a form of their own ----

SECRET = rf"(?P<secret> {QUOTED} | {BARE} )"
GAP = r"(?: \S{1,200}+ [ \t]++ ){0,12}?"  # a few words
# A pattern runs only on text that holds the word before it.
FORMS = [
    ("private key", r"""-----begin\ [a-z\ ]{0,20}private\ key[a-z\ ]{0,9}-----\s*+
                        (?P<secret> (?: \s*+ (?!-----end\ ) [^\s"] )++ )"""),
    ("://", r"""://[^\s:/@]*+: (?P<secret> [^\s/"]+ ) @"""),
    ("$", r"(?<![\w$]) (?P<secret> \$ (?:\d{1,2}[a-cy]?|y|sha1|apr1) \$ [\w./$=+-]{4,}+ )"),
    ("%", r"""(?P<secret> (?: %[+^\#]%\# | %@%@ | @%@% | %\$%\$ ) \S++ )"""),  # Huawei
    ("bearer ", r"\bbearer\ (?P<secret> (?=[\w.~+/-]{0,40}\d) [\w.~+/=-]{16,}+ )"),
    ("</", rf"""{NAME} (?<!authorization) > (?! true< | false< )
                (?! (?<=community>) (?:{BGP_COMMUNITY.pattern}) ) (?P<secret> [^<>\r\n]++ ) </"""),
    # Shell commands
    ("snmp", rf"\bsnmp(?:bulk)?(?:walk|get|getnext|set)\ ++ {GAP} -c\ ++ {SECRET}"),
    ("sshpass", rf"\bsshpass\ ++-p\ *+ {SECRET}"),
    ("curl", rf"\bcurl\ ++ {GAP} (?:-u|--user)\ ++[^\s:]++: {SECRET}"),
    (" --", rf"\ --(?:[a-z]++-)?(?:password|token|api-key)\ ++ (?!-|[A-Z_]++\ \ ) {SECRET}"),
    ("auth=", rf"auth=(?:key|token), {SECRET}"),  # EOS's TerminAttr
    # Junos. A BGP community has members, or sits deeper, in a policy.
    ("secret-data", r"""(?<!\S) (?P<secret> "[^"\r\n]*+" | [^\s;]++ ) ;\ \#\#\ secret-data"""),
    (" {", r"""^[-+]?\ *+ (?:community|trap-group)\ (?P<secret> "[^"\n]*+" | \S++ )
               \ \{ (?! [-+\s]*+ (?:members|invert) )"""),
    (";", r"""^[-+]?\ {0,4} (?:community|trap-group)\ (?P<secret> "[^"\n]*+" | [^\s;:]++ ) ;"""),
    # SR OS
    ("hash", r"""(?P<secret> "[\w./+=]{8,}+ (?: "(?=\ hash[23]?(?![^\s;])) | \ hash[23]?" ) )"""),
    ("community", r"""^[-+]?\ *+ community\ (?P<secret> "[^"\n]*+" | \S++ ) \ (?:hash|rw?a?\ )"""),
    # RouterOS and FortiOS call an SNMP community a name.
    ("snmp community", rf"snmp\ community\s++ (?:\S{{1,200}}+\s++){{0,24}}? name[=\ ] {SECRET}"),
    ("add addresses=", rf"\badd\ addresses= (?:\S{{1,200}}+\s++){{1,12}}? name= {SECRET}"),
    ("=", rf"\ (?:(?:static|sta-private|management-protection)-key(?:-\d)?|pin|cak)={SECRET}"),
    ("key=", rf"(?<![\w/]) /(?:routing|ip)\ ++ {GAP} key= {SECRET}"),
    ("/zerotier", rf"/zerotier\ ++ {GAP} identity= {SECRET}"),
    # NX-OS: an HSRP group, and the rows of `show snmp community`. IOS: `show snmp host`.
    ("hsrp ", rf"""hsrp\ \d++[^\n]{{0,20}}\n (?: [-+]?\ [^\n]{{0,80}}+\n ){{0,8}}?
                   [-+]?\ ++authentication\ (?!md5\ |text\ ) {SECRET}"""),
    ("group / access", r"^ (?P<secret>\S++) [ \t]++ (?:network|vdc)-(?:operator|admin)"),
    ("security model", r"\buser:\ (?P<secret>\S{1,200}+) [ \t]++ security\ model:\ v[12]"),
]  # fmt: skip
_form = functools.cache(_pattern)  # compiled at first use, so that the import stays quick


def _in_forms(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for word, source in FORMS:
        if word in lowered:
            for found in _form(source).finditer(text):
                yield _inside_quotes(text, *found.span("secret"))


# ---- Text and data ----

STRING = re.compile(rf"""(?:(?<![\w\\])|(?<=\bb))(?!.[,:}}\]])(?:{QUOTED})""")
ESCAPE = re.compile(r"""\\(?:u[\da-fA-F]{4}|[nrt"'\\/])""")
MAX_DEPTH = 4  # of strings inside strings


def _spans(text: str, depth: int = 0) -> Iterator[Span]:
    """Every secret in the text. A quoted string is also read as a text of its own."""
    if depth > MAX_DEPTH or not _has_hint(text):
        return
    pieces, at = [], 0
    for string in STRING.finditer(text):
        start, end = _inside_quotes(text, *string.span())
        inner = text[start:end]
        for first, last in _spans_behind_escapes(inner, depth + 1):
            yield start + first, start + last
        if "\\n" in inner or '\\"' in inner:  # done: its escapes would mislead the finders
            pieces += [text[at:start], "x" * len(inner)]
            at = end
    text = "".join(pieces) + text[at:]
    for finder in (_in_config_lines, _in_fields, _in_tables, _in_forms):
        yield from finder(text)
    if "\\n" in text:  # a log may write line breaks so, with no quotes around them
        yield from _spans_behind_escapes(text, depth + 1)


def _spans_behind_escapes(text: str, depth: int) -> Iterator[Span]:
    """Read escapes as JSON does, and say where each secret is in the text as it was written."""
    places: list[int] = []  # of each decoded character
    dropped = [0]  # how many characters the escapes before it have lost

    def decode(escape: re.Match[str]) -> str:
        places.append(escape.start() - dropped[-1])
        dropped.append(dropped[-1] + len(escape[0]) - 1)
        return "'" if escape[0] == "\\'" else str(json.loads(f'"{escape[0]}"'))

    for span in _spans(ESCAPE.sub(decode, text), depth):
        start, end = (each + dropped[bisect.bisect_left(places, each)] for each in span)
        yield start, end


def _mask_text(text: str, hidden: set[str]) -> str:
    if not _has_hint(text):
        return text
    if text.lstrip().startswith(("{", "[", '"')):
        with contextlib.suppress(ValueError, RecursionError):
            data = json.loads(text)
            masked = _mask_data(data, hidden)
            return text if masked == data else json.dumps(masked, ensure_ascii=text.isascii())
    pieces, at = [], 0
    for start, end in sorted(_spans(text), key=lambda span: (span[0], -span[1])):
        if end > max(start, at):
            hidden.add(text[start:end])
            if start >= at:  # if not, two finders overlap, and one mask covers both
                pieces += [text[at:start], MASK]
            at = end
    return "".join(pieces) + text[at:]


def _mask_data(value: object, hidden: set[str]) -> Any:
    if isinstance(value, str):
        return _mask_text(value, hidden)
    if isinstance(value, dict):
        return {
            _mask_data(key, hidden): _mask_field(_name_of(str(key), value), item, hidden)
            for key, item in value.items()
        }
    if not isinstance(value, list | tuple):
        return value
    rows = [_mask_data(item, hidden) for item in value]
    # Rows under a header, as from csv.reader
    if rows and all(isinstance(row, list) for row in rows) and _is_header(rows[0]):
        for row in rows[1:]:
            for column, (name, item) in enumerate(zip(rows[0], row, strict=False)):
                if _is_secret_name(name):
                    row[column] = _mask_field(name, item, hidden)
    return rows


def _name_of(key: str, fields: dict[Any, Any]) -> str:
    if key.lower() not in VALUE_FIELDS:
        return key
    labels = (item for each, item in fields.items() if str(each).lower() in LABEL_FIELDS)
    return next((label for label in labels if isinstance(label, str)), key)


def _mask_field(name: str, value: object, hidden: set[str]) -> Any:
    if value is None or isinstance(value, bool) or not _is_secret_name(name):
        return _mask_data(value, hidden)
    if isinstance(value, str):
        start = _secret_start(name, value)
        if start is None:
            return _mask_text(value, hidden)
        hidden.add(value[start:])
        return value[:start] + MASK
    leaves = list(_leaves(value))
    # Under these two names, an object holds settings, or BGP's communities.
    depends = re.search("authorization|community", name.lower()) and "snmp" not in name.lower()
    if (depends and isinstance(value, dict)) or all(
        _secret_start(name, leaf) is None for leaf in leaves
    ):
        return _mask_data(value, hidden)
    hidden.update(leaves)
    return MASK


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
