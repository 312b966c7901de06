"""The client for a server of your own. It makes up for where Ollama differs from the API."""

import contextlib
import json
import sys
from typing import Any

import anthropic
import httpx2

from noclib.agent.blocks import describe
from noclib.client.fitting import Json, room_for_reply
from noclib.client.readable import Readable
from noclib.client.waiting import show_waits
from noclib.errors import NocError
from noclib.offline import IsolatedClient
from noclib.offline.api.tokens import estimate
from noclib.ollama import PULL, SLOW_SECONDS, Model, Ollama, Unreachable, picked_model
from noclib.settings import Settings, load_settings
from noclib.translation import N_, _, in_language, language

ESTIMATE = N_(
    "This server cannot count tokens, so each count is an estimate from the length of the text."
)
NO_VISION = N_(
    "{model} cannot see images, so it got a note in place of an image. "
    "To send images, set NOC_MODEL to a model with vision."
)
UNREADABLE = N_("Ollama cannot read {block}, so {model} got a note in its place. Send it as text.")
# A malformed request is left for the server to refuse.
MALFORMED = (LookupError, TypeError, AttributeError)


class NotSent(NocError, anthropic.AnthropicError):
    """As an SDK error, it leaves a run `failed` and resumable."""


def local_client(settings: Settings) -> anthropic.Anthropic:
    server = Ollama(settings.local_url)
    picked_model.cache_clear()  # a model may have been pulled since
    if settings.base_url is None:  # say now what is missing, and not at the first request
        if not server.version():
            raise NocError(
                f"The server at {server.place} is not Ollama. To use it all the same, set "
                "NOC_BASE_URL to its address."
            )
        usable_model(server, settings.named_model or server.pick())
    return IsolatedClient(
        api_key="local",
        base_url=server.url,
        http_client=MendingHttpClient(trust_env=False),  # no proxy on the way to your own server
        timeout=httpx2.Timeout(SLOW_SECONDS, connect=5),
        middleware=[show_waits, OllamaGuard(server)],
        open_telemetry=False,
    )


def usable_model(server: Ollama, name: str) -> Model:
    model = server.model(name)
    if model.in_cloud and name != load_settings().named_model:
        raise NocError(
            f"{name} runs in Ollama's cloud, so the request would leave this computer. "
            f"If you want that, set NOC_MODEL={name} in your .env file."
        )
    return model


def require_tools(model: Model, setting: str = "NOC_MODEL, or none") -> None:
    if "tools" not in model.capabilities:
        raise NocError(f"{model.name} cannot call tools. Use another in {setting}. {PULL}")


def fitted(server: Ollama, model: Model, body: Json) -> tuple[Json, list[Json]]:
    """A request that Ollama reads whole, and the blocks that were left out of it."""
    left_out: list[Json] = []
    with contextlib.suppress(*MALFORMED):
        readable = Readable(body, model)
        body, left_out = readable.request, readable.left_out
    if model.in_cloud:
        return body, left_out
    if body.get("tools"):
        require_tools(model)
    if "thinking" in model.capabilities and not {"thinking", "output_config"} & body.keys():
        # Ollama's default is to think, which on a CPU takes minutes and all of max_tokens.
        body = body | {"thinking": {"type": "disabled"}}
    with contextlib.suppress(*MALFORMED):
        # A reply that outgrew the context would push the question out of it.
        if room := room_for_reply(server, model, body):
            body = body | {"max_tokens": min(body["max_tokens"], room)}
    return body, left_out


def note_on(block: Json, model: Model, code: str) -> str:
    """Say, in this language, that a block was left out."""
    note = in_language(code, NO_VISION if block["type"] == "image" else UNREADABLE)
    return note.format(model=model.name, block=describe(block))


class OllamaGuard(anthropic.Middleware):
    """Lets through only what Ollama will read whole. Other servers' requests pass as they are."""

    def __init__(self, server: Ollama) -> None:
        self.server = server
        self.is_ollama: bool | None = None
        self.reported: set[int] = set()

    def handle(
        self, request: anthropic.APIRequest, call_next: anthropic.CallNext
    ) -> anthropic.APIResponse[Any]:
        if request.path != "/v1/messages" or not isinstance(request.json, dict):
            return call_next(request)
        if self.is_ollama is None:
            with contextlib.suppress(Unreachable):  # the SDK will say so
                self.is_ollama = self.server.version() is not None
        if self.is_ollama:
            try:
                request = request.copy(body=self._prepared(request.json))
            except NocError as error:
                raise NotSent(str(error)) from None
        return call_next(request)

    def _prepared(self, body: Json) -> Json:
        model = usable_model(self.server, str(body.get("model")))
        body, left_out = fitted(self.server, model, body)
        self._report(left_out, model)
        return body

    def _report(self, left_out: list[Json], model: Model) -> None:
        """Once for each block, though the history brings it again on every turn."""
        for block in left_out:
            if (mark := hash(repr(block))) not in self.reported:
                self.reported.add(mark)
                print(note_on(block, model, language()), file=sys.stderr)


class MendingHttpClient(httpx2.Client):
    """Fills in what the API always gives, and Ollama does not."""

    said_estimate = False

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        reply = super().send(request, **options)
        path = request.url.path
        if path.endswith("/v1/messages/count_tokens") and reply.status_code in (404, 405, 501):
            reply.close()
            return httpx2.Response(200, json=self._estimate(request), request=request)
        if path.endswith("/v1/messages") and "json" in reply.headers.get("content-type", ""):
            with contextlib.suppress(ValueError, LookupError, TypeError):
                message = json.loads(reply.read())
                if message["type"] == "message" and _mend(message):
                    for name in ("content-encoding", "content-length"):  # both change
                        reply.headers.pop(name, None)
                    return httpx2.Response(
                        reply.status_code, headers=reply.headers, json=message, request=request
                    )
        return reply

    def _estimate(self, request: httpx2.Request) -> Json:
        if not self.said_estimate:
            self.said_estimate = True
            print(_(ESTIMATE), file=sys.stderr, flush=True)
        body = json.loads(request.content)
        prompt = [body.get(part) or [] for part in ("tools", "system", "messages")]
        return {"input_tokens": estimate(prompt), "estimated": True}


def _mend(message: Json) -> bool:
    """Ollama writes no blocks as null, and may leave out an empty input. True if it did."""
    if message["content"] is None:
        message["content"] = []
        return True
    calls = [block for block in message["content"] if block["type"] == "tool_use"]
    bare = [call for call in calls if call.get("input") is None]
    for call in bare:
        call["input"] = {}
    return bool(bare)
