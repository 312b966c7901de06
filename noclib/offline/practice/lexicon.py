"""The words that the practice model knows. Data only: `words.py` does the reading.

A word that is missing here still matches itself, so an English question finds an English
description without help. The tables add synonyms, and carry Vietnamese over to English.
"""

# meaning(s): "English phrases | Vietnamese phrases". Where two Vietnamese phrases look the same
# without their diacritics, the earlier one wins.
MEANINGS = {
    # Actions
    "set down": "shut, shutdown, shut down, disable, turn off, switch off, deactivate | tắt, ngắt",
    "set up": "enable, no shut, no shutdown, unshut, re-enable, turn on, activate, restore"
    " | bật, mở lại, kích hoạt, khôi phục",
    "set": "set, change, update, bring, turn, take, put, configure, modify, rename, assign, edit,"
    " apply | thay đổi, cập nhật, đặt lại, đổi lại, sửa, gán, chỉnh, điều chỉnh, thiết lập",
    "send": "send, notify, write to | gửi, gởi, nhắn",
    "delete": "delete, remove, erase, drop, wipe, purge, clear | xóa, gỡ",
    "cancel": "cancel | hủy",
    "create": "create, open, raise, file, book, place, submit, save, register | tạo, mở, lưu",
    "restart": "restart, reboot, reload, reset | khởi động lại",
    "close": "close | đóng",
    "block": "block, ban, lock | chặn, khóa",
    "permit": "permit | cho qua",
    "announce": "announce, advertise | quảng bá",
    "refund": "refund | hoàn tiền",
    "get": "get, show, check, find, look, look up, lookup, search, fetch, read, give, tell, see,"
    " display, view, return, retrieve, query, test, verify, print, report"
    " | xem, kiểm tra, tìm, tìm kiếm, tra, tra cứu, lấy, hiển thị, cho biết, trả về, đọc",
    # Networks
    "ping": "ping, pingable, reach, reachable, reachability, unreachable, alive, respond,"
    " responsive, answer, reply, online, offline, icmp, connectivity, talk to, get to, echo"
    " | thông, sống, phản hồi, kết nối, trả lời, liên lạc, truy cập, tới được, đến được",
    "loss": "loss, lose, lost, latency, rtt | mất gói, độ trễ",
    "up": "up, working, healthy, health, doing | hoạt động, lên, ổn",
    "down": "down, dead, broken | chết, sập, hỏng, rớt, đứt",
    "device": "device, router, switch, host, hostname, node, box, server, equipment, machine"
    " | thiết bị, bộ định tuyến, máy, máy chủ",
    "inventory": "inventory | danh mục",
    "ip": "ip, ipv4, ipv6, ip address, address, addr | địa chỉ, địa chỉ ip",
    "mgmt": "mgmt, management | quản lý, quản trị",
    "loopback": "loopback |",
    "lan": "lan |",
    "os": "os, operating system, platform, software, vendor, firmware | hệ điều hành, phần mềm",
    "role": "role | vai trò, chức năng",
    "pe": "pe, pes, provider edge |",
    "ce": "ce, ces, customer edge |",
    "p": "p, core | lõi",
    "interface": "interface, port, link, iface, intf, connected to, plugged into"
    " | cổng, giao diện, đường truyền, nối với",
    "route": "route, routing, routing table, rib | định tuyến, bảng định tuyến, tuyến",
    "neighbor": "neighbor, neighbour, peer, adjacency, session | láng giềng, hàng xóm, phiên",
    "config": "config, configuration, running-config, running config | cấu hình",
    "subnet": "subnet, cidr, prefix | mạng con, dải mạng",
    "mask": "mask, netmask | mặt nạ",
    "network": "network | mạng",
    "trace": "trace, traceroute, path, hop | đường đi",
    "dns": "dns, resolve, domain | tên miền, phân giải",
    "uptime": "uptime, how long | bao lâu",
    "alarm": "alarm, alert | cảnh báo",
    "log": "log, syslog | nhật ký",
    "memory": "memory, ram | bộ nhớ",
    "traffic": "traffic, bandwidth | lưu lượng, băng thông",
    "ticket": "ticket, incident | phiếu, sự cố",
    "maintenance": "maintenance | bảo trì",
    "duty": "duty, on call, on-call, oncall | trực",
    "source": "source, src, origin | nguồn",
    "target": "target, destination, dest, dst | đích",
    "count": "count, time, packet, probe | lần, gói, gói tin",
    # Shops
    "customer": "customer, client, buyer, company, business | khách hàng, khách, công ty",
    "order": "order, purchase, buy, bought | đơn hàng, đơn, đặt hàng, đặt, mua",
    "stock": "stock, in stock, available, availability, warehouse, left"
    " | tồn kho, kho, còn hàng, hết hàng, có sẵn, tồn",
    "sku": "sku, item, product, part, goods | sản phẩm, mặt hàng, mã hàng, món, hàng",
    "email": "email, e-mail, mail, email address, contact | thư, địa chỉ email, liên hệ",
    "price": "price, cost, how much | giá, bao nhiêu tiền",
    "ship": "ship, shipment, deliver, delivery, parcel | giao, giao hàng, vận chuyển",
    "invoice": "invoice, bill | hóa đơn",
    "limit": "limit, max, maximum, top | tối đa, giới hạn",
    "latest": "latest, last, newest, recent | gần nhất, mới nhất, gần đây",
    "note": "note, comment, remark | ghi chú",
    "subject": "subject, title | tiêu đề, chủ đề",
    "body": "body, message, text, content, summary, reason | nội dung, tin nhắn, lý do",
    # Everyday
    "weather": "weather, forecast, rain, sunny | thời tiết, dự báo, mưa, trời",
    "temperature": "temperature, temp, hot, cold, warm | nhiệt độ, nóng, lạnh",
    "city": "city, town | thành phố",
    "site": "site, location, located, where | vị trí, ở đâu, địa điểm, trạm",
    "clock": "clock, what time, current time, local time, timezone, time zone | mấy giờ, múi giờ",
    "day": "day | ngày",
    "date": "date, when | khi nào, ngày nào",
    "convert": "convert, conversion, exchange | đổi, quy đổi, chuyển đổi",
    "currency": "currency, money, exchange rate | tiền, tiền tệ, tỷ giá, tỉ giá",
    "calculate": "calculate, calculator, compute, calc | tính, tính toán",
    "add": "add, sum, plus, + | cộng, tổng, thêm",
    "multiply": "multiply, multiplied, * | nhân",
    "divide": "divide | chia",
    "translate": "translate, translation | dịch",
    "person": "person, who, user, employee, engineer, owner, own | ai, người, nhân viên, kỹ sư",
    "phone": "phone, telephone | điện thoại, số điện thoại",
    "priority": "priority, severity | ưu tiên, mức độ",
    "high": "high, urgent | cao, khẩn",
    "low": "low | thấp",
    "status": "status, state | trạng thái, tình trạng",
    "name": "name, named, called | tên",
    "id": "id, number, code, identifier | mã, số",
    "detail": "detail, info, information, tell me about, know about, describe"
    " | thông tin, chi tiết",
    "list": "list, how many | liệt kê, danh sách, bao nhiêu, mấy, những",
    # Grammar
    "all": "all, every, each, any, everything | tất cả, mọi, từng, mỗi, các, toàn bộ",
    "it": "it, its, them, they, their, those, these, that one, same | nó, đó, ấy, này, chúng, họ",
    "again": "again, retry, once more | lại, lần nữa",
    "from": "from | từ",
    "to": "to, into | tới, đến, sang",
    "between": "between | giữa",
    "and": "and, then, also, or, what about, how about | và, rồi, sau đó, còn, thì sao, hoặc",
    "not": "not, don't, dont, never | đừng, không được, chớ",
    "if": "if, unless | nếu",
}

