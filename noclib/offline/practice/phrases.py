"""Everything that the practice model says, in English and in Vietnamese."""

PHRASES = {
    # When it cannot help
    "cannot": (
        "I am the rule-based practice model, and {why}. Set NOC_BACKEND=claude for a real model.",
        "Tôi là model thực hành chạy theo luật, và {why}. "
        "Đặt NOC_BACKEND=claude để dùng model thật.",
    ),
    "no_tools": (
        "I can answer only from tool results, but this request lets me call no tool",
        "tôi chỉ trả lời được từ kết quả của tool, mà yêu cầu này không cho gọi tool nào",
    ),
    "no_fit": (
        "I found no tool that fits “{question}” (I have {tools})",
        "tôi không thấy tool nào hợp với “{question}” (tôi có {tools})",
    ),
    "no_knowledge": (
        "I cannot explain what a term means: I only call tools and report their results",
        "tôi không giải thích được thuật ngữ: tôi chỉ gọi tool và thuật lại kết quả",
    ),
    "no_write": (
        "I have no tool that makes this change: “{question}”",
        "tôi không có tool nào để thực hiện thay đổi này: “{question}”",
    ),
    "unclear": (
        "I cannot tell what “{question}” refers to: nothing earlier in these messages says",
        "tôi không biết “{question}” nói về điều gì: các message trước đó không cho biết",
    ),
    "missing": (
        "I cannot tell what to give {tool} as {fields}, from your words or from another tool",
        "tôi không biết phải truyền gì vào {fields} của {tool}, từ câu hỏi hay từ tool khác",
    ),
    "no_origin": (
        "{tool} has no field that says where to start from",
        "{tool} không có tham số để chọn nơi xuất phát",
    ),
    "conditional": (
        "I do not make a change that depends on an “if”: ask for it directly",
        "tôi không thực hiện thay đổi kèm điều kiện “nếu”: hãy yêu cầu trực tiếp",
    ),
    "unused": (
        "The practice model cannot act on these parts of the request: {parts}.",
        "Model thực hành không xử lý được các phần sau của yêu cầu: {parts}.",
    ),
    # Failures
    "failed": ("The call to {tool} failed: {error}", "Lệnh gọi {tool} bị lỗi: {error}"),
    "denied": (
        "I did not run {tool} ({subject}). {error}",
        "Tôi không chạy {tool} ({subject}) vì bị từ chối. {error}",
    ),
    "dead_end": (
        "That gave me nothing to pass to {tool}.",
        "Kết quả đó không có giá trị nào để truyền cho {tool}.",
    ),
    "which": (
        "Which one do you mean? Ask again with its name.",
        "Bạn muốn hỏi mục nào? Hãy hỏi lại bằng tên của nó.",
    ),
    "mended": (
        "The tool refused {field} {asked}, so I used {used}.",
        "Tool không nhận {field} {asked}, nên tôi dùng {used}.",
    ),
    "capped": ("I stopped after {count} calls.", "Tôi dừng sau {count} lệnh gọi."),
    "cut": (
        "The result was cut short, so there may be more.",
        "Kết quả bị cắt bớt, nên có thể còn thiếu.",
    ),
    # Results
    "reachable": ("{subject} is reachable{origin}", "{subject} ping được{origin}"),
    "unreachable": ("{subject} is not reachable{origin}", "{subject} không ping được{origin}"),
    "origin": (" from {origin}", " từ {origin}"),
    "traced": ("The trace{origin} reached {subject}.", "Traceroute{origin} tới được {subject}."),
    "not_traced": (
        "The trace{origin} did not reach {subject}.",
        "Traceroute{origin} không tới được {subject}.",
    ),
    "replies": ("{received} of {sent} packets came back", "nhận lại {received}/{sent} gói"),
    "loss": ("{loss}% loss", "mất {loss}%"),
    "in_stock": ("{subject}: {count} in stock.", "{subject}: còn {count} trong kho."),
    "no_stock": ("{subject} is out of stock.", "{subject} đã hết hàng."),
    "changed": ("{subject} is now {state}.", "{subject} đã chuyển sang {state}."),
    "unchanged": (
        "{subject} was already {state}, so nothing changed.",
        "{subject} vốn đã {state}, nên không có gì thay đổi.",
    ),
    "done": ("I ran {tool}. It reports: {facts}.", "Tôi đã chạy {tool}. Kết quả: {facts}."),
    "record": ("For {subject}, {facts}.", "Với {subject}, {facts}."),
    "fact": ("{key} is {value}", "{key} là {value}"),
    "returned": ("{subject} returned: {text}", "{subject} trả về: {text}"),
    "nothing": ("{subject} returned nothing.", "{subject} không trả về gì."),
    "rows": ("I found {count} {noun}{where}:", "Có {count} {noun}{where}:"),
    "no_rows": ("I found no {noun}{where}.", "Không có {noun} nào{where}."),
    "no_row": ("{name} is not among them.", "Trong đó không có {name}."),
    "row": ("For {subject}, {row}.", "Với {subject}, {row}."),
    "where": (" for {subject}", " cho {subject}"),
    "more": ("… and {count} more", "… và {count} mục nữa"),
    "trouble": ("Needs attention: {names}.", "Cần chú ý: {names}."),
    "no_trouble": ("None of them is down.", "Không có mục nào bị down."),
    "faults": ("Needs attention on {subject}: {names}.", "Cần chú ý trên {subject}: {names}."),
    "rest_up": (
        "I checked {count} {noun}, and the rest are up.",
        "Tôi đã kiểm tra {count} {noun}, số còn lại đều up.",
    ),
    "all_up": (
        "I checked {count} {noun}, and none is down.",
        "Tôi đã kiểm tra {count} {noun}, không có mục nào bị down.",
    ),
    "shut": (
        "I checked {count} interfaces. Shut (administratively down): {names}.",
        "Tôi đã kiểm tra {count} cổng. Bị tắt (admin down): {names}.",
    ),
    "none_shut": (
        "I checked {count} interfaces, and none is shut (administratively down).",
        "Tôi đã kiểm tra {count} cổng, không có cổng nào bị tắt (admin down).",
    ),
    "no_mention": (
        "The results say nothing about {condition}, so I cannot tell which ones match.",
        "Kết quả không có thông tin gì về {condition}, nên tôi không biết mục nào phù hợp.",
    ),
    "and": (" and ", " và "),
    "True": ("yes", "có"),
    "False": ("no", "không"),
    "None": ("not set", "không có"),
}

