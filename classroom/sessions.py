"""Log in with a Linux password, and stay logged in only while the account has that password."""

import asyncio
import hashlib
import secrets
from pathlib import Path
from typing import Any

from jupyterhub.auth import PAMAuthenticator  # type: ignore[import-untyped]
from tornado.ioloop import PeriodicCallback


def password_hashes() -> dict[str, str]:
    """Each has a new salt, so it differs even when a new account gets an old password."""
    lines = Path("/etc/shadow").read_text(encoding="utf-8", errors="replace").splitlines()
    return dict(line.split(":")[:2] for line in lines if ":" in line)


class ClassAuthenticator(PAMAuthenticator):  # type: ignore[misc]
    """The hub finds a cookie's user by `cookie_id`, which it keeps in its database.

    Here that id begins with a digest of the password's hash. So the hub notices a change by any
    program, and also one that was made while the hub was stopped.
    """

    auth_refresh_age = 1  # seconds for which the hub trusts an answer of refresh_user

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.stopping: dict[str, asyncio.Task[None]] = {}
        # An open WebSocket never asks the hub again, and a server remembers a token for minutes.
        PeriodicCallback(self.check_everyone, 1000).start()

    async def get_authenticated_user(self, handler: Any, data: dict[str, str]) -> Any:
        name = self.normalize_username(data.get("username", ""))  # PAM itself minds letter case
        before = password_hashes().get(name)
        found = await super().get_authenticated_user(handler, data | {"username": name})
        if not found:
            return None
        self.check(handler.user_from_username(name), password_hashes())
        if name in self.stopping:
            await self.stopping.pop(name)
        # The password may have changed while this login waited.
        return found if password_hashes().get(name) == before else None

    async def refresh_user(self, user: Any, handler: Any = None) -> bool:
        return self.check(user, password_hashes())

    def check_everyone(self) -> None:
        hashes = password_hashes()
        for user in list(self.parent.users.values()):
            self.check(user, hashes)

    def check(self, user: Any, hashes: dict[str, str]) -> bool:
        """Whether the user's sessions may go on. If not, they are ended."""
        digest = hashlib.sha256(hashes.get(user.name, "").encode()).hexdigest()
        if user.cookie_id.startswith(digest):
            return True
        user.cookie_id = digest + secrets.token_hex(16)
        for each in [*user.api_tokens, *user.oauth_codes]:  # OAuth tokens are API tokens too
            user.db.delete(each)
        user.db.commit()
        if user.active:
            self.log.warning("The password of %s has changed. Stopping their server.", user.name)
            self.stopping[user.name] = asyncio.create_task(self.stop_server(user))
        return False

    async def stop_server(self, user: Any) -> None:
        while user.spawner.pending:
            await asyncio.sleep(0.1)
        if user.active:
            try:
                await self.parent.proxy.delete_user(user)
            finally:
                await user.stop()