GRAMMAR = frozenset({"all", "it", "again", "from", "to", "between", "and", "not", "if"})

# A list of names is no answer to a question about one of these.
DETAILS = frozenset({"os", "ip", "mgmt", "loopback", "lan", "detail"})

ROLES = ("pe", "p", "ce")

# Things that a newcomer may ask the meaning of.
CONCEPTS = frozenset(
    {"device", "interface", "route", "neighbor", "bgp", "ospf", "mtu", "ping", "trace", *ROLES}
)

# Meanings that say little about which tool is wanted.
WEAK = frozenset({"get", "name", "id", "data", "status", "count", "latest", "limit", "network"})

# What a question may also be after when it uses the word on the left.
RELATED = {
    "up": "ping",
    "down": "ping",
    "loss": "ping",
    "status": "ping",
    "os": "device",
    "role": "device",
    "ip": "device",
    "mgmt": "device",
    "loopback": "device",
    "lan": "device",
    "detail": "device customer",
    "inventory": "device",
    "neighbor": "ospf bgp",
    "pe": "role",
    "ce": "role",
    "p": "role",
    "all": "list",
    "email": "customer",
    "person": "customer",
    "ship": "order",
    "temperature": "weather",
    "mask": "subnet",
    "currency": "convert",
}

# A verb that asks for a change, and the verbs of the tools that may carry it out.
ACTIONS = {
    "set": "set",
    "set by": "",  # "raise it by 500": a tool that sets would take 500 for the new value
    "send": "send",
    "email": "send",
    "delete": "delete",
    "cancel": "cancel",
    "create": "create add",
    "add": "create add",
    "restart": "restart",
    "close": "close",
    "block": "block",
    "permit": "permit",
    "announce": "announce",
    "refund": "refund",
}

