import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def spawn():
    """Starts programs, and ends them with the test."""
    started = []

    def start(*command, **options):
        started.append(subprocess.Popen([*map(str, command)], **options))
        return started[-1]

    yield start
    for process in started:
        with process:  # it closes the pipes, and waits
            process.kill()


@pytest.fixture
def on_call(spawn, tmp_path):
    """`on_call("serve", ...)` starts that command on the test's folder."""
    command = [sys.executable, "-m", "examples.on_call", "--folder", tmp_path / "data"]
    options = {"stdout": subprocess.PIPE, "encoding": "utf-8", "cwd": Path(__file__).parents[2]}
    return lambda *words, **more: spawn(*command, *words, **options, **more)
