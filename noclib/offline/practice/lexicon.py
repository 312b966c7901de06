"""The words that the practice model knows. Data only, with the Vietnamese model-translated.

Each row is `meaning: "English | Vietnamese"`. Where Vietnamese without its marks could be either
of two rows, the earlier row has it.
"""

# Words that shape a question, and choose no tool.
GRAMMAR = {
    # The only extra words that an instruction to write may hold.
    "courtesy": """the, a, an, please, pls, plz, kindly, now, right now, for me, my, our, can you,
        could you, would you, i would like to, i want to, i need to
        | hãy, giúp, giùm, dùm, giúp tôi, giúp mình, cho tôi, cho mình, nhé, nha, đi, ạ, cái, con,
        bây giờ, làm ơn, vui lòng, xin""",
    "filler": """i, me, we, us, you, your, that, this, one, ones, currently, current, at the moment,
        still, quickly, quick, just, so, ok, okay, yes, sure, some, here, need, want, know, like,
        let, be, being, been, have, has, having, got, there, table, brief, br, summary,
        sum, total, value, set to, configured, use, used, using, asked, return, data, by, about,
        look, see, say, says, go, goes, take, fit, kind, type, right, really, please help, via,
        through, over, out, exist, result, output, send, sent, get through, try, would, could
        | có, là, đang, đã, được, đc, dc, bị, tôi, mình, em, anh, bạn, vậy, thế, à, thì, mà, rồi,
        các, những, hiện tại, hiện, ra, thử, vẫn, bảng, hệ thống, nhỉ, gửi, qua, về, muốn,
        cần, biết, dùng, nằm, chưa, phải, hộ, này, đó, vâng""",
    "show": """show, sh, sho, display, get, gets, give, tell, print, view, check, find, fetch, read,
        pull, dump, test, list, look up, lookup, look at, search, describe, calculate, work out
        | xem, cho xem, hiển thị, kiểm tra, tìm, lấy, cho biết, coi, liệt kê, danh sách, tra cứu,
        tính""",
    "asks": """is, are, am, does, do, did, can, was, were, will, should, if, whether, when, how
        | phải không, đúng không, có phải, nên, nếu, khi nào, như thế nào, bằng cách nào""",
    "what": "what, whats, who | gì, ai, là gì, là bao nhiêu",
    # These ask for a choice among rows, a count or a comparison.
    "pick": """which, how many, how much, count, number of, any, anything, anyone, something, only,
        same, match, compare, differ, different, most, least, more, less, than, best, worst,
        highest, lowest, first, last, latest
        | nào, bao nhiêu, mấy, số lượng, đếm, chỉ, giống, khớp, so sánh, khác, nhất, hơn""",
    "all": """all, every, each, both, everything, everyone
        | tất cả, toàn bộ, mọi, hết, đều, từng, mỗi""",
    "why": "why, how come, cause, reason, troubleshoot, diagnose | tại sao, vì sao, nguyên nhân",
    "explain": "explain, mean, meaning, define, stand for, difference | giải thích, nghĩa là",
    "not": "not, no, cannot, never, without | không, ko, k, đừng",
    "except": """except, except for, excluding, other than, apart from, but not
        | trừ, ngoại trừ, ngoài""",
    "follow": """what about, how about, same for, same on, same thing for, do the same for, again,
        i mean, i meant, oops, instead, sorry, too, also, as well, actually
        | còn, thì sao, lại, làm lại, lần nữa, ý tôi là, ý mình là, nhầm, tương tự""",
    "it": """it, its, them, they, their, those, these, is that, that one,
        that router, this router, that device, this device
        | nó, chúng, con đó, router đó, thiết bị đó, mấy con đó""",
    "and": "and, or, then, but, &, between | và, hoặc, hay, giữa, nhưng",
    "on": "on, at, in, of, for, inside | trên, của, ở, tại, trong, cho",
    "from": "from | từ",
    "to": "to, toward, towards, ->, → | tới, đến, sang, thành",
    "with": "with | với, bằng",
    "hello": """hello, hi, hey, hiya, yo, good morning, good afternoon, good evening, how are you,
        bye, goodbye | chào, xin chào, alo, tạm biệt""",
    "thanks": "thanks, thank you, thx, cheers, great, cool, nice | cảm ơn, cám ơn",
    "help": """help, what can you do, what do you do, who are you, what are you, are you claude,
        what can i ask, what should i ask, how does this work, how do i start, tool, command,
        example | trợ giúp, hướng dẫn, làm được gì, làm được những gì, làm gì được, bạn là ai""",
}

# What a router keeps in its configuration. Each has its own row, so that a write mixes none up.
SETTINGS = {
    "asn": "asn, as number, what as, which as, autonomous system | số as, as nào",
    "router_id": "router id, router-id | ",
    "prefix_list": "prefix list, prefix-list | ",
    **{each: f"{each} | " for each in ("area", "cost", "timer", "hello interval", "dead interval")},
    "next_hop_self": "next-hop-self | ",
}

