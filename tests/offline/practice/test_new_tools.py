"""Tools that the model has never met, written the ways in which learners write them."""

import pytest

from noclib.errors import ToolError


def define(tool, description, /, **fields):
    """A field is a description or a schema. A name that ends in "_" is optional."""
    properties = {
        name.rstrip("_"): {"type": "string", "description": f} if isinstance(f, str) else f
        for name, f in fields.items()
    }
    required = [name for name in fields if not name.endswith("_")]
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": tool, "description": description, "input_schema": schema}


NUMBER, INTEGER, TEXT = {"type": "number"}, {"type": "integer"}, {"type": "string"}

TOOLS = [
    define(
        "get_weather",
        "Get the current weather in a city.",
        city="The city, e.g. Paris",
        unit_={"type": "string", "enum": ["celsius", "fahrenheit"]},
    ),
    define("get_ticket", "Look up a support ticket.", ticket_id="The id, e.g. INC-1042"),
    define(
        "create_ticket",
        "Open a new support ticket.",
        title="A short summary",
        priority_={"type": "string", "enum": ["low", "high"]},
    ),
    define("subnet_info", "Calculate the mask and usable hosts of a subnet.", cidr=TEXT),
    define("lookup_vlan", "Find a VLAN's name and ports.", vlan_id=INTEGER),
    define(
        "convert_currency",
        "Convert an amount of money.",
        amount=NUMBER,
        from_currency="ISO code, e.g. USD",
        to_currency="ISO code, e.g. EUR",
    ),
    define("add", "Add two numbers.", a=NUMBER, b=NUMBER),
    define("get_time", "Get the current time."),
    define("get_cpu", "Read the CPU load of a device.", hostname=TEXT),
    define("dns_lookup", "Resolve a domain name to an IP address.", domain="e.g. example.com"),
    define("who_is_on_call", "Say who is on call for a team.", team={"enum": ["noc", "security"]}),
    define("reboot_device", "Reboot a device.", name="Device name"),
    define("tra_cuu_gia", "Tra cứu giá của một sản phẩm.", sku="Mã sản phẩm, ví dụ SFP-10G-LR"),
    define("get_uptime", "How long a router has been running.", device="The router's name"),
    define("site_of", "Find the site of a device.", device="The router's name"),
    define("get_errors", "Count a port's errors.", port={"enum": ["eth1", "eth2"]}),
    define("track_parcel", "Track a parcel.", code={"type": "string", "pattern": r"^VN\d+$"}),
]

CASES = [
    ("What's the weather in Hanoi?", "get_weather Hanoi"),
    ("Weather in New York and Rome?", "get_weather New York, get_weather Rome"),
    ('weather in "da nang" in fahrenheit', "get_weather da nang fahrenheit"),
    ("What's the weather in Hanoi? // and in Hue?", "get_weather Hue"),
    ("Look up ticket INC-7", "get_ticket INC-7"),
    ("Show ticket 1234", "get_ticket 1234"),
    ('Create a high priority ticket with title "Link down"', "create_ticket Link down high"),
    ("How many hosts are in subnet 10.0.0.0/26?", "subnet_info 10.0.0.0/26"),
    ("What is VLAN 20?", "lookup_vlan 20"),
    ("VLAN 30 tên là gì?", "lookup_vlan 30"),
    ("What is VLAN 20? // and 30?", "lookup_vlan 30"),
    ("What is the time?", "get_time"),
    ("What is the CPU load on core-sw-01?", "get_cpu core-sw-01"),
    ("CPU của R1 là bao nhiêu?", "get_cpu R1"),
    ("Resolve www.example.org", "dns_lookup www.example.org"),
    ("Who is on call for security?", "who_is_on_call security"),
    ("Reboot edge.lon", "reboot_device edge.lon"),
    ("Khởi động lại R1", "reboot_device R1"),
    ("What is the uptime of edge.lon?", "get_uptime edge.lon"),
    ("Track VN123456", "track_parcel VN123456"),
    ("Where is p2-dng?", "site_of p2-dng"),
    ("p2-dng nằm ở thành phố nào?", "site_of p2-dng"),
    ("Show the errors on eth2", "get_errors eth2"),
    ("Should I reboot edge.lon?", ""),
    ("What's the weather in Hanoi tomorrow?", "get_weather Hanoi"),
    ("Add 2 and 40", ""),  # no word says which number is which
    ("Tell me a joke", ""),
]


@pytest.mark.parametrize(("questions", "calls"), CASES, ids=range(len(CASES)))
def test_unfamiliar_tools(chat, questions, calls):
    session = chat(TOOLS, lambda name, arguments: {"value": "marker-71"})
    answers = [session.ask(question) for question in questions.split(" // ")]
    assert session.calls == calls, questions
    assert ("marker-71" in answers[-1]) == bool(calls), questions


def small_network(name, arguments):
    (value,) = arguments.values()
    if name == "get_device":
        return {"ip": "10.9.8.7", "os": "eos"}
    if value != "10.9.8.7":
        raise ToolError(f"{value!r} is not an IP address.")
    return {"reachable": True}


