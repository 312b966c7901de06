"""A paramiko server on loopback that plays a router. The vendors' words are written from memory."""

import os
import socket
import threading
from contextlib import suppress

import pytest

from noclib.network import Device, Inventory, RealNetwork

USER, PASSWORD = "noc-reader", "correct horse 9"
PROMPTS = {
    "frr": "r1# ",
    "ios": "r1>",
    "iosxe": "a-router-with-a-long-name#",
    "iosxr": "RP/0/RP0/CPU0:r1#",
    "nxos": "r1# ",
    "eos": "r1#",
    "junos": f"\r\n{{master:0}}\r\n{USER}@r1> ",
    "vrp": "<r1>",
    "sros": f"\r\n[/]\r\nA:{USER}@r1# ",
    "sros_classic": "A:r1# ",
    "routeros": f"[{USER}@r1] > ",
}
SET_UP = {
    "terminal width 511": "Width set to 511 columns.",
    "terminal length 0": "Pagination disabled.",
    "set cli screen-width 511": "Screen width set to 511",
    "set cli complete-on-space off": "Disabling complete-on-space",
    "set cli screen-length 0": "Screen length set to 0",
    "screen-length 0 temporary": "Info: The configuration takes effect on this terminal only.",
    "environment command-completion space false": "",
    "environment console width 512": "",
    "environment more false": "",
    "//environment more false": "",
    "environment no more": "",
    "//environment no more": "",
}


def relay(source, sink):
    with suppress(OSError, EOFError), sink:
        while data := source.recv(65536):
            sink.sendall(data)


class Router:
    """`replies` maps a command to its text, or to a function that is given the channel."""

    def __init__(self, paramiko, system):
        self.paramiko, self.prompt = paramiko, PROMPTS[system]
        self.host_key, self.user_key = paramiko.ECDSAKey.generate(), paramiko.ECDSAKey.generate()
        self.replies, self.commands, self.logins, self.transports = {}, [], [], []
        self.jumps = []  # the ports that it was asked to pass a connection on to
        self.user = USER + ("+ct511w4098h" if system == "routeros" else "")  # its terminal's size
        self.greeting = None  # what it asks at login, in place of the first prompt
        self.key_exchange = None  # the names that it offers, if not paramiko's own
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self.serve, args=(client,), daemon=True).start()

    def serve(self, client):
        router, paramiko, shell = self, self.paramiko, threading.Event()
        onward = []

        class Door(paramiko.ServerInterface):
            def get_allowed_auths(self, user):
                return "password,publickey"

            def check_auth_password(self, user, secret):
                router.logins.append(secret)
                known = user == router.user and secret in (PASSWORD, router.user_key)
                return paramiko.AUTH_SUCCESSFUL if known else paramiko.AUTH_FAILED

            check_auth_publickey = check_auth_password

            def check_channel_request(self, *request):
                return paramiko.OPEN_SUCCEEDED

            def check_channel_direct_tcpip_request(self, number, origin, destination):
                if destination[0] != "127.0.0.1":
                    return paramiko.OPEN_FAILED_ADMINISTRATIVELY_PROHIBITED
                onward.append(socket.create_connection(destination))
                router.jumps.append(destination[1])
                return paramiko.OPEN_SUCCEEDED

            def check_channel_pty_request(self, *request):
                return True

            def check_channel_shell_request(self, channel):
                shell.set()
                return True

        transport = paramiko.Transport(client)
        self.transports.append(transport)
        transport.add_server_key(self.host_key)
        if self.key_exchange:
            transport._preferred_kex = self.key_exchange
        with suppress(OSError, EOFError, paramiko.SSHException):
            transport.start_server(server=Door())
            if (channel := transport.accept(10)) and onward:
                threading.Thread(target=relay, args=(channel, onward[0]), daemon=True).start()
                relay(onward[0], channel)
            elif channel and shell.wait(10):
                self.talk(channel)

    def talk(self, channel):
        channel.sendall(self.greeting or self.prompt)
        for line in channel.makefile("r"):
            command = line.strip()
            channel.sendall(command + "\r\n")
            if command and command not in SET_UP:
                self.commands.append(command)
            reply = self.replies.get(command, SET_UP.get(command, f"Output of {command}"))
            if callable(reply):
                reply(channel)
            else:
                text = reply.replace("\n", "\r\n") + "\r\n" if command else ""
                channel.sendall((text + self.prompt).encode())

    def hang_up(self):
        for transport in self.transports:
            transport.close()

    def stop(self):
        with suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.hang_up()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep the keys and the agent of whoever runs the tests out of reach."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".ssh").mkdir()
    return tmp_path


@pytest.fixture
def start_router(require_module, home, monkeypatch):
    """Start a router, and put its host key and its login in the settings."""
    require_module("netmiko", "--extra ssh")
    routers = []

    def start(system="ios"):
        router = Router(require_module("paramiko", "--extra ssh"), system)
        routers.append(router)
        key = router.host_key
        (home / ".ssh/known_hosts").write_text(
            f"[127.0.0.1]:{router.port} {key.get_name()} {key.get_base64()}\n", encoding="utf-8"
        )
        monkeypatch.setenv("NOC_SSH_USER", USER)
        monkeypatch.setenv("NOC_SSH_PASSWORD", PASSWORD)
        monkeypatch.setenv("NOC_SSH_PORT", str(router.port))
        return router

    yield start
    for router in routers:
        router.stop()


@pytest.fixture
def router(start_router):
    return start_router()


@pytest.fixture
def real(home):
    """`real()` gives a RealNetwork whose devices, r1 to r6, are all the router on loopback."""
    networks = []

    def make(system="ios", others=(), share_output=True, **options):
        assert os.environ["HOME"] == str(home)
        devices = [Device(f"r{number}", "127.0.0.1", os=system) for number in range(1, 7)]
        inventory = Inventory([*devices, *others])
        networks.append(RealNetwork(inventory, share_output=share_output, **options))
        return networks[-1]

    yield make
    for network in networks:
        network.close()