# How to say a result's key. Any other key is said as it is written.
LABELS = {
    "mgmt": ("the management address", "địa chỉ quản lý"),
    "os": ("the OS", "hệ điều hành"),
    "role": ("the role", "vai trò"),
    "loopback": ("the loopback", "địa chỉ loopback"),
    "lan": ("the LAN address", "địa chỉ LAN"),
    "name": ("the name", "tên"),
    "email": ("the email address", "email"),
    "status": ("the status", "trạng thái"),
    "state": ("the state", "trạng thái"),
    "price": ("the price", "giá"),
    "city": ("the city", "thành phố"),
    "result": ("the result", "kết quả"),
    "rows": ("entries", "mục"),
    "interfaces": ("interfaces", "cổng"),
    "routes": ("routes", "tuyến"),
    "ospf": ("OSPF neighbours", "láng giềng OSPF"),
    "bgp": ("BGP sessions", "phiên BGP"),
    "devices": ("devices", "thiết bị"),
    "orders": ("orders", "đơn hàng"),
}


class Voice:
    """Speaks one of the two languages."""

    def __init__(self, vietnamese: bool) -> None:
        self.side = int(vietnamese)

    def say(self, phrase: str, /, **blanks: object) -> str:
        return PHRASES[phrase][self.side].format(**blanks)

    def cannot(self, why: str, /, **blanks: object) -> str:
        return self.say("cannot", why=self.say(why, **blanks))

    def label(self, key: str) -> str:
        return LABELS[key][self.side] if key in LABELS else key.replace("_", " ")

    def join(self, parts: list[str]) -> str:
        return self.say("and").join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
