"""A session on a real hub ends with the password that opened it."""

import subprocess
from contextlib import closing, suppress

import httpx2
import pytest
import websocket

from benchmarks.learner import Learner
from benchmarks.trial_hub import running_hub, succeeded

pytestmark = pytest.mark.classroom


@pytest.fixture(scope="module")
def hub(server):
    with running_hub(server, {}) as running:
        yield running
        print(running.log.read_text(encoding="utf-8"))  # pytest shows this after a failure


class Browser(Learner):
    """Logged in, with a cookie, JupyterLab's OAuth token, and an API token of its own."""

    def __init__(self, hub, login, password):
        super().__init__(hub.url, login, password)
        self.log_in()
        oauth = self.http.headers["Authorization"]
        with self.visitor(hub, cookies=self.http.cookies) as http:
            http.get("/hub/token").raise_for_status()
            xsrf = {"_xsrf": http.cookies.get("_xsrf", path="/hub/")}
            made = http.post(f"/hub/api/users/{login}/tokens", params=xsrf).raise_for_status()
        self.tokens = {"OAuth": oauth, "API": f"token {made.json()['token']}"}

    def visitor(self, hub, **options):
        return httpx2.Client(base_url=hub.url, trust_env=False, timeout=60, **options)

    def ways_in(self, hub):
        found = set()
        ways = {name: {"headers": {"Authorization": token}} for name, token in self.tokens.items()}
        for name, options in {"cookie": {"cookies": self.http.cookies}, **ways}.items():
            at_hub = "/hub/home" if name == "cookie" else "/hub/api/user"
            for place, path in [("hub", at_hub), ("server", f"/user/{self.login}/api/contents")]:
                with self.visitor(hub, **options) as http:
                    if http.get(path).status_code == 200:
                        found.add(f"{name} at the {place}")
        return found


def lost_password(server, login):
    printed, password = succeeded(server.accounts("password", login.upper())).split()
    assert printed == login
    return password


def linux_command(server, login):
    subprocess.run(["/usr/sbin/chpasswd"], input=f"{login}:a-new-one".encode(), check=True)
    return "a-new-one"


def remove_and_add(server, login):
    succeeded(server.accounts("remove", "--yes", login))
    return server.enrol(login.removeprefix(f"{server.group}-"))[login]


def test_each_change_ends_the_sessions_from_before_it(server, hub):
    [(login, password)] = server.enrol("Lan").items()
    old = Browser(hub, login, password)
    for change in (remove_and_add, linux_command, lost_password):
        assert len(old.ways_in(hub)) == 6
        terminal = old.api("POST", "terminals")["name"]
        with closing(old.connect(f"terminals/websocket/{terminal}")) as socket:
            socket.settimeout(60)
            password = change(server, login)
            with suppress(ConnectionError, websocket.WebSocketConnectionClosedException):
                while socket.recv():  # until it is closed, with no request to prompt the hub
                    pass
        new = Browser(hub, login, password)
        assert old.ways_in(hub) == set(), change.__name__
        old = new


def test_a_restart_keeps_only_the_sessions_whose_password_is_the_same(server, tmp_path):
    with running_hub(server, {}, tmp_path) as hub:
        same, changed = (Browser(hub, *each) for each in server.enrol("Hoa", "Mai").items())
    password = lost_password(server, changed.login)
    with running_hub(server, {}, tmp_path) as hub:
        assert same.ways_in(hub) >= {"cookie at the hub", "API at the hub"}
        assert changed.ways_in(hub) == set()
        assert Learner(hub.url, changed.login, password).log_in().endswith(".ipynb")
