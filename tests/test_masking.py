import json
import random
import re
from pathlib import Path

import pytest

import noclib
from noclib.masking import MASK, mask, mask_data, secrets_in
from noclib.masking.words import HINTS

CAPTURES = Path(__file__).parent / "network" / "captures" / "healthy"
# Model-written lines with made-up secrets. A line with no secret must stay whole.
CASES = Path(__file__).with_name("masking.jsonl").read_text(encoding="utf-8").splitlines()

# Model-written. What stands between « and » must be hidden, and nothing else may change.
FORMS = """\
enable secret 5 «$1$abcd$0123456789»
enable password level 7 «two words»
cluster-key «9f3c1e7a5b2d4c6e8f0a1b3c5d7e9f11»
cluster-key «QwErTyUiOpAsDfGhJkLzXcVbNm»
portal-user lan password hash «QwErTyUiOpAsDfGhJkLzXcVbNm kind guest»
peer-public-key 9f3c1e7a5b2d4c6e8f0a1b3c5d7e9f11
 mpls rsvp-te authentication plain «huawei»
 snmp-agent usm-user v3 ops privacy-mode aes128 «huawei»
 unheard-of «%@%@abc123%@%@»
 unheard-of «%+%#abc123%+%#»
SNMP/4/SNMP_FAIL(s)[3]:Failed to login. (Ip=192.0.2.9, Community=«huawei», Times=1)
 usm-community "«abcdefgh==»" hash2 group "noc"
 trap-target "nms" address 192.0.2.9 snmpv2c notify-community "«nokia»"
 authentication hash md5 «0123abcd» privacy des-key «4567abcd»
 authentication hash2 hmac-sha1-96 «0123abcd» privacy cfb128-aes-128 «4567abcd»
 unheard-of "«abcdefgh==»" hash2
 unheard-of "«abcdefgh== hash2»"
/snmp set enabled=yes trap-community=«tik»
/snmp community set [ find default=yes ] addresses=::/0 disabled=no security=none name=«tik»
/interface wireless security-profiles add static-key-0=«tik» management-protection-key=«tok»
/routing rip keys add chain=a key=«tik»
/interface lte set lte1 pin=«1234»
/interface macsec add cak=«0123abcd»
/zerotier set zt1 identity="«abc:0:def»"
enable password «7»
username ops privilege 15 secret 9 «$9$abc$def»
username ops password 0 «it's mine»
username an password «cisco»
no enable password «cisco»
radius-server key «123»
username ops password 5 «abc» role network-admin
 password «encrypted»
 password 7 «0822455D0A16»
password «cisco»
 secret 10 «$6$salt$hash»
 neighbor 10.0.0.1 password «lab-key»
 ip ospf message-digest-key 1 md5 7 «0822455D»
 ip ospf authentication-key «cisco»
 isis password md5 «cisco»
 lsp-password hmac-md5 encrypted «0822455D»
 ip rip authentication string «cisco»
mpls ldp neighbor 10.0.0.2 password «cisco»
ntp authentication-key 1 md5 «0822455D» 7
 standby 1 authentication md5 key-string 7 «0822455D»
 vrrp 1 authentication text «cisco»
 ip nhrp authentication «cisco»
  key-string password «0822455D»
tacacs-server host 192.0.2.9 key 7 «0822455D»
radius-server key «two words»
 key 7 «0822455D»
crypto isakmp key «cisco» address 192.0.2.1
 pre-shared-key address 192.0.2.1 key «cisco»
snmp-server community «public» RO 10
snmp-server community «7» RW
snmp-server community encrypted «0822455D» RO
snmp-server host 192.0.2.9 traps version 2c «public» bgp
snmp-server user ops NOC v3 auth sha «one» priv aes 128 «two» access 10
set snmp community "«two words»" authorization read-only
set snmp trap-group «noc» targets 192.0.2.9
    community «public» {
    community «public»;
    authentication-key "«$9$abcdef»"; ## SECRET-DATA
    unheard-of "«cisco»"; ## SECRET-DATA
Community name: «public»
copy run ftp://ops:«p@ss»@192.0.2.9/pe1
login?user=ops&password=«cisco»&next=1
sent {"password": "«two words»", "user": "ops"}
Command 'neighbor 10.0.0.1 password «cisco»' failed on pe1
username admin role network-admin secret sha512 «$6$ab$cdefg»
username ops privilege 15 password 7 «0822455D»
 neighbor SPINES password 7 «q1w2e3==»
   password 3 «9125d59c18a9b015»
 ip ospf message-digest-key 1 md5 3 «9125d59c»
 ipv6 ospf6 authentication key-id 1 hash-algo hmac-sha-256 key «cisco»
 area 0 virtual-link 10.0.0.1 authentication-key «cisco»
 area 0 authentication ipsec spi 256 md5 «0123456789abcdef»
 ipv6 ospf encryption ipsec spi 256 esp aes-cbc 128 «0123abcd» sha1 «4567abcd»
 authentication mode hmac-sha-256 «cisco»
ip msdp password peer 192.0.2.1 7 «0822455D»
 domain-password «cisco» authenticate snp validate
ntp authentication-key 5 md5 encrypted «0822455D»
radius-server host 192.0.2.9 key 7 "«fewhg»" authentication accounting
 client 192.0.2.9 server-key 7 «0822455D»
 wpa-psk ascii 0 «two words»
  key-octet-string 7 «0822455D» cryptographic-algorithm AES_128_CMAC
 pre-shared-key local 6 «abcDEF»
 hsrp 1 authentication «cisco»
snmp-server user ops network-admin auth md5 «0x12ab» priv «0x34cd» localizedkey
snmp-server user ops NOC v3 auth sha encrypted «0822» priv des56 encrypted «0833» SystemOwner
snmp-server user ops NOC v3 auth sha-2 256 «one» priv aes 256 «two»
snmp-server host 192.0.2.9 vrf MGMT version 2c «public»
snmp-server host 192.0.2.9 udp-port 162 traps version 2c «public»
set system radius-server 192.0.2.9 secret "«plain words»"
set security ike policy P pre-shared-key ascii-text "«cisco»"
set system ntp authentication-key 1 value "«cisco»"
set protocols bgp group X authentication-key «cisco»
set access profile P client ops pap-password "«cisco»"
set system archival configuration archive-sites "scp://ops@192.0.2.9" password "«cisco»"
set snmp v3 snmp-community one community-name «public»
        secret "«cisco»";
%PARSER-5-CFGLOG_LOGGEDCMD: User:ops  logged command:username bob secret «cisco»
pe1(config-line)#password «two words»
% Unknown command: neighbor 10.0.0.1 password «cisco»
snmpwalk -v2c -c «public» 192.0.2.1
export TACACS_KEY=«cisco»
{'host': 'pe1', 'secret': '«cisco»'}
<authentication-key>«cisco»</authentication-key>
rocommunity «public» 192.0.2.0/24
snmp-server host 192.0.2.40 inform version 2c «orchid»
snmp-server host 192.0.2.40 trap version 2c «orchid»
snmp-server host 192.0.2.40 trap «orchid»
snmp-server host 192.0.2.40 version 2c «orchid» udp-port 162
 ospfv3 encryption ipsec spi 4242 esp null md5 0 «0123abcd»
 ospfv3 encryption ipsec spi 4242 esp 3des 7 «0123abcd» sha1 7 «4567abcd»
 ip pim hello-authentication ah-md5 3 «0123abcd»
ike authentication pre-share «orchid»
set snmp community read-write «orchid»
set snmp community read-only «orchid»
snmp.community=«orchid»
SNMP_COMMUNITY=«12345»
Authorization: Bearer «orchid»
curl -H 'Proxy-Authorization: Basic «b3JjaGlk»' https://192.0.2.1
sent {"Authorization": "Bearer «orchid»"}
sent {"name": "DB_PASSWORD", "value": "«orchid»"}
sent {'Key': 'api_key', 'Value': '«orchid»'}
<add key="db.password" value="«orchid»"/>
password manager user-name "ops" sha256 "«0123abcd»"
sntp authentication key-id 1 authentication-mode md5 key-value "«orchid»"
 mode pre-shared-key ckn 0123 cak "«4567»"
username it password 0 «this is not for you»
unheard-of password «Orchid-77»
 unheard-of password «orchid»
 unheard-of session-key 7 «0822455D»
! enable secret «orchid»
backups/pe1.cfg:12:enable secret «orchid»
backups/pe1.cfg: neighbor 10.0.0.1 password «orchid»
[~pe1-aaa]local-user ops password cipher «orchid»
ops@pe1# set protocols bgp group X authentication-key «orchid»
10:00:01 pe1 ops tty1 stop task_id=7 cmd=username bob secret «orchid» <cr>
user=ops cmd=configure terminal ; router bgp 64500 ; password «orchid»
UI_CMDLINE_READ_LINE: User 'ops', command 'set snmp community «orchid»'
SHELL/5/CMDRECORD: (User=ops, Command="snmp-agent community read «orchid»")
Run `enable secret «orchid»` on pe1
Please apply neighbor 10.0.0.1 password «Orchid-77» on pe1
host: pe1 password: «Orchid-77» port: 22
backup --password «orchid» --host pe1
username ops password 0 «password»
enable password 0 «secret»
 neighbor IN password «orchid»
set security ike gateway A pre-shared-key «orchid»
  Authentication MD5, key-string "«orchid»"
 set session-key «inbound ah 300 0123abcd»
pe1(config)#unheard-of password «orchid»
Dec 31 10:00:00 pe1 neighbor 10.0.0.1 password «orchid»
SHELL_CMD: -User=ops; Command is snmp-agent community read «orchid»
type=update:user=ops:cmd=enable password «orchid»
    3     1      ops@vty0     | key «orchid»
 unheard-of 192.0.2.9 key «orchid»
snmp-server community «a="b»
  password: «salt and pepper»
  Password   : «orchid»
<community>«orchid»</community>
set ns rpcNode 192.0.2.1 -password «orchid»
unheard-of user ops password «orchid»
 no password «orchid»
enable secret «orchid.»
Run enable secret «Orchid-77» on pe1
""".splitlines()