# Said of goods or money, these order, convert or send. Said of a port or a router, they set.
SETTING_VERBS = frozenset({"đặt", "đổi", "chuyển", "dat", "doi", "chuyen"})

# These change a port's setting only if one of the words on the right comes before a number.
RESIZING_VERBS = {
    **dict.fromkeys(["increase", "raise", "decrease", "lower", "reduce"], "to by"),
    "tang": "len thanh den toi them",
    "giam": "xuong con thanh ve di bot",
    "cau hinh": "thanh",
}

# What may come before the verb of a request.
POLITE = """please pls kindly can could would will you i i'd we want need like to now ok okay yes go
ahead and then also just let's lets hay vui long lam on ban giup ho toi minh em anh muon can co the
nho xin gio bay roi va sau do"""

ENGLISH_FILLER = """a an the is are am was were be been being do does did done doing has have had
having can could will would shall should may might must of in on at by for with without about as
over under via per out off i me my we us our you your he she his her this that there here what
which why how whether whose but so than too very just only still yet now currently current right
today please pls kindly thanks thank hello hi hey ok okay yes no let let's lets i'd i'm i'll want
need like know use used using run runs running go goes going gone ahead back got some one ones both
other another more most many much few such e.g i.e example first next before after once ever really
actually well good fine sure try make made say says saying said given help able possible isn't
aren't doesn't can't cannot won't didn't anything something thing things stuff kind sort type
enough properly quick quickly moment morning tomorrow yesterday else instead exist exists way
seem seems wonder wondering while because through across happen happened wrong problem"""

VIETNAMESE_FILLER = """có không được là gì của cho tôi mình em anh chị bạn hãy vui lòng làm ơn giúp
hộ giùm dùm với trên trong ở tại thì sao nào đang đã sẽ chưa vậy thế à ạ nhé nha nhỉ đi ra vào về bị
cái con chiếc một này kia hiện giờ bây nay hôm chạy dùng sử dụng muốn cần thể biết xin chào cảm cám
như hay mà nữa vẫn thử ko k hông nhờ loại nhiêu bao gồm thuộc bằng để khi rằng ổn tốt bình thường
cả hai đều nhau đâu phải hết theo qua mai đủ đây ơi luôn ngay"""

# Common in Vietnamese typed without diacritics, and not words of English.
VIETNAMESE_SIGNS = """khong ko duoc dc cua gi nao dang chua nhieu giup hay thi tren trong kiem thiet
dia dieu hanh cong tat xoa gui xem liet khach hang tim cho toi voi va la co con nhe lan tu bat cau
dinh tuyen thoi tiet doi tinh chao nay bao mua huy tao lai vai thong cac nhung ton kho cam sang"""

NUMBER_WORDS = {
    "once": 1,
    "twice": 2,
    **{w: n for n, w in enumerate(["one", "two", "three", "four", "five", "six", "seven"], 1)},
    **{"eight": 8, "nine": 9, "ten": 10, "twenty": 20, "fifty": 50, "hundred": 100},
    **{w: n for n, w in enumerate(["mot", "hai", "ba", "bon", "nam", "sau", "bay", "tam"], 1)},
    **{"chin": 9, "muoi": 10},
}

# Values that mean that something needs attention.
TROUBLE = """down admin-down administratively idle active connect init exstart failed error
unreachable critical"""
