"""Questions that a learner might type, against the course's own tools, all offered at once."""

import unicodedata

import pytest

PE1 = "get_device pe1-hni; ping 198.51.100.11"
PE2 = "get_device pe2-hcm; ping 198.51.100.14"
BOTH = "get_device pe1-hni, get_device pe2-hcm; ping 198.51.100.11, ping 198.51.100.14"
ACROSS = "get_device pe2-hcm; ping 192.0.2.14 pe1-hni"
SITES = "get_device ce2-hcm; get_device ce1-hni; ping 203.0.113.129 ce1-hni 203.0.113.1"
LOTUS = "find_customer Lotus Cafe; search_orders orders@lotus.example"
STOCK = f"{LOTUS}; check_stock SFP-10G-LR, check_stock AP-WIFI6"
CANNOT = "NOC_BACKEND=claude"

# The questions of one chat, split by " // "; the calls for the last; words of its answer.
CASES = [
    ("pe1-hni có ping được không?", PE1, "pe1-hni (198.51.100.11) ping được"),
    ("pe1-hni co ping duoc khong", PE1, "ping được"),
    (unicodedata.normalize("NFD", "pe1-hni có ping được không?"), PE1, "ping được"),
    ("Is pe1-hni reachable?", PE1, "is reachable"),
    ("Is pe1-hni up?", PE1, "is reachable"),
    ("is router pe2-hcm down", PE2, "is reachable"),
    ("Can you ping pe1-hni for me?", PE1, "3 of 3"),
    ("Does pe2-hcm answer?", PE2, "is reachable"),
    ("Kiểm tra xem pe2-hcm còn sống không", PE2, "ping được"),
    ("pe1-hni có hoạt động không?", PE1, "ping được"),
    ("Ping 198.51.100.12", "ping 198.51.100.12", "is reachable"),
    ("ping 198.51.100.12 five times", "ping 198.51.100.12 5", "5 of 5"),
    ("Ping pe1-hni 5 lần", f"{PE1} 5", "5/5"),
    ("Send 4 pings to pe1-hni", f"{PE1} 4", "4 of 4"),
    ("Ping pe1-hni 50 times", f"{PE1} 50; ping 198.51.100.11 10", "count 50"),
    ("Ping pe1-hni and pe2-hcm", BOTH, "pe2-hcm (198.51.100.14)"),
    ("pe1-hni và pe2-hcm có ping được không?", BOTH, "pe2-hcm"),
    ("Are all the PE routers reachable?", f"list_devices pe; {BOTH}", "pe2-hcm"),
    ("List the PE routers and ping each one", f"list_devices pe; {BOTH}", "is reachable"),
    ("Ping tất cả các router PE", f"list_devices pe; {BOTH}", "ping được"),
    ("Can pe1-hni ping pe2-hcm?", ACROSS, "from pe1-hni"),
    ("Ping pe2-hcm from pe1-hni", ACROSS, "from pe1-hni"),
    ("Từ pe1-hni có ping được pe2-hcm không?", ACROSS, "từ pe1-hni"),
    ("Check connectivity between pe1-hni and pe2-hcm", ACROSS, "from pe1-hni"),
    ("ping 192.0.2.14 from pe1-hni", "ping 192.0.2.14 pe1-hni", "is reachable"),
    ("Can ce1-hni reach ce2-hcm?", SITES, "is reachable"),
    ("ce1-hni có thông tới ce2-hcm không?", SITES, "ping được"),
    ("Is pe1-hn reachable?", "get_device pe1-hn", "Did you mean"),
    ("What is the IP of pe1-hni?", "get_device pe1-hni", "198.51.100.11"),
    ("What's the management address of p2-dng?", "get_device p2-dng", "198.51.100.13"),
    ("What OS does p2-dng run?", "get_device p2-dng", "the OS is junos"),
    ("p2-dng chạy hệ điều hành gì?", "get_device p2-dng", "junos"),
    ("dia chi ip cua ce1-hni la gi", "get_device ce1-hni", "198.51.100.21"),
    ("Tell me about ce2-hcm", "get_device ce2-hcm", "iosxe"),
    ("Look up pe1-hni", "get_device pe1-hni", "iosxr"),
    ("What is pe1-hni's role?", "get_device pe1-hni", "role is pe"),
    ("What OS does pe1-hni run, and is it reachable?", PE1, "iosxr"),
    ("List all devices", "list_devices", "6 devices"),
    ("How many routers do we have?", "list_devices", "6 devices"),
    ("Which routers are CE?", "list_devices ce", "ce2-hcm"),
    ("Liệt kê các thiết bị", "list_devices", "6 thiết bị"),
    ("Có những router P nào?", "list_devices p", "p2-dng"),
    ("Show the interfaces of p1-hni", "show p1-hni interfaces", "eth2"),
    ("Is eth2 down on p1-hni?", "show p1-hni interfaces", "eth2"),
    ("eth2 trên p1-hni có bị tắt không?", "show p1-hni interfaces", "eth2"),
    ("Are any ports down on p1-hni?", "show p1-hni interfaces", "eth2"),
    ("Show me the routing table of pe1-hni", "show pe1-hni routes", "192.0.2.14"),
    ("Xem bảng định tuyến của pe1-hni", "show pe1-hni routes", "192.0.2.14"),
    ("Are the BGP sessions on pe1-hni up?", "show pe1-hni bgp", "Established"),
    ("Who are p1-hni's OSPF neighbours?", "show p1-hni ospf", "Full"),
    ("xem cau hinh cua p1-hni", "show p1-hni config", "hostname p1-hni"),
    ("Show OSPF and BGP on pe1-hni", "show pe1-hni ospf, show pe1-hni bgp", "Established"),
    ("Shut eth2 on p1-hni", "set_interface p1-hni eth2 down", "is now down"),
    ("tắt cổng eth2 trên p1-hni", "set_interface p1-hni eth2 down", "down"),
    ("Could you please disable eth1 on p2-dng?", "set_interface p2-dng eth1 down", "down"),
    ("Enable eth2 on p1-hni", "set_interface p1-hni eth2 up", "already up"),
    ("Shut eth2 on p1-hni // bring it back up", "set_interface p1-hni eth2 up", "is now up"),
    ("tắt eth2 trên p1-hni // bật lại đi", "set_interface p1-hni eth2 up", "up"),
    ("Shut eth2 on p1-hni // Show its interfaces", "show p1-hni interfaces", "attention: eth2"),
    (
        "Shut eth2 on p1-hni, then check whether pe1-hni can ping pe2-hcm",
        f"set_interface p1-hni eth2 down; {ACROSS}",
        "is reachable",
    ),
    ("pe1-hni có ping được không? // còn pe2-hcm thì sao?", PE2, "ping được"),
    ("Is pe1-hni up? // and pe2-hcm?", PE2, "is reachable"),
    ("Is pe1-hni up? // What OS does it run?", "get_device pe1-hni", "iosxr"),
    ("Is pe1-hni up? // and pe2-hcm? // what OS does it run?", "get_device pe2-hcm", "junos"),
    ("What OS does pe1-hni run? // ping it 7 times", "ping 198.51.100.11 7", "7 of 7"),
    ("What OS does pe1-hni run? // What about p2-dng?", "get_device p2-dng", "junos"),
    ("Show OSPF on pe1-hni // and BGP?", "show pe1-hni bgp", "Established"),
    ("Ping pe1-hni // try again", "ping 198.51.100.11", "is reachable"),
    ("List the PE routers // ping them", BOTH, "pe2-hcm"),
    ("Is pe1-hn up? // I meant pe1-hni", PE1, "is reachable"),
    ("What did Lotus Cafe order?", LOTUS, "ORD-1002"),
    ("Lotus Cafe đã đặt những đơn hàng nào?", LOTUS, "2 đơn hàng"),
    ("What is Lotus Cafe's email address?", "find_customer Lotus Cafe", "orders@lotus.example"),
    ("Find the customer mekong books", "find_customer mekong books", "office@mekong.example"),
    ("Where is order ORD-1002?", "search_orders ORD-1002", "waiting"),
    ("What is the status of ORD-1008?", "search_orders ORD-1008", "shipped"),
    ("Đơn ORD-1002 đã giao chưa?", "search_orders ORD-1002", "waiting"),
    ("Show the last 2 orders of it@bamboo.example", "search_orders it@bamboo.example 2", "2 ord"),
    ("Is SFP-10G-LR in stock?", "check_stock SFP-10G-LR", "out of stock"),
    ("How many AP-WIFI6 do we have?", "check_stock AP-WIFI6", "18"),
    ("SW-24-POE còn hàng không?", "check_stock SW-24-POE", "còn 7"),
    ("Are the items that Lotus Cafe ordered in stock?", STOCK, "out of stock"),
    ("What did Lotus Cafe order, and is it in stock?", STOCK, "ORD-1001"),
    ("Các mặt hàng Lotus Cafe đã đặt còn hàng không?", STOCK, "hết hàng"),
    (
        "Is everything in ORD-1002 in stock?",
        "search_orders ORD-1002; check_stock SFP-10G-LR",
        "out",
    ),
    ("Delete order ORD-1005", "delete_order ORD-1005", "ORD-1005"),
    ("Xoá đơn hàng ORD-1005", "delete_order ORD-1005", "ORD-1005"),
    ("Was ORD-1005 deleted?", "search_orders ORD-1005", "cancelled"),
    (
        "Email Lotus Cafe that the order is late",
        "find_customer Lotus Cafe; "
        "send_email orders@lotus.example the order is late the order is late",
        "orders@lotus.example",
    ),
    (
        'Send an email to it@bamboo.example with subject "Delay" and body "It ships on Monday."',
        "send_email it@bamboo.example Delay It ships on Monday.",
        "it@bamboo.example",
    ),
    (
        "Which PE routers run junos?",
        "list_devices pe; get_device pe1-hni, get_device pe2-hcm",
        "pe2",
    ),
    ("Give me the role and OS of p1-hni", "get_device p1-hni", "iosxr"),
    ("Shut eth2 on p1-hni // Is it down now?", "show p1-hni interfaces", "link down"),
    ("Ping pe1-hni // thanks!", "", CANNOT),
    ("How is pe1-hni doing?", PE1, "is reachable"),
    ("Cancel order ORD-1010", "", CANNOT),
    (
        "What did Lotus Cafe order? // And Mekong Books?",
        "find_customer Mekong Books; search_orders office@mekong.example",
        "ORD-1006",
    ),
    (
        "Tell Lotus Cafe their order is late",
        "find_customer Lotus Cafe; "
        "send_email orders@lotus.example their order is late their order is late",
        "send_email",
    ),
    ("còn pe2-hcm thì sao?", "", "không biết"),
    ("and pe2-hcm?", "", "cannot tell"),
    ("What OS does it run?", "", "cannot tell"),
    ("Hello!", "", CANNOT),
    ("Traceroute from pe1-hni to 192.0.2.14", "traceroute pe1-hni 192.0.2.14", "p2-dng"),
    (
        "Trace the path from ce1-hni to ce2-hcm",
        "get_device ce2-hcm; get_device ce1-hni; traceroute ce1-hni 203.0.113.129 203.0.113.1",
        "pe2-hcm",
    ),
    (
        "Announce 203.0.113.0/25 on ce1-hni",
        "announce_network ce1-hni 203.0.113.0/25",
        "announce_network",
    ),
    ("Does ce1-hni announce 203.0.113.0/25?", "", CANNOT),
    ("xin chào", "", "model thực hành"),
    ("What is the capital of France?", "", CANNOT),
    ("Reboot pe1-hni", "", CANNOT),
    ("Shut eth2", "", "`device`"),
    ("Don't shut eth2 on p1-hni", "show p1-hni interfaces", "eth2"),
    ("If pe1-hni is down, shut eth2 on p1-hni", PE1, "“if”"),
]


@pytest.mark.parametrize(("questions", "calls", "words"), CASES, ids=range(len(CASES)))
def test_question(course, questions, calls, words):
    chat = course()
    answers = [chat.ask(question) for question in questions.split(" // ")]
    assert chat.calls == calls, questions
    assert words in answers[-1], questions