HARMLESS = """\
 set community 65000:100 additive
 neighbor 10.0.0.1 send-community both
set policy-options community GOLD members 65000:100
    community GOLD members 65000:100;
                community GOLD;
service password-encryption
key chain CORE
 key 1
 standby 1 authentication md5 key-chain CORE
snmp-server host 192.0.2.9 version 3 priv ops
The customer forgot the password and called us
BGP password mismatch on pe1
Reset the BGP password from the store
Password reset for the customer
Check the username and password on the portal
Key points of the outage
It costs $5 or $6
The neighbor 10.0.0.1 password is wrong
The authentication-key does not match on pe1
The pre-shared-key was changed last night
%TCP-6-BADAUTH: No MD5 digest from 10.0.0.1(179) to 10.0.0.2(1234)
      Community: 65000:100 no-export
crypto key generate rsa modulus 2048
 tunnel key 100
/interface wireguard peers add public-key="abcdefgh=" interface=wg0
/routing filter add set-bgp-communities=65000:100 community=65000:100
 ip ospf authentication message-digest
- Key finding: the link is down
- password mismatch on pe1
whiskey tango
A cut cable and a wrong password look the same
cp /etc/passwd /tmp/users
FATAL: password authentication failed for user "app"
password authentication failed for user "app"
ERROR:  duplicate key value violates unique constraint "orders_pkey"
DETAIL:  Key (id)=(7) already exists.
Access denied for user 'app'@'192.0.2.7' (using password: YES)
couldn't find key DB_HOST in ConfigMap prod/app-config
missing key DB_HOST
Error: secret "db-login" not found
MountVolume.SetUp failed for volume "tls" : secret app-tls not found
nginx: [emerg] cannot load certificate key "/etc/nginx/site.key"
[error] 7#7: *1 user "ops": password mismatch, client: 192.0.2.7
sshd[812]: Accepted password for ops from 192.0.2.7 port 51022 ssh2
sshd[812]: error: maximum authentication attempts exceeded
passwd: password updated successfully
sudo: ops : 3 incorrect password attempts ; TTY=pts/0 ; PWD=/home/ops ; USER=root
failed to refresh token: context deadline exceeded
    for key in settings:
    password = os.environ["DB_PASSWORD"]
    if password == other:
License key expires 2027-01-01
license key expires 2027-01-01
User entered a bad password 3 times
customer password portal down
API key rotation overdue
Đổi password router giúp khách
khách báo password wifi không đúng
Quên mật khẩu: khách cần cấp lại
Extended Community: Route-Target-AS:64500:77
Community: 4227072077 no-export
 lacp active administrative-key 32770
set system authentication-order [ tacplus password ]
    authentication-order [ radius password ];
ntp server 192.0.2.9 key 12 prefer
 isis authentication mode md5 level-2
Authorization: read-only
[INFO] loading key material
<td>API key rotation</td>
    answer = getpass(prompt='Password: ', stream=out)
  so we replaced the private key file.
MD5 password: Disabled
<community>64500:77</community>
psql: error: fe_sendauth: no password supplied
<send-community>true</send-community>
The neighbor 10.0.0.1 password differs between the two routers
sent {"name": "DB_HOST", "value": "db1"}
""".splitlines()


