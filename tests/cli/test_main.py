import subprocess
import sys

import pytest


@pytest.mark.parametrize("command", [[], ["ask"]])
def test_help_loads_neither_the_sdk_nor_jupyter(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "noclib", *command, "--help"],
        capture_output=True,
        encoding="utf-8",
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith("Usage: noc")
    assert "click" in imported
    assert not imported & {"anthropic", "pydantic", "jupyterlab"}