@pytest.mark.parametrize(
    "device", ["core-sw-01", "R1", "edge.lon", "router hanoi", "SW-CORE-1", '"Berlin"']
)
@pytest.mark.parametrize("question", ["Is {} reachable?", "{} có ping được không?", "ping {}"])
def test_any_device_name_with_terse_tools(chat, device, question):
    tools = [
        define("ping", "Ping an IP address.", target=TEXT),
        define("get_device", "Look up a device.", name=TEXT),
    ]
    session = chat(tools, small_network)
    answer, device = session.ask(question.format(device)), device.split()[-1].strip('"')
    assert f"{device} (10.9.8.7)" in answer
    assert session.calls == f"get_device {device}; ping 10.9.8.7"


@pytest.mark.parametrize("about", ["an IPv4 address", "The IP address, never a name."])
def test_a_tool_that_takes_an_address_is_not_given_a_name(chat, about):
    session = chat([define("ping", "Ping a host.", target=about)], small_network)
    assert ("takes an address" in session.ask("Ping R1"), session.calls) == (True, "")


@pytest.mark.parametrize(
    ("name", "about", "instruction"),
    [
        ("service_stop", "Stop a service.", "Stop service ntp1"),
        ("send_reply", "Send a reply to a host.", "Send a reply to ntp1"),
        ("page_owner", "Page the owner of a device.", "Page the owner of ntp1"),
    ],
)
def test_a_tool_that_does_not_sound_like_a_read_needs_an_instruction(
    chat, name, about, instruction
):
    session = chat([define(name, about, host="e.g. R1")], lambda name, arguments: "ok")
    session.ask(f"Did anyone {instruction}?")
    assert session.calls == ""
    session.ask(instruction)
    assert session.calls == f"{name} ntp1"


def test_descriptions_decide_when_names_say_nothing(chat):
    questions = {
        "Is 10.0.0.1 reachable?": "tool_a",
        "10.0.0.1 có ping được không?": "tool_a",
        "What OS does R1 run?": "tool_b",
        "What is the IP address of R1?": "tool_b",
        "What did ann@shop.example order?": "tool_c",
        "Where is order ORD-1001?": "tool_c",
    }
    good = [
        "Ping an IP address to see whether it is reachable. Returns the packet loss.",
        "Look up a device by name. Returns its IP address, role and OS.",
        "Search a customer's orders by email or order id. Returns their status and items.",
    ]

    def score(descriptions):
        tools = [define(f"tool_{x}", d, x=TEXT) for x, d in zip("abc", descriptions, strict=True)]
        right = 0
        for question, name in questions.items():
            session = chat(tools, lambda name, arguments: "ok")
            session.ask(question)
            right += session.calls.startswith(name)
        return right

    assert score(good) == 6
    assert score(["Gets data"] * 3) == 0


@pytest.mark.parametrize(
    "question", ["How many hosts fit in a /26 subnet?", "Mạng con /26 có bao nhiêu host?"]
)
def test_a_prefix_length_is_a_number(chat, question):
    tool = define("count_hosts", "Count the usable hosts in a subnet.", prefix_length=INTEGER)
    session = chat([tool], lambda name, arguments: 2 ** (32 - arguments["prefix_length"]) - 2)
    assert "62" in session.ask(question)


def test_a_lookup_is_not_a_change_because_of_its_name(chat):
    tools = [
        define("open_tickets", "List the open tickets of a device.", device="e.g. R1"),
        define("file_size", "Return the size of a file.", path="e.g. notes.txt"),
    ]
    session = chat(tools, lambda name, arguments: 3)
    session.ask("Are there any open tickets for R7?")
    assert session.calls == "open_tickets R7"
    session.ask("What is the size of a.txt?")
    assert session.calls == "file_size a.txt"


@pytest.mark.parametrize("name", ["ping", "probe_host", "tool_a"])
def test_sending_packets_is_not_a_change(chat, name):
    tool = define(name, "Send ICMP echo requests to an IP address.", target=TEXT)
    assert "is reachable" in chat([tool], small_network).ask("Is 10.9.8.7 reachable?")


def test_a_field_that_says_from_does_not_make_a_ping(chat):
    tools = [
        define("get_device", "Look up a device.", name=TEXT),
        define("get_uptime", "Read the uptime.", device="The router to read it from"),
    ]
    assert "77" in chat(tools, lambda name, arguments: 77).ask("What is the uptime of R1?")


@pytest.mark.parametrize("choices", [["1", "2"], ["eth1", "eth2"], ["slot 1", "slot 2"]])
def test_a_choice_that_was_not_named_is_not_made(chat, choices):
    tool = define("reboot_slot", "Reboot a slot.", device=TEXT, slot={"enum": choices})
    session = chat([tool], lambda name, arguments: "ok")
    session.ask("Reboot the slot on R1")
    assert session.calls == ""


def test_a_list_inside_a_record_is_not_its_table(chat):
    tool = define("get_device", "Look up a device. Returns its OS.", name=TEXT)
    session = chat([tool], lambda name, arguments: {"os": "eos", "alarms": []})
    assert "os: eos" in session.ask("What OS does R1 run?")


@pytest.mark.parametrize("alarms", [["fan", "psu"], [{"id": "fan"}, {"id": "psu"}]])
def test_a_record_is_shown_whole_and_never_counted(chat, alarms):
    tool = define("get_health", "Read the health and alarms of a device.", device=TEXT)
    session = chat([tool], lambda name, arguments: {"cpu": 95, "alarms": alarms})
    answer = session.ask("How many alarms on R1?")
    assert all(each in answer for each in ("cpu: 95", "fan", "psu", "cannot pick out, count"))
    assert "2" not in answer
