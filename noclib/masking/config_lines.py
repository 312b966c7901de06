"""Find the secret in a router's command, such as `neighbor 10.0.0.2 password X`."""

import re
from collections.abc import Iterator

from .words import (
    MASK,
    PLAIN_WORD,
    QUOTED,
    SENTENCE,
    TOO_LONG_FOR_A_WORD,
    Span,
    inside_quotes,
    lines_with_hints,
    looks_secret,
    pattern,
    word_set,
)

# The first word of a command that can hold a secret. `snmp` also stands for `snmp-server`.
COMMANDS = word_set("""
    aaa ap apply area authentication bfd bgp client config configure create createuser crypto cts
    digest domain dot1x enable failover glbp hsrp hwtacacs ike ikev1 ikev2 ip ipsec ipv6 isakmp isis
    l2tp ldap ldp line local mgmtuser mpls msdp neighbor net nhrp ntp nv ospf ospfv3 peer ppp pptp
    radius rip rocommunity rocommunity6 rwcommunity rwcommunity6 security server set sip smtp snmp
    snmpv3 sntp standby super tacacs user username vpdn vrrp vtp wlan wpa
""")
# A secret follows a keyword.
KEYWORD = pattern(r"""
    key | cak | (?!nopassword|--) [\w-]*? (?:
        password6? | passwd | passphrase | secret | psk | pwd | phash | (?:auth|priv)[-_]pass
        | password-(?:value|encrypt|encrypted) | key-?string | key-octet-string | key-value
        | community-string | securityname | (?:id|auth.|api.|access.)token
        | (?: auth | authentication | priv | privacy | private | shared | secret | api | server
            | session | md5 | digest | encryption | des | aes | wep ) [-_]?key
    )
""")
# After these words a method comes first, and then perhaps a secret: `auth sha SECRET`.
METHOD = pattern(r"(?:[\w-]*-)? (?:auth|authentication|priv|privacy|encryption|esp) (?:-mode)?")
ALGORITHM = pattern(r"""
    (?:(?:hmac|keyed|ietf|ah|cbc|cmac|cfb128)-)? (?:md5|sha|3?des|aes) [-\d]*+ (?:cbc|cfb|cmac)?
""")
# Between a keyword and its secret: how the secret is stored, ...
STORAGE = word_set("""
    ascii ascii-text cipher ciphertext clear enc encrypted hash hashed hex hexadecimal
    irreversible-cipher plain plaintext pre-share simple string text text,
""")
# ... other single words, ...
FILLERS = word_set("""
    -- 128 192 256 8a accept auth-pass auth-password authentication cak fallback hash2 ipsec key
    key-string key-value local manager md5-key mode null operator password password6 peer
    port-access priv-pass priv-password remote set-key value
""")
# ... and words that have an argument, as in `level 15`.
WITH_ARGUMENT = word_set("address ckn for hostname key-id level option spi type user-name vrf")
# What may follow a secret. All else to the end of the line is hidden: IOS allows spaces in one.
OPTIONS = word_set("""
    ; { } access address authenticate authentication authorization cryptographic-algorithm encrypted
    group hash hash2 hostname ipv6 level-1 level-2 localizedkey localizedv2key password priv privacy
    privilege ro role rw secret systemowner use-acl use-ipv4acl use-vrf view vrf <cr>
""")
# After a keyword, these begin a setting and not a secret: `key chain CORE`.
SETTING = pattern(r"""
    [-+=:{}\[\];]=? | --\w.* | (?:min|max)(?:imum)?-[a-z-]+ | (?:key-?)?chain | level-[12] | none
    | aging | authentication | complexity | config-key | encryption | exchange | generate | history
    | id | import | length | lifetime | mypubkey | pair | policy | prompt | pubkey-chain
    | recovery | strength-check | verification | zeroize
""")
KEY_NUMBER = re.compile(r"\d{1,10} (?:md5|sha|hmac|key |type |value )|[\da-f]++ [07] \S")
AFTER_KEY_NUMBER = word_set("iburst maxpoll minpoll prefer source start-time version")
# In these commands, the secret may come right after `authentication`.
BARE_AUTHENTICATION = word_set("glbp hsrp nhrp standby vrrp")
# Any word may follow these, even one of SENTENCE: `username it`.
BEFORE_A_NAME = word_set("client group local-user neighbor peer policy profile user username vrf")
# Before `key`, these say that it is no secret.
PUBLIC_KEYS = word_set("foreign host lacp license primary public rsa ssh trusted tunnel")
# Between `community` or `snmp-server host` and the community.
SNMP_FILLERS = word_set("""
    0 6 7 8 cipher clear create encrypted inform informs read read-only read-write readonly
    readwrite ro rw simple trap traps write
""")
NOT_A_COMMUNITY = word_set("; { add filter-vrf set source-interface string strings")
SNMP_WITH_ARGUMENT = word_set("udp-port use-vrf version vrf")
# A command may begin after a prompt, or after a log's label for a command.
PROMPT = pattern(r"""
    [\w@.:/~*<\[\]+-]*+ (?:\([\w./:-]*+\))? (?<!-)[\#>](?!\d)
    | \[[~*]?[\w./-]{2,}+\](?=[a-z]) | (?:\S*:)?(?:command|cmd)[:=] | \w++@(?:vty|console)\d*+$
""")
# Only a command begins like this, so it may stand anywhere in a line.
SURE_START = pattern(r"""
    (?:\S*[|,=])? (?: (?:snmp|tacacs|radius)-(?:server|agent)\  | enable\ secret$
                    | (?:neighbor|peer)\ [\da-f]++[.:][\da-f.:]++$ )
""")
ADDRESS = re.compile(r"(?:\d++\.){3}\d++")
WORD = re.compile(rf"""
    {QUOTED} | ; | (?> (?: [^\s"'`;] | (?<![=(\[{{:,])["'`] | ;(?!\s*+(?:$|[}}\#])) )+ )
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
                yield inside_quotes(self.text, self.found[start].start(), self.found[at].end())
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
            is_long = TOO_LONG_FOR_A_WORD.fullmatch(value) and PUBLIC_KEYS.isdisjoint(
                word.split("-")
            )
            found = bool(between or is_long) and looks_secret(value)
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
            if looks_secret(value):
                doubtful = common and at == self.first  # `key DB_HOST not found`
            else:
                doubtful = common or at == self.first or self.in_sentence
            return not (doubtful and goes_on and self.word(start + 1) not in OPTIONS)
        if looks_secret(value) and (typed or numbered or not common):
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
        return self.indented and (not common or looks_secret(value))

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
        return (at, at) if self.shape == "sure" or self.indented or looks_secret(word) else None


def _is_filler(word: str) -> bool:
    is_number = re.fullmatch(r"\d\d?", word) or ADDRESS.fullmatch(word)  # a type, or a peer
    return word in FILLERS or word in STORAGE or bool(is_number or ALGORITHM.fullmatch(word))


def in_config_lines(text: str) -> Iterator[Span]:
    for line in lines_with_hints(text):
        for start, end in _Line(line[0]).secrets():
            yield line.start() + start, line.start() + end
