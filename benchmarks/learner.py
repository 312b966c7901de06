"""A learner on a hub, who makes the requests that a browser would."""

import json
import re
import time
import uuid
from contextlib import closing
from typing import Any

import httpx2
import nbformat
import websocket

from noclib.course.workbook.solved import solved

PATIENCE = 400  # seconds: more than the hub gives a server to start


class CellError(Exception):
    """A cell raised an exception."""


class KernelLost(Exception):
    """The kernel died under a cell. The message is what the cell showed."""


class Learner:
    def __init__(self, hub_url: str, login: str, password: str) -> None:
        self.login, self.password = login, password
        self.http = httpx2.Client(
            base_url=hub_url, follow_redirects=True, trust_env=False, timeout=PATIENCE
        )

    def submit_login(self) -> httpx2.Response:
        xsrf = self.http.get("/hub/login").raise_for_status().cookies["_xsrf"]
        form = {"username": self.login, "password": self.password, "_xsrf": xsrf}
        return self.http.post("/hub/login", data=form)

    def log_in(self) -> str:
        """Log in and wait for JupyterLab. Returns the path of the page that opens."""
        page = self.submit_login().raise_for_status()
        deadline = time.monotonic() + PATIENCE
        while page.url.path.startswith("/hub/spawn-pending/") and time.monotonic() < deadline:
            time.sleep(1)
            page = self.http.get(page.url).raise_for_status()
        found = re.search(r'id="jupyter-config-data"[^>]*>(.*?)</script>', page.text, re.DOTALL)
        if not found:
            raise RuntimeError(f"{self.login} did not reach JupyterLab, but {page.url.path}")
        self.http.headers["Authorization"] = f"token {json.loads(found[1])['token']}"
        return page.url.path

    def api(self, method: str, path: str, body: object = None) -> Any:
        reply = self.http.request(method, f"/user/{self.login}/api/{path}", json=body)
        return reply.raise_for_status().json()

    def open(self, lesson: str) -> list[str]:
        """Start a kernel for a lesson in the workbook. Returns its code cells, solved."""
        notebook = nbformat.from_dict(self.api("GET", f"contents/{lesson}")["content"])
        session = {"path": lesson, "type": "notebook", "kernel": {"name": "python3"}}
        self.kernel = self.api("POST", "sessions", session)["kernel"]["id"]
        return [cell.source for cell in solved(notebook).cells if cell.cell_type == "code"]

    def run(self, *cells: str) -> str:
        """Run cells in the kernel that was opened last. Returns what they printed."""
        with closing(self.connect(f"api/kernels/{self.kernel}/channels")) as channels:
            return "".join(execute(channels, cell) for cell in cells)

    def connect(self, path: str) -> websocket.WebSocket:
        return websocket.create_connection(
            str(self.http.base_url.copy_with(scheme="ws", path=f"/user/{self.login}/{path}")),
            header={"Authorization": self.http.headers["Authorization"]},
            http_no_proxy=["127.0.0.1"],
            timeout=PATIENCE,
        )


def execute(channels: websocket.WebSocket, code: str) -> str:
    sent = uuid.uuid4().hex
    request = {
        "channel": "shell",
        "header": {"msg_id": sent, "msg_type": "execute_request", "version": "5.3"},
        "parent_header": {},
        "metadata": {},
        "content": {"code": code, "silent": False, "stop_on_error": False},
    }
    channels.send(json.dumps(request))
    printed, error = "", None
    while True:
        frame = channels.recv()
        if isinstance(frame, bytes):  # a widget's picture
            continue
        message = json.loads(frame)
        if message["content"].get("execution_state") in ("restarting", "dead"):
            raise KernelLost(printed)
        if message["parent_header"].get("msg_id") != sent:
            continue
        kind, content = message["header"]["msg_type"], message["content"]
        if kind == "stream":
            printed += content["text"]
        elif kind == "error":
            error = CellError(f"{content['ename']}: {content['evalue']}")
        elif kind == "status" and content["execution_state"] == "idle":
            if error:
                raise error
            return printed
