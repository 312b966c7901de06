"""Put `noc` on the path of JupyterLab's terminals. `jupyter/server.json` has a server load this."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path
from typing import Any

# These shells take -l with -c, and understand the line that `with_path` gives them.
SHELLS = {"sh", "dash", "bash", "ksh", "zsh", "fish"}


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    if not (folder := _folder_of_noc()):
        return
    os.environ["PATH"] = os.pathsep.join([folder, os.environ.get("PATH") or os.defpath])
    # Extensions load in the order of their names, so the terminals are already set up.
    if terminals := server.web_app.settings.get("terminal_manager"):
        terminals.shell_command = with_path(terminals.shell_command, folder)


def _folder_of_noc() -> str | None:
    """This Python's own scripts, or those of `pip install --user`."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = (sysconfig.get_path("scripts", scheme) for scheme in schemes)
    return next((folder for folder in folders if shutil.which("noc", path=folder)), None)


def with_path(command: list[str], folder: str) -> list[str]:
    """A login shell's profile may reset PATH. So add the folder after the profile has run."""
    match command:
        case [shell, "-l" | "--login"] if Path(shell).name in SHELLS:
            line = f'export PATH={shlex.quote(folder)}:"$PATH"; exec {shlex.quote(shell)}'
            return [shell, "-l", "-c", line]
    return command
