"""Stubs of the AstrBot modules that memory plugins import."""

from __future__ import annotations

import enum
import json
import logging
import sys
import types
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable

Function = Callable[..., Any]
PLATFORM = "aiocqhttp"
HOOKS = (
    "on_astrbot_loaded",
    "on_llm_request",
    "on_using_llm_tool",
    "on_llm_tool_respond",
    "on_llm_response",
    "after_message_sent",
    "permission_type",
    "llm_tool",
)


class EventMessageType(enum.Flag):
    GROUP_MESSAGE = 1
    PRIVATE_MESSAGE = 2
    OTHER_MESSAGE = 4
    ALL = 7


class PermissionType(enum.Flag):
    ADMIN = 1
    MEMBER = 2


@dataclass
class Handler:
    """A function that the plugin registered with a decorator."""

    kind: str
    function: Function
    priority: int
    chats: EventMessageType


handlers: list[Handler] = []
commands: set[str] = set()
stars: list[type[Star]] = []


class Star:
    """The base class of every AstrBot plugin."""

    store: Path
    """The file of the key-value store, which survives a restart."""

    def __init__(self, context: object, config: object = None) -> None:
        self.context = context

    def __init_subclass__(cls) -> None:
        stars.append(cls)

    def _stored(self) -> dict[str, Any]:
        return dict(json.loads(Star.store.read_bytes())) if Star.store.exists() else {}

    async def get_kv_data(self, key: str, default: object) -> object:
        return self._stored().get(key, default)

    async def put_kv_data(self, key: str, value: object) -> None:
        Star.store.write_text(json.dumps({**self._stored(), key: value}))


@dataclass
class TextPart:
    text: str

    def mark_as_temp(self) -> TextPart:
        return self


@dataclass
class Request:
    prompt: str
    system_prompt: str = ""
    extra_user_content_parts: list[TextPart] = field(default_factory=list)
    conversation: object = None


class Event:
    """One chat message, as a handler receives it."""

    def __init__(self, text: str, group: str, sender: str, call_action: Function) -> None:
        self.message_str = text
        self.message_obj = types.SimpleNamespace(message=[])
        self.unified_msg_origin = f"{PLATFORM}:{'Group' if group else 'Friend'}Message:{group or sender}"
        self.bot = types.SimpleNamespace(api=types.SimpleNamespace(call_action=call_action))
        self.get_platform_name = self.get_platform_id = lambda: PLATFORM
        self.get_group_id = lambda: group
        self.get_sender_id = lambda: sender
        self.get_sender_name = lambda: f"member{sender}"
        self.get_self_id = lambda: "1"
        self.is_admin = lambda: False
        self.is_private_chat = lambda: not group
        extras: dict[str, object] = {}
        self.get_extra = extras.get
        self.set_extra = extras.__setitem__


def _recorder(kind: str) -> Function:
    """Returns a stub of the decorator that registers a handler of this kind."""

    def decorator(chats: Any = EventMessageType.ALL, *_: object, priority: int = 0, **__: object) -> Function:
        def record(function: Function) -> Function:
            handlers.append(Handler(kind, function, priority, chats if kind == "message" else EventMessageType.ALL))
            return function

        return record

    return decorator


def _unchanged(*_: object, **__: object) -> Function:
    return lambda decorated: decorated


def _command(name: str, alias: set[str] | None = None, **_: object) -> Function:
    commands.update([name, *(alias or ())])
    return _unchanged()


def _command_group(name: str, alias: set[str] | None = None, **_: object) -> Function:
    _command(name, alias)
    return lambda _: types.SimpleNamespace(command=_unchanged)


def provide_modules() -> None:
    """Makes the stubs importable under AstrBot's module names."""
    filters = {
        **{kind: _recorder(kind) for kind in HOOKS},
        "event_message_type": _recorder("message"),
        "command": _command,
        "command_group": _command_group,
        "EventMessageType": EventMessageType,
        "PermissionType": PermissionType,
    }
    modules: dict[str, dict[str, object]] = {
        "astrbot.api": {"AstrBotConfig": dict, "logger": logging.getLogger("astrbot")},
        "astrbot.api.star": {"Context": types.SimpleNamespace, "Star": Star, "register": _unchanged},
        "astrbot.api.event": {"AstrMessageEvent": Event},
        "astrbot.api.event.filter": filters,
        "astrbot.api.provider": {"ProviderRequest": Request, "LLMResponse": types.SimpleNamespace},
        "astrbot.core.agent.message": {"TextPart": TextPart},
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


def host_may_have(error: BaseException | None) -> bool:
    """Returns whether the error is about something that the stubs lack and the real host may provide."""
    if isinstance(error, ImportError):
        return not (error.name or "data.").startswith("data.")
    ours = ("'astrbot", "'Event'", "'Request'", "SimpleNamespace'")
    return isinstance(error, AttributeError) and any(name in str(error) for name in ours)
