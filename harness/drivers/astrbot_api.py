"""Stubs of the AstrBot modules that memory plugins import."""

from __future__ import annotations

import json
import logging
import re
import sys
import types
from pathlib import Path
from typing import Any, Callable, Generic, TypeVar

import astrbot_event as events
import astrbot_handlers as handlers
import astrbot_tools as tools
from astrbot_config import AstrBotConfig
from astrbot_event import LACKING, Stub

Wrapped = TypeVar("Wrapped")
REAL_PYTHON = (3, 12)
"""The oldest Python that the real AstrBot runs on."""

logger = logging.getLogger("astrbot")
stars: dict[str, type[Star]] = {}
"""The last class that derives from `Star`, for each module."""


class StarTools:
    data: Path
    """AstrBot's `data` folder."""
    plugin_name: str

    @classmethod
    def get_data_dir(cls, plugin_name: str | None = None) -> Path:
        folder = cls.data / "plugin_data" / (plugin_name or cls.plugin_name)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


class Star:
    """The base class of every AstrBot plugin."""

    name: str

    def __init__(self, context: object, config: object = None) -> None:
        self.context = context
        vars(self).setdefault("logger", logger)

    def __init_subclass__(cls) -> None:
        stars[cls.__module__] = cls

    async def initialize(self) -> None:
        """Does nothing, unless the plugin overrides it."""

    async def terminate(self) -> None:
        """Does nothing, unless the plugin overrides it."""

    async def get_kv_data(self, key: str, default: object) -> object:
        return _stored_values().get(key, default)

    async def put_kv_data(self, key: str, value: object) -> None:
        _store_values({**_stored_values(), key: value})

    async def delete_kv_data(self, key: str) -> None:
        _store_values({other: value for other, value in _stored_values().items() if other != key})


def _stored_values() -> dict[str, Any]:
    """Returns the content of the key-value store, which survives a restart."""
    file = StarTools.data / "kv.json"
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _store_values(values: dict[str, Any]) -> None:
    (StarTools.data / "kv.json").write_text(json.dumps(values))


class Context(Stub):
    def add_llm_tools(self, *added: tools.FunctionTool[Any]) -> None:
        for tool in added:
            tools.registered.add_tool(tool)

    def register_web_api(self, *_: object, **__: object) -> None:
        """Does nothing, because no scenario opens the dashboard."""


class ContextWrapper(Stub, Generic[Wrapped]):
    """What the `call` method of a tool gets. Its `context.event` is the message."""

    def __init__(self, context: Wrapped) -> None:
        self.context = context


def _unchanged(*_: object, **__: object) -> Callable[[Wrapped], Wrapped]:
    return lambda decorated: decorated


def _members(source: object, names: str) -> dict[str, object]:
    return {name: getattr(source, name) for name in names.split()}


def provide_modules() -> None:
    """Makes the stubs importable under AstrBot's module names."""
    commands = handlers.CommandGroup([""])
    filters = {
        **{kind: handlers.hook(kind) for kind in handlers.HOOKS},
        **_members(handlers, "event_message_type regex permission_type EventMessageType PermissionType"),
        "command": commands.command,
        "command_group": commands.group,
        "llm_tool": tools.llm_tool,
    }
    results = _members(events, "MessageChain MessageEventResult")
    platform = _members(events, "AstrMessageEvent MessageType")
    requests: dict[str, object] = {"ProviderRequest": events.ProviderRequest, "LLMResponse": types.SimpleNamespace}
    tool_classes = _members(tools, "FunctionTool ToolSet")
    modules: dict[str, dict[str, object]] = {
        "astrbot": {"logger": logger},
        "astrbot.api": {"AstrBotConfig": AstrBotConfig, "logger": logger, "llm_tool": tools.llm_tool, **tool_classes},
        "astrbot.api.star": {"Context": Context, "Star": Star, "StarTools": StarTools, "register": _unchanged},
        "astrbot.api.event": {"AstrMessageEvent": events.AstrMessageEvent, **results},
        "astrbot.api.event.filter": filters,
        "astrbot.api.platform": platform,
        "astrbot.api.provider": requests,
        "astrbot.core.agent.message": {"TextPart": events.TextPart},
        "astrbot.core.agent.run_context": {"ContextWrapper": ContextWrapper},
        "astrbot.core.agent.tool": {**tool_classes, "ToolExecResult": str},
        "astrbot.core.astr_agent_context": {"AstrAgentContext": types.SimpleNamespace},
        "astrbot.core.config.astrbot_config": {"AstrBotConfig": AstrBotConfig},
        "astrbot.core.message.message_event_result": results,
        "astrbot.core.platform.astr_message_event": platform,
        "astrbot.core.platform.message_type": {"MessageType": events.MessageType},
        "astrbot.core.provider.entities": requests,
        "astrbot.core.star.filter.command": {"GreedyStr": handlers.GreedyStr},
        "astrbot.core.star.star_tools": {"StarTools": StarTools},
        "astrbot.core.utils.astrbot_path": {
            "get_astrbot_data_path": lambda: str(StarTools.data),
            "get_astrbot_plugin_data_path": lambda: str(StarTools.data / "plugin_data"),
        },
    }
    for name, members in modules.items():
        vars(_module(name)).update(members)


def _module(name: str) -> types.ModuleType:
    """Returns the stub module of this name, and creates it and its parents if needed."""
    if name not in sys.modules:
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = []
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(_module(parent), own, sys.modules[name])
    return sys.modules[name]


def what_is_lacking(error: BaseException | None) -> str | None:
    """Returns a description if the error is about something that the stubs lack and the real host may provide."""
    if sys.version_info < REAL_PYTHON and _needs_newer_python(error):
        return f"Python 3.12, which `--python` can name ({error})"
    if isinstance(error, ImportError):
        return None if (error.name or "data.").startswith("data.") else str(error)
    names = ("'astrbot", "SimpleNamespace'", "'StarTools'", "'html_render'", "'text_to_image'", "_ADMIN")
    is_about_stub = isinstance(error, AttributeError) and any(name in str(error) for name in names)
    return str(error) if is_about_stub or LACKING in str(error) else None


def _needs_newer_python(error: BaseException | None) -> bool:
    if isinstance(error, SyntaxError):
        newer_statement = re.match(r"\s*(match .*:|type \w+.*=|(async )?(def|class) \w+\[|except\*)", error.text or "")
        return "f-string" in str(error) or bool(newer_statement)
    if isinstance(error, TypeError):
        return sys.version_info < (3, 10) and "unsupported operand type(s) for |" in str(error)
    return isinstance(error, AttributeError) and bool(re.match(r"module '(asyncio|datetime|typing)'", str(error)))
