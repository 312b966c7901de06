"""Run a SmolLM2 model in llama.cpp's server, on loopback. The first run fetches both."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

SMALL, LARGER = "SmolLM2-360M-Instruct", "SmolLM2-1.7B-Instruct"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "noclib-tests"
TEMPLATE = Path(__file__).with_name("smollm2-tools.jinja")  # the models' own has no tools
PACKAGE = "llama.cpp=9222=cpu*"


def llama_server(require_program):
    """The path of llama-server: from PATH, or else from conda-forge, kept in the cache."""
    prefix = CACHE / "llama.cpp"
    folders = [os.environ.get("PATH", ""), prefix / "bin", prefix / "Library" / "bin"]
    path = os.pathsep.join(map(str, folders))
    if not shutil.which("llama-server", path=path):
        create = [require_program("micromamba"), "create", "--yes", "--quiet", "--prefix", prefix]
        subprocess.run([*create, "--override-channels", "-c", "conda-forge", PACKAGE], check=True)
    return shutil.which("llama-server", path=path)


def model_file(model):
    path = CACHE / f"{model}.gguf"
    if not path.exists():
        # Plain pytest imports this file too, and lacks the group local-model.
        from huggingface_hub import snapshot_download

        from .convert import convert

        wanted = ["*.json", "model.safetensors", "merges.txt"]
        folder = snapshot_download(f"HuggingFaceTB/{model}", allow_patterns=wanted, token=False)
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")  # an interrupted run must leave no broken model
        convert(Path(folder), partial)
        partial.replace(path)
    return path


@contextmanager
def serve(program, model):
    """Give the settings that point `noclib.connect()` at this model, and stop it afterwards."""
    command = [program, "--model", model_file(model), "--alias", model, "--temp", "0"]
    # One thread: on a busy machine, several spend their time waiting for each other.
    command += ["--ctx-size", "4096", "--parallel", "1", "--threads", "1"]
    command += ["--jinja", "--chat-template-file", TEMPLATE]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    url = f"http://127.0.0.1:{port}"
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
    ):
        try:
            wait_until_ready(process, url, log)
            yield {"NOC_BACKEND": "local", "NOC_BASE_URL": url, "NOC_MODEL": model}
        finally:
            process.kill()  # it has nothing to save


def wait_until_ready(process, url, log):
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline and process.poll() is None:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"{url}/health", trust_env=False).is_success:
                return
        time.sleep(0.2)
    log.seek(0)
    raise RuntimeError(f"llama-server did not start:\n{log.read().decode(errors='replace')}")
