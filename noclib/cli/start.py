"""`noc start`: set up the workbook and open it in JupyterLab."""

import os
import socket
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from noclib.cli.terminal import note
from noclib.errors import NocError


@click.command()
@click.argument("folder", metavar="[DIR]", default="workbook", type=click.Path(path_type=Path))
@click.option("--no-browser", is_flag=True, help="Print the address, and open no browser.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    help="The port to listen on. By default 8888, or a free one near it.",
)
def start(folder: Path, no_browser: bool, port: int | None) -> None:
    """Open the course in JupyterLab.

    Copies the lessons that are missing into DIR, which is ./workbook by default.
    Your work there is never overwritten. To start a lesson afresh, rename your copy.
    """
    from noclib.course.workbook import fill_workbook, lessons

    if port is not None:
        _check_port(port)
    folder = folder.absolute()
    added = fill_workbook(folder)
    note(f"Your workbook is {folder}")
    note(f"Added: {', '.join(added)}" if added else "It has every lesson, and was left as it is.")
    note("Starting JupyterLab. Leave this window open. To stop, press Ctrl-C twice.")
    _run_jupyterlab(jupyter_options(folder, lessons()[0].name, no_browser, port))


def jupyter_options(folder: Path, lesson: str, no_browser: bool, port: int | None) -> list[str]:
    options = [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{quote(lesson)}",
        "--ContentsManager.allow_hidden=True",  # a lesson links to .env
        "--ServerApp.log_level=ERROR",  # the address would be lost among the rest
        "--LabApp.log_level=ERROR",
    ]
    if no_browser:
        options.append("--no-browser")
    if port is not None:
        options += [f"--port={port}", "--ServerApp.port_retries=0"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")
    return options


def _check_port(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise NocError(
            f"Port {port} is in use, or not allowed. Choose another, or leave out --port."
        ) from None


def _run_jupyterlab(options: list[str]) -> None:
    # Search this environment first: a "python3" kernel from elsewhere would not have noclib.
    paths = [str(Path(sys.prefix, "share", "jupyter")), os.environ.get("JUPYTER_PATH")]
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, paths))

    from jupyterlab.labapp import LabApp

    # In this process, so that Ctrl-C reaches the server in the same way on every system.
    server = LabApp.initialize_server(argv=options)
    server.web_app.settings["page_config_hook"] = _without_news
    if not server.identity_provider.token_generated:  # else the server prints the address
        note(f"Open {server.local_url}")
    server.start()


def _without_news(handler: object, page: dict[str, Any]) -> dict[str, Any]:
    """Leave out the pop-up about Jupyter's news, and change none of the user's own settings."""
    news = "@jupyterlab/apputils-extension:announcements"
    return page | {"disabledExtensions": [*page.get("disabledExtensions", []), news]}