def plain_and_masked(form):
    pieces = form.replace("»", "«").split("«")
    return "".join(pieces), MASK.join(pieces[::2])


@pytest.mark.parametrize("form", FORMS + HARMLESS)
def test_only_the_secret_is_hidden_wherever_the_line_stands(form):
    plain, masked = plain_and_masked(form)
    for wrap in (
        str,
        lambda line: f"!\r\n{line}\r\nend\r\n",
        lambda line: json.dumps({"config": f"!\n{line}\nend"}),
        lambda line: "result: " + json.dumps(f"!\n{line}\nend"),
    ):
        assert mask(wrap(plain)) == wrap(masked)
        assert mask(wrap(masked)) == wrap(masked)


@pytest.mark.parametrize("form", FORMS)
def test_a_diff_in_capitals_is_masked(form):
    plain, masked = plain_and_masked(form)
    assert mask("+" + plain.upper()).lower() == "+" + masked.lower()


@pytest.mark.parametrize(
    "form",
    [
        "-----BEGIN RSA PRIVATE KEY-----\n«AAAA\nBBBB»\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\n«AAAA\nBB»",
        "Community   Group / Access\n---------   -----\n«public»   network-operator",
        "  hsrp 1\n    preempt\n    authentication «cisco»",
        r'set snmp community "«a\nb"c»" authorization read-only',
        " domain-password «7» authenticate snp validate",
        "community GOLD {\n    members 65000:100;\n}",
        "/snmp community\nadd addresses=::/0 name=«a»\nadd addresses=::/0 \\\n    name=«b»",
        "add name=a password=«\\\n    tik» user=ops",
        'add name=a password="«two wo\\\n    rds»" user=ops',
    ],
)
def test_forms_of_several_lines_and_awkward_secrets(form):
    plain, masked = plain_and_masked(form)
    assert mask(plain) == mask(masked) == masked


