"""The decorators that register a plugin's handlers, and the filters that choose the handlers for a message."""

from __future__ import annotations

import enum
import inspect
import re
import typing
from dataclasses import dataclass, field
from typing import Any, Callable

from astrbot_event import AstrMessageEvent, Stub

Function = Callable[..., Any]
Filter = Callable[[AstrMessageEvent], bool]
MESSAGE = "message"
HOOKS = (
    "on_astrbot_loaded",
    "on_waiting_llm_request",
    "on_llm_request",
    "on_using_llm_tool",
    "on_llm_tool_respond",
    "on_llm_response",
    "on_decorating_result",
    "after_message_sent",
)


class EventMessageType(enum.Flag):
    GROUP_MESSAGE = 1
    PRIVATE_MESSAGE = 2
    OTHER_MESSAGE = 4
    ALL = 7


class PermissionType(enum.Flag):
    ADMIN = 1
    MEMBER = 2


class GreedyStr(str):
    """The type of a command's last parameter, if that takes the rest of the message."""


@dataclass
class Handler:
    """A function that the plugin registered. Its innermost decorator decides its kind and its priority."""

    kind: str
    function: Function
    priority: int
    filters: list[Filter] = field(default_factory=list)
    admin_only: bool = False
    refuses_aloud: bool = True
    """Whether a sender without the permission is told so. That also ends the message."""
    is_group: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)
    """The arguments of a command, from the message that last passed its filter."""

    def accepts(self, event: AstrMessageEvent) -> bool:
        """Returns whether the message passes each filter. Raises `ValueError` for a command with wrong arguments."""
        return all(passes(event) for passes in self.filters)


handlers: dict[tuple[str, str], Handler] = {}


def register(function: Function, kind: str, priority: int = 0, **_: object) -> Handler:
    """Returns the function's handler, and creates it if this is the function's first decorator."""
    return handlers.setdefault((function.__module__, function.__name__), Handler(kind, function, priority))


def _decorator(kind: str, options: dict[str, Any], change: Callable[[Handler], object] | None = None) -> Function:
    def decorate(function: Function) -> Function:
        handler = register(function, kind, **options)
        if change:
            change(handler)
        return function

    return decorate


def hook(kind: str) -> Function:
    """Returns the decorator factory of the hook `kind`."""

    def with_options(**options: Any) -> Function:
        return _decorator(kind, options)

    return with_options


def event_message_type(event_message_type: EventMessageType, **options: Any) -> Function:
    def accepts(event: AstrMessageEvent) -> bool:
        kind = EventMessageType.PRIVATE_MESSAGE if event.is_private_chat() else EventMessageType.GROUP_MESSAGE
        return bool(kind & event_message_type)

    return _decorator(MESSAGE, options, lambda handler: handler.filters.append(accepts))


def regex(regex: str, **options: Any) -> Function:
    def accepts(event: AstrMessageEvent) -> bool:
        return bool(re.search(regex, event.message_str.strip()))

    return _decorator(MESSAGE, options, lambda handler: handler.filters.append(accepts))


def permission_type(permission_type: PermissionType, raise_error: bool = True, **options: Any) -> Function:
    def restrict(handler: Handler) -> None:
        handler.filters.append(lambda _: True)
        handler.admin_only = permission_type == PermissionType.ADMIN
        handler.refuses_aloud = raise_error

    return _decorator(MESSAGE, options, restrict)


class CommandGroup(Stub):
    """A group of commands. The group without a name holds the top-level commands."""

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def _full_names(self, name: str, alias: set[str] | None) -> list[str]:
        return [f"{parent} {own}".strip() for parent in self.names for own in (name, *(alias or ()))]

    def command(self, command_name: str, alias: set[str] | None = None, **options: Any) -> Function:
        names = self._full_names(command_name, alias)

        def add_filter(handler: Handler) -> None:
            def accepts(event: AstrMessageEvent) -> bool:
                words = _words_after(names, event)
                if words is not None:
                    handler.arguments = _arguments_of(handler.function, words)
                return words is not None

            handler.filters.append(accepts)

        return _decorator(MESSAGE, options, add_filter)

    def group(self, command_group_name: str, alias: set[str] | None = None, **options: Any) -> Function:
        names = self._full_names(command_group_name, alias)

        def accepts(event: AstrMessageEvent) -> bool:
            words = _words_after(names, event)
            if words == []:
                raise ValueError("the command group needs a command")
            return words is not None

        def decorate(function: Function) -> CommandGroup:
            handler = register(function, MESSAGE, **options)
            handler.filters.append(accepts)
            handler.is_group = True
            return CommandGroup(names)

        return decorate


def _words_after(names: list[str], event: AstrMessageEvent) -> list[str] | None:
    """Returns the words after the command, or `None` if the message starts with none of its names."""
    words = event.message_str.split()
    for name in map(str.split, names):
        if words[: len(name)] == name:
            return words[len(name) :]
    return None


def _arguments_of(function: Function, words: list[str]) -> dict[str, Any]:
    """Gives one word to each parameter. A default hides the annotation, so a `GreedyStr` with one gets one word."""
    arguments: dict[str, Any] = {}
    for place, (name, parameter) in enumerate(list(inspect.signature(function).parameters.items())[2:]):
        has_default = parameter.default is not parameter.empty
        kind: Any = type(parameter.default) if has_default else typing.get_type_hints(function).get(name, str)
        if kind is GreedyStr and not has_default:
            arguments[name] = " ".join(words[place:])
        elif place >= len(words) and not has_default:
            raise ValueError(f"the argument `{name}` is missing")
        elif place >= len(words):
            arguments[name] = parameter.default
        elif kind in (int, float) or (parameter.default is None and words[place].isdigit()):
            arguments[name] = float(words[place]) if kind is float else int(words[place])
        elif kind is bool and has_default:
            arguments[name] = words[place].lower() in ("true", "yes", "1")
        else:
            arguments[name] = words[place]
    return arguments
