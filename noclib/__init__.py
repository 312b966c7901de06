"""The package behind the course. Each name loads on first use, so that `noc --help` is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from noclib.agent import Agent, Run
    from noclib.calls import Call
    from noclib.client import connect, describe_backend
    from noclib.course.capstone.diagnosis import diagnosis_tool
    from noclib.course.capstone.evaluation import evaluate
    from noclib.course.checker import check, hint, ready, solution
    from noclib.course.progress import progress
    from noclib.course.quizzes import quiz
    from noclib.course.recordings import replay
    from noclib.display.approval import approval_panel
    from noclib.display.ask_box import ask_box
    from noclib.display.break_it import break_it
    from noclib.display.network_map import network_map
    from noclib.display.plot import plot
    from noclib.display.recording import record
    from noclib.display.stepper import loop_stepper
    from noclib.display.transcript import transcript
    from noclib.display.workbench import schema_workbench
    from noclib.editor import text_editor
    from noclib.errors import NocError, ToolError
    from noclib.models import FORCEABLE_MODEL, cost
    from noclib.network import (
        RealNetwork,
        SimulatedNetwork,
        load_inventory,
        read_tools,
        write_tools,
    )
    from noclib.network.incidents import incidents
    from noclib.network.opening import describe_network, open_network
    from noclib.offline import offline_client
    from noclib.settings import load_settings
    from noclib.shop import Shop
    from noclib.tools import Tool, tool
    from noclib.translation import set_language

_MODULES = {
    "agent": "Agent Run",
    "calls": "Call",
    "client": "connect describe_backend",
    "course.capstone.diagnosis": "diagnosis_tool",
    "course.capstone.evaluation": "evaluate",
    "course.checker": "check hint ready solution",
    "course.progress": "progress",
    "course.quizzes": "quiz",
    "course.recordings": "replay",
    "display.approval": "approval_panel",
    "display.ask_box": "ask_box",
    "display.break_it": "break_it",
    "display.network_map": "network_map",
    "display.plot": "plot",
    "display.recording": "record",
    "display.stepper": "loop_stepper",
    "display.workbench": "schema_workbench",
    "display.transcript": "transcript",
    "editor": "text_editor",
    "errors": "NocError ToolError",
    "models": "FORCEABLE_MODEL cost",
    "network": "RealNetwork SimulatedNetwork load_inventory read_tools write_tools",
    "network.incidents": "incidents",
    "network.opening": "describe_network open_network",
    "offline": "offline_client",
    "settings": "load_settings",
    "shop": "Shop",
    "tools": "Tool tool",
    "translation": "set_language",
}
_HOME = {name: module for module, names in _MODULES.items() for name in names.split()}

__all__ = [
    "FORCEABLE_MODEL",
    "Agent",
    "Call",
    "NocError",
    "RealNetwork",
    "Run",
    "Shop",
    "SimulatedNetwork",
    "Tool",
    "ToolError",
    "approval_panel",
    "ask_box",
    "break_it",
    "check",
    "connect",
    "cost",
    "describe_backend",
    "describe_network",
    "diagnosis_tool",
    "evaluate",
    "hint",
    "incidents",
    "load_inventory",
    "load_settings",
    "loop_stepper",
    "network_map",
    "offline_client",
    "open_network",
    "plot",
    "progress",
    "quiz",
    "read_tools",
    "ready",
    "record",
    "replay",
    "schema_workbench",
    "set_language",
    "solution",
    "text_editor",
    "tool",
    "transcript",
    "write_tools",
]


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'noclib' has no attribute {name!r}")
    return getattr(import_module(f"noclib.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
