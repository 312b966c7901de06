"""A real hub on loopback, set up as docs/hub.md says, that leaves nothing behind. Needs root."""

import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil

CHECKOUT = Path(__file__).resolve().parent.parent


@dataclass
class Server:
    """An installed course, and a class with a group of its own: a real class is never touched."""

    prefix: Path
    homes: Path
    group: str

    def accounts(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        script = [self.prefix / "bin/python", self.prefix / "classroom/accounts.py"]
        command = [*script, "--group", self.group, *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    def enrol(self, *names: str) -> dict[str, str]:
        """Make accounts, and return each login's password."""
        listed = self.homes.with_name("names.txt")
        listed.write_text("\n".join(f"{self.group} {name}" for name in names), encoding="utf-8")
        printed = succeeded(self.accounts("add", listed, "--homes", self.homes))
        return dict(line.split() for line in printed.splitlines())


@dataclass
class Hub:
    url: str
    process: psutil.Process
    log: Path


@contextmanager
def installed_server() -> Iterator[Server]:
    # Not from the checkout, or with its Python: learners may be unable to read either.
    # The names are short, to leave room in a socket's path for the longest login.
    with tempfile.TemporaryDirectory(prefix="noc", dir="/opt") as name:
        folder = Path(name)
        server = Server(folder / "noc", folder / "h", f"noc{secrets.token_hex(3)}")
        server.homes.mkdir()
        for each in (folder, server.homes):
            each.chmod(0o755)
        command = ["bash", str(CHECKOUT / "classroom/install.sh"), str(server.prefix)]
        succeeded(subprocess.run(command, capture_output=True, encoding="utf-8"))
        try:
            yield server
        finally:
            succeeded(server.accounts("remove", "--yes"))


@contextmanager
def running_hub(
    server: Server, environment: Mapping[str, str], state: Path | None = None
) -> Iterator[Hub]:
    """The shipped configuration, with only its ports and its group changed.

    To restart a hub, give the same `state` folder again.
    """
    public, api, proxy = (f"http://127.0.0.1:{port}" for port in free_ports(3))
    command = [
        str(server.prefix / "bin/jupyterhub"),
        f"--config={server.prefix}/classroom/jupyterhub_config.py",
        f"--JupyterHub.bind_url={public}",
        f"--JupyterHub.hub_bind_url={api}",
        f"--ConfigurableHTTPProxy.api_url={proxy}",
        f"--PAMAuthenticator.allowed_groups={server.group}",
    ]
    with ExitStack() as stack:
        if state is None:
            state = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=server.prefix.parent)))
        log = state / "hub.log"
        process = psutil.Popen(
            command,
            cwd=state,
            env={"PATH": "/usr/local/bin:/usr/bin:/bin", **environment},
            stdin=subprocess.DEVNULL,
            stdout=stack.enter_context(log.open("wb")),
            stderr=subprocess.STDOUT,
        )
        stack.callback(stop, process)
        deadline = time.monotonic() + 90
        while not answers(f"{public}/hub/health"):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The hub did not start:\n{log.read_text(encoding='utf-8')}")
            time.sleep(0.2)
        yield Hub(public, process, log)


def stop(hub: psutil.Process) -> None:
    """The hub stops its proxy and its servers. Whatever it fails to stop is killed."""
    with suppress(psutil.NoSuchProcess):
        family = [hub, *hub.children(recursive=True)]
        hub.terminate()
        psutil.wait_procs([hub], timeout=60)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def answers(url: str) -> bool:
    try:
        return httpx2.get(url, trust_env=False).is_success
    except httpx2.TransportError:
        return False


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def succeeded(done: subprocess.CompletedProcess[str]) -> str:
    if done.returncode:
        raise RuntimeError(f"{done.args} failed:\n{done.stderr}")
    return done.stdout
