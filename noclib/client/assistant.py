"""`noclib.Agent`: the loop, with the model that the settings name."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import anthropic

from noclib.agent import loop
from noclib.agent.blocks import Question
from noclib.agent.calls import Call
from noclib.client.waiting import in_notebook
from noclib.errors import NocError
from noclib.settings import load_settings
from noclib.translation import _


class Agent(loop.Agent):
    __doc__ = loop.Agent.__doc__

    def __init__(
        self,
        client: anthropic.Anthropic,
        tools: Iterable[Any] = (),
        *,
        model: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(client, tools, model=model or load_settings().model, **options)
        self._explained: set[str] = set()

    def run(
        self,
        question: Question,
        *,
        history: Sequence[Any] = (),
        on_step: loop.OnStep = None,
        on_text: loop.OnText = None,
    ) -> loop.Run:
        run = super().run(question, history=history, on_step=on_step, on_text=on_text)
        # A cell that prints `run.answer` would otherwise show only `None` for a refusal.
        refused = isinstance(run.error, NocError) and isinstance(run.error, anthropic.APIError)
        if refused and in_notebook():
            print(run.error, file=sys.stderr)
        return run

    run.__doc__ = loop.Agent.run.__doc__

    def on_waiting(self, call: Call) -> None:
        """Code that expects an answer would otherwise get only `None`."""
        tool = self.tools.get(call.name)
        if tool and tool.undeclared and tool.name not in self._explained:
            self._explained.add(tool.name)
            notice = _(
                "The tool {name} waits for approval, because it does not declare whether it "
                "changes something. If it only reads, declare it with @noclib.tool(writes=False). "
                "If you see this in a lesson, your copy is old: run `noc start --update`."
            )
            print(notice.format(name=tool.name), file=sys.stderr)
