"""Four loops that run the same tool on the same scripted replies."""

import contextlib
import json
import multiprocessing
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import anthropic
import httpx2

import noclib
from noclib.models import DEFAULT_MODEL

Loop = Callable[[], object]
QUESTION = "Read the load on every link."
REQUEST: dict[str, Any] = {"model": DEFAULT_MODEL, "max_tokens": 1024}


def link_load(link: int) -> str:
    """Read the load on one link."""
    return json.dumps({"link": link, "percent": 42})


class Script:
    """Replies made beforehand, with no request rules, so that only the loop is timed."""

    def __init__(self, turns: int, calls: int = 1) -> None:
        self.turns = turns
        self.sent = 0
        self.replies = [_reply(turn, calls if turn < turns - 1 else 0) for turn in range(turns)]
        http = httpx2.Client(transport=httpx2.MockTransport(self._answer), trust_env=False)
        self.client = anthropic.Anthropic(
            api_key="unused", base_url="https://offline.invalid", http_client=http
        )

    def _answer(self, request: httpx2.Request) -> httpx2.Response:
        reply = self.replies[self.sent]
        self.sent += 1
        return httpx2.Response(200, content=reply, headers={"content-type": "application/json"})

    @contextlib.contextmanager
    def on_loopback(self) -> Iterator[None]:
        """Send the requests through a real socket, to a server in a process of its own."""
        ours, theirs = multiprocessing.Pipe()
        server = multiprocessing.Process(target=_serve, args=[self.replies, theirs], daemon=True)
        server.start()
        http = httpx2.Client(trust_env=False, event_hooks={"request": [self._number]})
        url = f"http://127.0.0.1:{ours.recv()}"
        self.client = anthropic.Anthropic(api_key="unused", base_url=url, http_client=http)
        try:
            yield
        finally:
            http.close()
            server.terminate()

    def _number(self, request: httpx2.Request) -> None:
        request.headers["turn"] = str(self.sent)
        self.sent += 1

    def played_by(self, loop: Loop) -> Loop:
        def play() -> None:
            self.sent = 0
            loop()
            if self.sent != self.turns:
                raise RuntimeError(f"The loop sent {self.sent} of {self.turns} requests.")

        return play


def _serve(replies: list[bytes], parent: Any) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["content-length"]))
            reply = replies[int(self.headers["turn"])]
            self.send_response_only(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        parent.send(server.server_port)
        server.serve_forever()


def _reply(turn: int, calls: int) -> bytes:
    uses = [
        {"type": "tool_use", "id": f"toolu_{turn}_{n}", "name": "link_load", "input": {"link": n}}
        for n in range(calls)
    ]
    message = {
        "id": f"msg_{turn}",
        "type": "message",
        "role": "assistant",
        "model": DEFAULT_MODEL,
        "content": uses or [{"type": "text", "text": "Every link is at 42%."}],
        "stop_reason": "tool_use" if uses else "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }
    return json.dumps(message).encode()


def bare(script: Script, dicts: bool = False) -> Loop:
    """The loop of lesson 03. With `dicts`, the SDK need not convert the history at every turn."""
    tools: Any = [noclib.tool(link_load).definition]

    def loop() -> None:
        messages: list[Any] = [{"role": "user", "content": QUESTION}]
        while True:
            reply = script.client.messages.create(**REQUEST, tools=tools, messages=messages)
            content = [block.to_dict() for block in reply.content] if dicts else reply.content
            messages.append({"role": "assistant", "content": content})
            if reply.stop_reason != "tool_use":
                return
            results = [
                {"type": "tool_result", "tool_use_id": call.id, "content": link_load(**call.input)}
                for call in reply.content
                if call.type == "tool_use"
            ]
            messages.append({"role": "user", "content": results})

    return script.played_by(loop)


def agent(script: Script, seconds: float = 0, parallel: bool = False) -> Loop:
    def slow_load(link: int) -> str:
        time.sleep(seconds)
        return link_load(link)

    function = slow_load if seconds else link_load
    tool = noclib.tool(function, name="link_load", writes=False, parallel=parallel)
    assistant = noclib.Agent(script.client, [tool], max_turns=script.turns, **REQUEST)
    return script.played_by(lambda: assistant.run(QUESTION))


def tool_runner(script: Script, thread: bool = False) -> Loop:
    """With `thread`, the server keeps the history, and each request holds only what is new."""
    request = REQUEST if thread else REQUEST | {"thread": False}
    tools = [anthropic.beta_tool(link_load)]

    def loop() -> None:
        messages: Any = [{"role": "user", "content": QUESTION}]
        runner = script.client.beta.messages.tool_runner(**request, tools=tools, messages=messages)
        runner.until_done()

    return script.played_by(loop)


def langgraph(script: Script) -> Loop:
    from langchain.agents import create_agent
    from langchain_anthropic import ChatAnthropic

    options: dict[str, Any] = REQUEST | {"client": script.client, "api_key": "unused"}
    graph: Any = create_agent(ChatAnthropic(**options), [link_load])
    state = {"messages": [{"role": "user", "content": QUESTION}]}
    return script.played_by(lambda: graph.invoke(state, {"recursion_limit": 3 * script.turns}))
