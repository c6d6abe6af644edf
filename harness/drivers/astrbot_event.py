"""Stubs of what AstrBot gives to a handler: the chat message, replies to it, and the request for the model."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, Callable

PLATFORM = "aiocqhttp"
BOT_ID = "1"
LACKING = "the emulator has no"
"""The words that mark an error as being about something that the stubs lack."""


class Stub:
    """The base of each stub that has fewer attributes than the real class."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{LACKING} `{type(self).__name__}.{name}`")


class MessageType(enum.Enum):
    GROUP_MESSAGE = "GroupMessage"
    FRIEND_MESSAGE = "FriendMessage"
    OTHER_MESSAGE = "OtherMessage"


@dataclass
class Plain(Stub):
    text: str


@dataclass
class MessageChain(Stub):
    chain: list[Any] = field(default_factory=list)

    def message(self, text: str) -> Any:
        self.chain.append(Plain(text))
        return self

    def get_plain_text(self) -> str:
        return " ".join(part.text for part in self.chain if isinstance(part, Plain))


@dataclass
class MessageEventResult(MessageChain):
    stopped: bool = False

    def stop_event(self) -> MessageEventResult:
        self.stopped = True
        return self


@dataclass
class TextPart(Stub):
    text: str
    type: str = "text"
    _no_save: bool = False

    def mark_as_temp(self) -> TextPart:
        self._no_save = True
        return self


@dataclass
class ProviderRequest(Stub):
    prompt: str = ""
    session_id: str = ""
    system_prompt: str = ""
    contexts: list[dict[str, Any]] = field(default_factory=list)
    extra_user_content_parts: list[Any] = field(default_factory=list)
    image_urls: list[str] = field(default_factory=list)
    audio_urls: list[str] = field(default_factory=list)
    func_tool: Any = None
    conversation: object = None


class AstrMessageEvent(Stub):
    """One chat message that is addressed to the bot."""

    def __init__(self, text: str, group: str, sender: str, admin: bool, call_action: Callable[..., Any]) -> None:
        kind = MessageType.GROUP_MESSAGE if group else MessageType.FRIEND_MESSAGE
        member = SimpleNamespace(user_id=sender, nickname=f"member{sender}")
        self.message_str = text
        self.session_id = group or sender
        self.message_obj = SimpleNamespace(
            type=kind, message=[], message_str=text, group_id=group, sender=member, self_id=BOT_ID
        )
        self.unified_msg_origin = f"{PLATFORM}:{kind.value}:{self.session_id}"
        self.role = "admin" if admin else "member"
        self.is_wake = self.is_at_or_wake_command = True
        self.call_llm = False
        self.bot = SimpleNamespace(api=SimpleNamespace(call_action=call_action))
        self.get_platform_name = self.get_platform_id = lambda: PLATFORM
        self.get_message_str = lambda: self.message_str
        self.get_message_type = lambda: kind
        self.get_session_id = lambda: self.session_id
        self.get_group_id = lambda: group
        self.get_sender_id = lambda: sender
        self.get_sender_name = lambda: member.nickname
        self.get_self_id = lambda: BOT_ID
        self.is_wake_up = lambda: True
        self.sent: list[str] = []
        """The texts that the plugin has sent to the chat."""
        self._extras: dict[str, object] = {}
        self._result: MessageEventResult | None = None
        self._stopped = False

    def is_admin(self) -> bool:
        return self.role == "admin"

    def is_private_chat(self) -> bool:
        return not self.message_obj.group_id

    def get_extra(self, key: str | None = None, default: object = None) -> object:
        return self._extras if key is None else self._extras.get(key, default)

    def set_extra(self, key: str, value: object) -> None:
        self._extras[key] = value

    def make_result(self) -> MessageEventResult:
        return MessageEventResult()

    def plain_result(self, text: str) -> MessageEventResult:
        return MessageEventResult([Plain(text)])

    def chain_result(self, chain: list[Any]) -> MessageEventResult:
        return MessageEventResult(chain)

    def set_result(self, result: MessageEventResult | str) -> None:
        self._result = self.plain_result(result) if isinstance(result, str) else result

    def get_result(self) -> MessageEventResult | None:
        return self._result

    def clear_result(self) -> None:
        self._result = None

    def stop_event(self) -> None:
        self._stopped = True

    def continue_event(self) -> None:
        self._stopped = False

    def is_stopped(self) -> bool:
        return self._stopped or (self._result is not None and self._result.stopped)

    def should_call_llm(self, call_llm: bool) -> None:
        """Keeps the message from the model if `call_llm` is true. The real method has this reversed sense too."""
        self.call_llm = call_llm

    async def send(self, message: MessageChain) -> None:
        self.sent.append(message.get_plain_text())
