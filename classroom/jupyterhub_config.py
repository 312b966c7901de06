"""JupyterHub for one class: a Linux account and a workbook for each learner. See docs/hub.md."""

import os
import sys
from importlib.metadata import version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from gateway_service import add_gateway
from limits import VARIABLES, read_limits
from sessions import ClassAuthenticator

from noclib.course.workbook.files import language_folder, lessons
from noclib.errors import NocError
from noclib.settings import load_settings

c = get_config()  # type: ignore[name-defined]  # noqa: F821 (the hub supplies it)
try:
    lang = load_settings().lang  # NOC_LANG, in jupyterhub.service
except NocError as error:
    sys.exit(str(error))

# JupyterHub refuses another version's database. It holds only sessions, so a new one will do.
c.JupyterHub.db_url = f"sqlite:///jupyterhub-{version('jupyterhub')}.sqlite"

# Passwords cross the network, so the way in from outside is an HTTPS proxy.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
# A Node.js that did not come from Debian does not look here for the proxy's modules.
os.environ.setdefault("NODE_PATH", "/usr/share/nodejs")

# Only the accounts that accounts.py made can log in, with their Linux passwords.
c.JupyterHub.authenticator_class = ClassAuthenticator
c.PAMAuthenticator.allowed_groups = {"noc-learners"}
c.Authenticator.delete_invalid_users = True

# The hub runs this as the learner. It fills the workbook, and then becomes the learner's server.
c.Spawner.cmd = [sys.executable, str(Path(__file__).with_name("start_server.py")), lang]
c.Spawner.notebook_dir = "~/workbook"
c.Spawner.default_url = str(language_folder(Path("/lab/tree"), lang) / lessons(lang)[0].name)
c.Spawner.args = [
    "--ContentsManager.allow_hidden=True",  # a lesson links to .env
    "--KernelManager.transport=ipc",  # on a TCP port, any local user could read a kernel's output
]
c.Spawner.http_timeout = 300  # a whole room logs in at once

# Nothing of the hub's environment reaches a learner, so no key does.
c.Spawner.env_keep = []
c.Spawner.environment = {
    "PATH": f"{sys.prefix}/bin:/usr/local/bin:/usr/bin:/bin",
    "LANG": "C.UTF-8",
}

# The class's limits are the exception. A mistake in one stops the hub now, and not each login.
read_limits()
c.Spawner.env_keep += list(VARIABLES)

# With GATEWAY_OPTIONS, in jupyterhub.service, the class has a real model.
if options := os.environ.get("GATEWAY_OPTIONS", "").strip():
    try:
        add_gateway(c, options)
    except NocError as error:
        sys.exit(f"The hub cannot start without its gateway. {error}")
