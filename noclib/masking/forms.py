"""Find the secrets that have a form of their own, such as a private key."""

import functools
from collections.abc import Iterator

from .fields import BARE, NAME
from .words import BGP_COMMUNITY, QUOTED, Span, inside_quotes, pattern

SECRET = rf"(?P<secret> {QUOTED} | {BARE} )"
GAP = r"(?: \S{1,200}+ [ \t]++ ){0,12}?"  # a few words
# A pattern runs only on text that holds the word before it.
FORMS = [
    ("private key", r"""-----begin\ [a-z\ ]{0,20}private\ key[a-z\ ]{0,9}-----\s*+
                        (?P<secret> (?> (?: \s*+ (?!-----end\ ) [^\s"] )+ ) )"""),
    ("://", r"""://[^\s:/@]*+: (?P<secret> [^\s/"]+ ) @"""),
    ("$", r"(?<![\w$]) (?P<secret> \$ (?:\d{1,2}[a-cy]?|y|sha1|apr1) \$ [\w./$=+-]{4,}+ )"),
    ("%", r"""(?P<secret> (?: %[+^\#]%\# | %@%@ | @%@% | %\$%\$ ) \S++ )"""),  # Huawei
    ("bearer ", r"\bbearer\ (?P<secret> (?=[\w.~+/-]{0,40}\d) [\w.~+/=-]{16,}+ )"),
    ("</", rf"""{NAME} (?<!authorization) > (?! true< | false< )
                (?! (?<=community>) (?:{BGP_COMMUNITY.pattern}) ) (?P<secret> [^<>\r\n]++ ) </"""),
    # The lines under YAML's `password: |`
    (": ", rf"""^(?P<indent>\ *+) [\w.-]{{0,40}}? {NAME} :\ ++[|>]-?\r?\n (?P=indent)\ ++
                (?P<secret> [^\r\n]++ (?> (?: \r?\n (?P=indent)\ [^\r\n]++ )* ) )"""),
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
_form = functools.cache(pattern)  # compiled at first use, so that the import stays quick


def in_forms(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for word, source in FORMS:
        if word in lowered:
            for found in _form(source).finditer(text):
                yield inside_quotes(text, *found.span("secret"))