# What tools are about.
TERMS = {
    "device": """device, router, box, boxes, node, host, machine, switch, switches, inventory,
        topology | thiết bị, bộ định tuyến, máy""",
    "sort": """pe, ce, p, core, edge, junos, ios, iosxr, iosxe, xr, xe, nxos, eos, frr, cisco,
        juniper, arista | lõi, biên""",
    "details": "info, information, detail, overview, network | thông tin, chi tiết, mạng",
    "name": "name, named, called, hostname | tên",
    "address": "address, addresses, ip, ip address, ip addresses, ipv4, addr | địa chỉ, địa chỉ ip",
    "mgmt": "mgmt, management, oob, ssh | quản lý, quản trị",
    "loopback": "loopback | ",
    "lan": "lan | mạng lan",
    "os": "os, operating system, platform, software, vendor | hệ điều hành, hđh, hãng",
    "run": "run, runs, running | chạy",
    "role": "role | vai trò",
    "site": "site, city, location, located | thành phố, địa điểm",
    "where": "where | ở đâu, đâu",
    "state": "state, status | trạng thái, tình trạng, thế nào, ra sao",
    "up": "up, alive, online, working, work, works | sống, còn sống, hoạt động",
    "down": "down, offline, dead | chết, sập",
    "problem": """problem, issue, wrong, broken, fault, trouble, outage, healthy, health, fine,
        good, bad, slow, failing, failed | sự cố, vấn đề, hỏng, ổn, chậm""",
    "reach": """ping, pinged, pinging, pingable, reach, reaches, reached, reachable,
        unreachable, reachability, respond, responding, answer, answering, reply, connectivity,
        connection, connect to, get to, talk to, talk, communicate,
        icmp, latency
        | thông, phản hồi, trả lời, kết nối được, mất kết nối""",
    "loss": "loss, lost, packet loss, losing | mất gói, rớt gói",
    "times": "times, packet, pings, -c | gói, gói tin, lần",
    "source": "source, src, sourced from | nguồn",
    "trace": """trace, traceroute, tracert, trace route, trace the route, path, which way, hop,
        get from | đường đi, truy vết, đi đường nào, lộ trình""",
    "traffic": "traffic, loop | lưu lượng",
    "interface": "interface, int, intf, iface, port | cổng, giao diện",
    "link": """link, cable, connected, connected to, connects to, facing, plugged,
        description, owns, whose, belongs, belong | đường truyền, liên kết, nối, kết nối""",
    "mtu": "mtu | ",
    "route": "route, ro, routing, routing table, rib | bảng định tuyến, định tuyến, tuyến",
    "prefix": "prefix, prefixes, learn, learned, learnt | học",
    "next_hop": "next hop, next-hop, nexthop, gateway, metric, blackhole | ",
    "ospf": "ospf, adjacency, adjacencies, exstart | ",
    "bgp": "bgp, ibgp, ebgp | ",
    "neighbor": "neighbor, neighbour, nei, neigh, nbr | láng giềng, hàng xóm",
    "session": "session, peer, peering, established, idle | phiên",
    "remote_as": "remote as, remote-as, remote asn | ",
    "received": "receive, received, receiving, accept, accepting, accepted | nhận",
    "advertised": "advertise, advertising, advertised | quảng bá",
    "log": "log, syslog, event, happened, history, warning, alarm, alert | nhật ký, cảnh báo",
    "counter": "counter, statistics, stats | bộ đếm",
    "error": "error, crc, drop, dropped, dropping, flap, flapped, flapping | lỗi, chập chờn",
    "config": """config, configuration, conf, cfg, running-config, show run, sh run, settings,
        setup, set up | cấu hình""",
    **SETTINGS,
    "customer": "customer | khách hàng, khách",
    "order": "order, ordered, buy, bought | đơn hàng, đơn, đặt hàng, đã đặt, đặt mua, mua",
    "item": "item, product, sku | mặt hàng, sản phẩm",
    "stock": "stock, in stock, available | còn hàng, tồn kho",
    "email": "email, e-mail, email address | địa chỉ email",
    "subnet": "subnet | mạng con",
}

# Verbs of change. A question that starts with one is an instruction, and gets no read instead.
CHANGES = {
    "shut": """shut, shutdown, shut down, disable, turn off, bring down, take down
        | tắt, vô hiệu hóa""",
    "enable": "enable, unshut, no shut, no shutdown, turn on, bring up, re-enable | bật, bật lại",
    "set": "set, change, turn | đặt, đổi, chỉnh, thay đổi",
    "remove": "remove, delete | xóa, gỡ",
    "reboot": "reboot, restart, reload | khởi động lại",
    "create": "create | tạo",
    "fix": "fix, repair | sửa",
    **{each: f"{each} | " for each in ("add", "reset", "cancel", "clear", "update", "configure")},
}
CHOICE_OF = {"shut": "down", "enable": "up"}
NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

# A tool is a read if its description starts with one of these meanings, or words.
READ_OPENINGS = """show courtesy what asks pick why explain where
    say return returns track resolve convert compute report query retrieve inspect measure"""
# These are in many descriptions, so they say little about which tool is meant.
VAGUE = ("device", "name", "state", "times", "run", "source")
# One plan serves one of these. The report names any other that the question has.
SUBJECTS = """reach trace interface route ospf bgp config log counter error os role site where
    loopback order stock"""
# Where a router keeps what a word is about. This wins over a topic that is named: "the OSPF cost".
KEPT_IN = {
    "mtu": "interface",
    "next_hop": "route",
    "remote_as": "bgp",
    "error": "counter",
    **dict.fromkeys(SETTINGS, "config"),
    "received": "received",
    "advertised": "advertised",
    "config": "config",
    "log": "log",
}
# What a word suggests, if the question names nothing more exact.
SUGGESTS = {
    "link": ("interface",),
    "problem": ("interface",),
    "state": ("interface",),
    "prefix": ("route",),
    "session": ("bgp",),
    "neighbor": ("ospf", "bgp"),
    "loss": ("reach",),
    "traffic": ("trace",),
    "times": ("reach",),
    "run": ("os",),
    "sort": ("device",),
    "details": ("device",),
    "address": ("mgmt",),
    "where": ("site",),
}
# The optional field that narrows each topic of a tool such as `show`.
FILTERS = {
    "interface": "interface",
    "counter": "interface",
    "route": "prefix",
    "received": "neighbor",
    "advertised": "neighbor",
}