def test_data_is_copied_and_masked_by_key():
    secret = {"password": 1234, "auth_key": ["a"], "snmpCommunity": "b", "community": "public"}
    secret |= {"apiKey": "c", "token": "d"}
    kept = {"input_tokens": 9, "has_password": True, "community": "65000:100", "key_id": 1}
    data = [secret, kept, "enable secret x"]
    assert mask_data(data) == [dict.fromkeys(secret, MASK), kept, f"enable secret {MASK}"]
    assert secret["token"] == "d"


@pytest.mark.parametrize(
    "filler", [" ", '"', "[", "username ", "://a:", "$1", "\\", "key 1 ", 'community "', "a,pwd\n"]
)
def test_a_hostile_line_hides_no_secret_after_it(filler):
    text = filler * (20_000 // len(filler)) + " ".join(sorted(HINTS)) + "\nenable secret hunter2"
    assert mask(text).endswith(f"enable secret {MASK}")


def test_only_the_passwords_change_in_real_frr_output():
    texts = [path.read_text(encoding="utf-8") for path in CAPTURES.glob("*.txt")]
    assert any("lab-ce1-key" in text for text in texts)
    for text in texts:
        assert mask(text) == text.replace("lab-ce1-key", MASK).replace("lab-ce2-key", MASK)


@pytest.mark.parametrize("line", ["3:  password 7 hunter2", "  12: key 7 hunter2"])
def test_a_numbered_line_is_masked_too(line):
    assert mask(line) == line.replace("hunter2", "<masked>")


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES], ids=lambda case: case["os"])
def test_lines_of_many_platforms(case):
    text, secret = case["text"], case["secret"]
    if secret is None:
        assert mask(text) == text
    else:
        assert secret not in mask(text)
        assert any(secret in found for found in secrets_in(text))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["password", "Enable Secret", '"PWD"', "Mật khẩu", "community"])
def test_a_secret_column_is_hidden_and_the_rest_stays(separator, newline, name):
    form = f"""Routers
host,note,{name}
pe1,"a,b",«one»

pe2,"two
lines","«t""w,o»"
,,
pe3,,«three»
Total: 3
a,b,c"""
    plain, masked = plain_and_masked(form.replace(",", separator).replace("\n", newline))
    assert mask(plain) == mask(masked) == masked


def test_rows_under_a_header_are_masked():
    rows = [("host", "pwd"), ("pe1", "one", "extra"), ("pe2",)]
    assert mask_data(rows) == [["host", "pwd"], ["pe1", MASK, "extra"], ["pe2"]]


