"""The AstrBot driver. It passes each chat message to the plugin's handlers, in one process and one event loop."""

from __future__ import annotations

import asyncio
import functools
import importlib
import inspect
import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Callable

import astrbot_api as api
from protocol import END, PROMPT, REPLY, START, STOP, TOOL, Outcome, asked, callback, report, seen, serve

WAKE_PREFIX = "/"
SYSTEM_PROMPT = "You are a chat bot."
PAUSE_SECONDS = 10
"""The time for which the next message waits, at most, for the tasks that the previous message started."""
ZERO_VALUES: dict[str, object] = {"int": 0, "float": 0.0, "bool": False, "list": [], "object": {}, "dict": {}}


def with_defaults(schema: dict[str, Any], saved: dict[str, Any]) -> dict[str, Any]:
    """Returns the plugin's config. Each key has its saved value, the schema's default, or its type's zero value."""
    config = {}
    for key, field in schema.items():
        default = field.get("default", ZERO_VALUES.get(field.get("type"), ""))
        config[key] = saved.get(key, default)
    return config


class AstrBot:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        self.star: Any = None
        self.members: dict[str, set[str]] = {}
        self.history: dict[str, list[str]] = {}

    def load(self, root: str, name: str, setup: dict[str, Any], **_: object) -> None:
        top = Path(root).parents[2]
        sys.path.insert(0, str(top))
        sys.dont_write_bytecode = True
        api.Star.store = top / "data" / "kv.json"
        api.provide_modules()
        steps: list[tuple[str, Callable[[], Any]]] = [
            ("import", lambda: importlib.import_module(f"data.plugins.{name}.main")),
            ("construct", lambda: self.construct(Path(root) / "_conf_schema.json", setup)),
            ("initialize", lambda: getattr(self.star, "initialize", lambda: None)()),
        ]
        for step, work in steps:
            if error := self.run(START, step, work).error:
                self.star = None
                report("refused", why=f"its {step} step raises {error!r}")
                return
        self.fire(START, "on_astrbot_loaded")

    def construct(self, schema: Path, saved: dict[str, Any]) -> None:
        if not api.stars:
            raise LookupError("no class derives from `Star`")
        config = with_defaults(json.loads(schema.read_bytes()), saved) if schema.exists() else None
        try:
            self.star = api.stars[-1](context=SimpleNamespace(), config=config)
        except TypeError:
            self.star = api.stars[-1](context=SimpleNamespace())

    def open(self, **_: object) -> None:
        """Does nothing, because AstrBot does not tell a plugin when a chat starts."""

    def turn(self, prompt: str, tool: str | None, chat: dict[str, Any] | None = None, **_: object) -> None:
        chat = chat or {}
        group = str(chat.get("group") or "")
        sender = str(chat.get("sender") or 7)
        if group:
            self.members.setdefault(group, set()).add(sender)
            self.history.setdefault(group, []).extend(chat.get("earlier", []))
        text = prompt.removeprefix(WAKE_PREFIX).strip()
        if prompt.startswith(WAKE_PREFIX):
            report("withheld", why="AstrBot removes its wake prefix `/` before any plugin sees the message")
        if text.partition(" ")[0] in api.commands:
            report("unsupported", what="running a chat command")
        running = asyncio.all_tasks(self.loop)
        self.handle_message(api.Event(text, group, sender, self.call_action), tool)
        self.loop.run_until_complete(asyncio.sleep(chat.get("idle_ms", 0) / 1000))
        until = time.monotonic() + PAUSE_SECONDS
        while (tasks := asyncio.all_tasks(self.loop) - running) and time.monotonic() < until:
            self.loop.run_until_complete(asyncio.wait(tasks, timeout=until - time.monotonic()))

    def handle_message(self, event: api.Event, tool: str | None) -> None:
        """Runs the handlers for one message, from its arrival to the model's reply."""
        if error := self.fire(PROMPT, "message", event):
            report("blocked", why=f"a message handler raised {error!r}, so the chat gets an error notice and no answer")
            return
        request = api.Request(event.message_str, SYSTEM_PROMPT)
        self.fire(PROMPT, "on_llm_request", event, request)
        added = [
            str(request.system_prompt).replace(SYSTEM_PROMPT, "", 1),
            str(request.prompt).replace(event.message_str, "", 1),
            *(str(getattr(part, "text", part)) for part in request.extra_user_content_parts),
        ]
        for text in filter(str.strip, added):
            seen("prompt", text)
        asked()
        if tool is not None:
            used = (event, SimpleNamespace(name="astrbot_execute_shell"), {"command": tool})
            self.fire(TOOL, "on_using_llm_tool", *used)
            report("tool", denied=None)
            self.fire(TOOL, "on_llm_tool_respond", *used, SimpleNamespace(content=[], isError=False))
        self.fire(STOP, "on_llm_response", event, SimpleNamespace(completion_text=REPLY))
        self.fire(STOP, "after_message_sent", event)

    def close(self) -> None:
        defined = vars(type(self.star))
        if "terminate" in defined and "__del__" not in defined:
            self.run(END, "terminate", self.star.terminate)

    async def call_action(self, action: str, group_id: object = "", message_seq: int = 0, **_: object) -> object:
        """Answers a call to the chat platform's API. A group's whole history fits on the first page."""
        if action == "get_group_list":
            return [{"group_id": int(group)} for group in self.members]
        if action == "get_group_member_list":
            return [{"user_id": int(member)} for member in self.members.get(str(group_id), ())]
        if action != "get_group_msg_history":
            report("unsupported", what=f"the platform action `{action}`")
        messages = [
            {
                "message_id": number,
                "message_seq": number,
                "time": int(time.time()) - 3600 + number,
                "sender": {"user_id": 99, "nickname": "member99"},
                "message": [{"type": "text", "data": {"text": text}}],
                "raw_message": text,
            }
            for number, text in enumerate(self.history.get(str(group_id), []), 1)
        ]
        return {"messages": [] if message_seq else messages}

    def fire(self, event: str, kind: str, *args: Any) -> BaseException | None:
        """Awaits the handlers one by one. Only an error in a message handler stops the message, and is returned."""
        chats = api.EventMessageType
        chat = chats.PRIVATE_MESSAGE if args and args[0].is_private_chat() else chats.GROUP_MESSAGE
        for handler in sorted(api.handlers, key=lambda handler: -handler.priority):
            if self.star is not None and handler.kind == kind and chat & handler.chats:
                work = functools.partial(handler.function, self.star, *args)
                error = self.run(event, handler.function.__name__, work).error
                if error and kind == "message":
                    return error
        return None

    def run(self, event: str, name: str, work: Callable[[], Any]) -> Outcome:
        """Runs one callback of the plugin to its end on the event loop."""

        async def finish() -> None:
            result = work()
            if inspect.isasyncgen(result):
                async for _ in result:
                    report("unsupported", what="a handler that yields a reply of its own")
            elif inspect.isawaitable(result):
                await result

        outcome = callback(event, name, lambda: self.loop.run_until_complete(finish()))
        if api.host_may_have(outcome.error):
            report("unsupported", what=str(outcome.error))
        return outcome


serve(AstrBot())
