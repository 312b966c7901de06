"""The shell of a terminal in JupyterLab has `noc` on its path."""

import os
import shutil
import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import pytest

from noclib.course.workbook import terminals


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no login shells")
@pytest.mark.parametrize("name", sorted(filter(shutil.which, terminals.SHELLS)))
def test_the_folder_survives_a_profile_that_resets_the_path(tmp_path, name):
    folder = tmp_path / "An's $course (mới)"
    folder.mkdir()
    (folder / "noc").write_text('#!/bin/sh\necho "found, and $MINE"', encoding="utf-8")
    (folder / "noc").chmod(0o755)
    reset = "export PATH=/usr/bin:/bin; export MINE=kept\n"
    (tmp_path / ".config/fish").mkdir(parents=True)
    for profile in (".profile", ".zprofile"):
        (tmp_path / profile).write_text(reset, encoding="utf-8")
    fish = f"if status is-login; {reset} end"
    (tmp_path / ".config/fish/config.fish").write_text(fish, encoding="utf-8")
    command = terminals.with_path([shutil.which(name), "-l"], str(folder))
    env = {"HOME": str(tmp_path), "PATH": os.defpath}
    done = subprocess.run(command, input=b"noc\n", env=env, capture_output=True, timeout=30)
    assert b"found, and kept" in done.stdout


@pytest.mark.parametrize(
    "command",
    [["powershell.exe"], ["/bin/zsh"], ["tcsh", "-l"], ["bash", "-l", "-c", "tmux"], None],
)
def test_other_shells_inherit_the_path(monkeypatch, command):
    monkeypatch.setenv("PATH", "elsewhere")
    manager = command and SimpleNamespace(shell_command=command)  # terminals may be turned off
    server = SimpleNamespace(web_app=SimpleNamespace(settings={"terminal_manager": manager}))
    terminals._load_jupyter_server_extension(server)
    assert os.environ["PATH"].split(os.pathsep) == [sysconfig.get_path("scripts"), "elsewhere"]
    assert not manager or manager.shell_command == command