@pytest.mark.parametrize("key", ["pwd", "mat_khau", "matKhau", "mật khẩu", "ansible_ssh_pass"])
def test_a_secret_key_in_data_and_in_text(key):
    for wrap in (json.dumps, str, lambda data: "{}={}".format(*data.popitem())):
        assert mask(wrap({key: "hunter2"})) == wrap({key: MASK})


@pytest.mark.parametrize(
    "data",
    [
        {"next_page_token": "abc"},
        {"nextToken": "abc"},
        {"ContinuationToken": "abc"},
        {"community": "65000:100"},
        {"community": ["65000:100", "no-export"]},
        {"community_string": "target:65000:1"},
    ],
)
def test_harmless_data_reaches_the_model(data):
    assert mask_data(data) == data
    assert mask(f"got {data}") == f"got {data}"


def test_the_secrets_of_a_value_are_listed_bare():
    value = {"password": 1234, "auth_key": {"a": ["one"]}, "lines": ['set pwd "two words"', "ok"]}
    assert secrets_in(value) == {"1234", "one", "two words"}


@pytest.mark.parametrize(
    ("data", "masked"),
    [
        ({"Authorization": "Bearer orchid"}, {"Authorization": f"Bearer {MASK}"}),
        ({"authorization": ["Basic orchid"]}, {"authorization": MASK}),
        ({"name": "DB_PASSWORD", "value": "orchid"}, {"name": "DB_PASSWORD", "value": MASK}),
        ({"Value": "orchid", "Key": "api-key"}, {"Value": MASK, "Key": "api-key"}),
    ],
)
def test_a_header_and_a_named_value_are_hidden(data, masked):
    assert mask_data(data) == masked
    assert json.loads(mask(json.dumps(data))) == masked
    assert any(secret.endswith("orchid") for secret in secrets_in(data))


def test_a_named_value_in_yaml_is_hidden():
    plain, masked = plain_and_masked(
        "env:\n- name: DB_PASSWORD\n  value: «two words»\n- name: DB_HOST\n  value: db1"
    )
    assert mask(plain) == masked


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "subject"], ["T-1", "Reset password"], ["T-2", "Link down"]],
        [["owner", "subject"], ["an", "WiFi password"], ["binh", "Link down"]],
        [["T-1", "WiFi password"], ["T-2", "Link down"]],
        [["Reset password", "open"], ["Link down", "closed"]],
        [["an", "Quên mật khẩu"], ["binh", "Mất mạng"]],
    ],
)
def test_a_ticket_about_a_password_is_not_a_header(rows):
    assert mask_data(rows) == rows
    for separator in ",;\t|":
        text = "\n".join(map(separator.join, rows))
        assert mask(text) == text


def test_a_config_is_masked_in_json_that_was_cut_off_or_encoded_twice():
    plain, masked = plain_and_masked('Hà Nội\n key-string "«orchid»"\n password «orchid»\nend')
    for wrap in (
        lambda config: json.dumps({"config": config})[:-4],
        lambda config: "got " + json.dumps({"body": json.dumps({"config": config})}),
        lambda config: f"got {[config]}",
        lambda config: f"got {config.encode()}",
    ):
        assert mask(wrap(plain)) == wrap(masked)


def test_escaped_line_breaks_need_no_quotes():
    assert "orchid" not in mask(r"config=!\n enable secret orchid\nend")


def test_random_words_raise_nothing_and_hide_no_secret_on_the_next_line():
    words = " ".join(FORMS + HARMLESS).split() + list("\"'`\\;:#=")
    chance = random.Random(1)
    for _ in range(2000):
        line = chance.choice(["", " "]).join(chance.choices(words, k=chance.randint(1, 8)))
        assert "hunter2" not in mask(f"{line}\n!\nenable secret hunter2"), line


def test_the_lines_under_a_yaml_name_are_hidden():
    text = "db:\n  password: |\n    orchid\n    tulip\n  port: 5432\n"
    assert mask(text) == f"db:\n  password: |\n    {MASK}\n  port: 5432\n"


def test_no_pattern_has_a_possessive_group():
    """Python before 3.11.5 matches such a group wrongly, and a password then stays unmasked."""
    possessive = re.compile(r"\)(?:[*+?]|\{+[\d,]+\}+)\+")
    sources = Path(noclib.__file__).parent.rglob("*.py")
    assert [path for path in sources if possessive.search(path.read_text(encoding="utf-8"))] == []
