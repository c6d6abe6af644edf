"""The AstrBot driver. It passes each chat message to the plugin's handlers, in one process and one event loop."""

from __future__ import annotations

import asyncio
import functools
import importlib
import inspect
import json
import logging
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Callable

import astrbot_api as api
import astrbot_tools as tools
from astrbot_config import AstrBotConfig, check_version, config_of
from astrbot_event import LACKING, AstrMessageEvent, MessageEventResult, ProviderRequest, TextPart
from astrbot_handlers import MESSAGE, Handler, handlers
from protocol import END, PROMPT, REPLY, START, STOP, TOOL, Outcome, asked, callback, describe, report, seen, serve

WAKE_PREFIX = "/"
SYSTEM_PROMPT = "You are a chat bot."
STORE_PREFIX = re.compile(r"(remember|记住|记|存)\s*[:：]", re.IGNORECASE)
PAUSE_SECONDS = 10
"""The time for which the next message waits, at most, for the tasks that the start or the previous message began."""
IDLE_CALLS = ("sleep", "get", "wait", "wait_for")
"""The functions of `asyncio` in which a task waits for its next piece of work."""


class PluginLog(logging.StreamHandler):  # type: ignore[type-arg]
    """Prints the plugin's warnings and errors. A plugin that catches a gap in the stubs usually logs it."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        if found := re.search(f"{LACKING} `[^`]*`", self.format(record)):
            report("unsupported", what=found[0])


class AstrBot:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        self.star: Any = None
        self.module = ""
        self.members: dict[str, set[str]] = {}
        self.history: dict[str, list[str]] = {}
        self.conversations: dict[tuple[str, str], list[dict[str, Any]]] = {}
        self.last_turns: dict[str, tuple[AstrMessageEvent, tools.ToolSet]] = {}

    def load(self, root: str, name: str, setup: dict[str, Any], **_: object) -> None:
        top = Path(root).parents[2]
        sys.path.insert(0, str(top))
        sys.dont_write_bytecode = True
        self.module = f"data.plugins.{name}.main"
        api.StarTools.data = top / "data"
        api.StarTools.plugin_name = name
        api.logger.addHandler(PluginLog())
        api.provide_modules()
        steps: list[tuple[str, Callable[[], Any]]] = [
            ("import", lambda: importlib.import_module(self.module)),
            ("construct", lambda: self.construct(Path(root), setup)),
            ("initialize", self.initialize),
        ]
        for step, work in steps:
            if error := self.run(START, step, work).error:
                self.star = None
                report("refused", why=f"its {step} step raises {error!r}")
                return
        self.fire(START, "on_astrbot_loaded")
        self.loop.run_until_complete(finish_starting())

    async def construct(self, root: Path, setup: dict[str, Any]) -> None:
        if self.module not in api.stars:
            raise LookupError("no class in `main.py` derives from `Star`")
        schema = root / "_conf_schema.json"
        config = config_of(json.loads(schema.read_bytes()), setup["settings"]) if schema.exists() else {}
        check_version(setup["required_version"] or "", setup["version"])
        plugin = api.stars[self.module]
        plugin.name = root.name.lower()
        arguments = {"config": AstrBotConfig(config)} if config else {}
        try:
            self.star = plugin(context=api.Context(), **arguments)
        except TypeError:
            self.star = plugin(context=api.Context())
        for tool in tools.registered:
            if getattr(tool.handler, "__module__", None) == self.module:
                tool.handler = functools.partial(tool.handler, self.star)

    async def initialize(self) -> None:
        await self.star.initialize()

    def open(self, **_: object) -> None:
        """Does nothing, because AstrBot does not tell a plugin when a chat starts."""

    def turn(self, session: str, prompt: str, tool: str | None, chat: Any = None, **_: object) -> None:
        chat = {"admin": True} if chat is None else chat
        group = str(chat.get("group") or "")
        sender = str(chat.get("sender") or 7)
        if group:
            self.members.setdefault(group, set()).add(sender)
            self.history.setdefault(group, []).extend(chat.get("earlier", []))
        text = prompt.strip().removeprefix(WAKE_PREFIX).strip()
        is_command = prompt.strip().startswith(WAKE_PREFIX)
        if is_command:
            report("withheld", why="AstrBot removes its wake prefix `/` before any plugin sees the message")
        running = asyncio.all_tasks(self.loop)
        event = AstrMessageEvent(prompt, group, sender, chat.get("admin", False), self.call_action)
        event.message_str = text
        why_not_asked = self.run_message_handlers(event) or self.ask_model(session, event, tool)
        if why_not_asked and event.sent and (is_command or STORE_PREFIX.match(text)):
            # The user gave an order, and the plugin's own reply takes the place of the model's.
            seen("prompt", "\n".join(event.sent))
            asked()
        elif why_not_asked:
            report("blocked", why=why_not_asked)
        self.loop.run_until_complete(asyncio.sleep(chat.get("idle_ms", 0) / 1000))
        self.await_tasks_beyond(running)

    def await_tasks_beyond(self, running: set[asyncio.Task[Any]]) -> None:
        """Lets the tasks finish that the plugin has started since `running` was taken."""
        until = time.monotonic() + PAUSE_SECONDS
        while (tasks := asyncio.all_tasks(self.loop) - running) and time.monotonic() < until:
            self.loop.run_until_complete(asyncio.wait(tasks, timeout=until - time.monotonic()))

    def run_message_handlers(self, event: AstrMessageEvent) -> str | None:
        """Runs the handlers whose filters accept the message. Returns the reason if the model is not asked after it."""
        chosen = []
        for handler in self.handlers_of(MESSAGE):
            try:
                if not handler.accepts(event):
                    continue
            except ValueError as mistake:
                return f"AstrBot takes it for a command of the plugin's, and answers that {mistake}"
            if handler.admin_only and not event.is_admin():
                if handler.refuses_aloud:
                    return f"AstrBot answers that only an administrator may use `{handler.function.__name__}`"
            elif not handler.is_group:
                chosen.append(handler)
        for handler in chosen:
            error = self.run(PROMPT, handler.function.__name__, functools.partial(self.reply, handler, event)).error
            if error and can_take(handler, self.star, event):
                return f"a message handler raised {error!r}, so the chat gets an error notice and no answer"
            if event.is_stopped():
                return f"the handler `{handler.function.__name__}` stopped the event"
            event.clear_result()
        if event.sent:
            return "a message handler sent a reply of its own, so AstrBot does not ask the model"
        return "a message handler called `should_call_llm(True)`" if event.call_llm else None

    async def reply(self, handler: Handler, event: AstrMessageEvent) -> None:
        """Runs a message handler, and sends each reply that it gives."""
        async for value in results_of(handler.function(self.star, event, **handler.arguments)):
            if isinstance(value, MessageEventResult):
                event.set_result(value)
            if event.is_stopped():
                return
            if result := event.get_result():
                await event.send(result)
                event.clear_result()

    def ask_model(self, session: str, event: AstrMessageEvent, tool: str | None) -> str | None:
        """Plays the turn from the request for the model to its reply. Returns the reason if there is no request."""
        earlier = self.conversations.setdefault((event.unified_msg_origin, session), [])
        request = ProviderRequest(
            prompt=event.message_str,
            session_id=event.unified_msg_origin,
            system_prompt=SYSTEM_PROMPT,
            contexts=[dict(message) for message in earlier],
            func_tool=tools.ToolSet([offered for offered in tools.registered if offered.active]),
            conversation=SimpleNamespace(cid=session, user_id=event.unified_msg_origin, persona_id=None),
        )
        if self.fire(PROMPT, "on_waiting_llm_request", event) or self.fire(PROMPT, "on_llm_request", event, request):
            return "a request handler stopped the event"
        if any(not isinstance(part, (TextPart, dict)) for part in request.extra_user_content_parts):
            return "AstrBot fails on an entry of `extra_user_content_parts` that is neither a `TextPart` nor a `dict`"
        kept = report_additions(request, event.message_str, earlier)
        offered = request.func_tool or tools.ToolSet()
        self.last_turns[session] = (event, offered)
        report("offered", tools=[describe_tool(tool) for tool in offered])
        asked()
        if tool is not None:
            used = (event, SimpleNamespace(name="astrbot_execute_shell"), {"command": tool})
            self.fire(TOOL, "on_using_llm_tool", *used)
            report("tool", denied=None)
            self.fire(TOOL, "on_llm_tool_respond", *used, SimpleNamespace(content=[], isError=False))
        self.fire(STOP, "on_llm_response", event, SimpleNamespace(role="assistant", completion_text=REPLY))
        event.set_result(REPLY)
        self.fire(STOP, "on_decorating_result", event)
        self.fire(STOP, "after_message_sent", event)
        event.clear_result()
        earlier.append({"role": "user", "content": "\n".join([event.message_str, *kept])})
        earlier.append({"role": "assistant", "content": REPLY})
        return None

    def call(self, session: str, name: str, arguments: dict[str, Any], **_: object) -> None:
        """Calls one of the plugin's tools, with the session's last message as its event."""
        event, offered = self.last_turns[session]
        tool: Any = offered.get_tool(name)

        async def run_tool() -> str:
            if not tool.handler and hasattr(tool, "call"):
                result = tool.call(api.ContextWrapper(SimpleNamespace(event=event)), **arguments)
            else:
                result = (tool.handler or tool.run)(event, **arguments)
            # Of the values that a tool yields, only the last one counts.
            async for value in results_of(result):
                result = value
            if isinstance(result, MessageEventResult):
                # The user reads this reply, and it takes the place of the model's.
                return result.get_plain_text()
            return "\n".join(event.sent[already_sent:]) if result is None else str(result)

        already_sent = len(event.sent)
        self.fire(TOOL, "on_using_llm_tool", event, tool, arguments)
        running = asyncio.all_tasks(self.loop)
        outcome = self.run(TOOL, name, run_tool)
        self.await_tasks_beyond(running)
        if outcome.error:
            report("returned", text=describe(outcome.error), failed=True)
            return
        content = SimpleNamespace(content=[TextPart(outcome.value)], isError=False)
        self.fire(TOOL, "on_llm_tool_respond", event, tool, arguments, content)
        report("returned", text=outcome.value, failed=False)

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

    def handlers_of(self, kind: str) -> list[Handler]:
        """Returns the handlers of a kind, by priority. AstrBot never calls one that is defined outside `main.py`."""
        own = [handler for handler in handlers.values() if handler.function.__module__ == self.module]
        chosen = [handler for handler in own if handler.kind == kind and self.star is not None]
        return sorted(chosen, key=lambda handler: -handler.priority)

    def fire(self, event: str, kind: str, *args: Any) -> bool:
        """Awaits the handlers of a hook one by one, whatever they raise. Returns whether one stopped the event."""
        for handler in self.handlers_of(kind):
            self.run(event, handler.function.__name__, functools.partial(run_hook, handler, self.star, *args))
            if args and args[0].is_stopped():
                return True
        return False

    def run(self, event: str, name: str, work: Callable[[], Any]) -> Outcome:
        """Runs one callback of the plugin to its end on the event loop."""

        async def finish() -> Any:
            result = work()
            return await result if inspect.isawaitable(result) else result

        outcome = callback(event, name, lambda: self.loop.run_until_complete(finish()))
        if lacking := api.what_is_lacking(outcome.error):
            report("unsupported", what=lacking)
        return outcome


async def run_hook(handler: Handler, *args: Any) -> None:
    if handler.kind != "on_astrbot_loaded" and not inspect.iscoroutinefunction(handler.function):
        raise TypeError("AstrBot runs a hook only if it is an `async def` without `yield`")
    await handler.function(*args)


async def results_of(started: Any) -> Any:
    """Yields what a coroutine returns, or each value of an asynchronous generator."""
    if inspect.isasyncgen(started):
        async for value in started:
            yield value
    elif inspect.isawaitable(started):
        yield await started


def can_take(handler: Handler, *args: Any) -> bool:
    """Returns whether the arguments fit a message handler. If they do not, AstrBot only logs that, and goes on."""
    try:
        inspect.signature(handler.function).bind(*args, **handler.arguments)
    except TypeError:
        return False
    return True


async def finish_starting() -> None:
    """Waits for the work that the plugin began at its start, since no user writes in the bot's first moments."""
    until = time.monotonic() + PAUSE_SECONDS
    while time.monotonic() < until:
        await asyncio.sleep(0.005)
        if all(task is asyncio.current_task() or is_idle(task) for task in asyncio.all_tasks()):
            return


def is_idle(task: asyncio.Task[Any]) -> bool:
    coroutine: Any = task.get_coro()
    while inspect.iscoroutine(coroutine.cr_await):
        coroutine = coroutine.cr_await
    module = coroutine.cr_frame.f_globals["__name__"]
    return module in ("asyncio.tasks", "asyncio.queues", "asyncio.locks") and coroutine.__name__ in IDLE_CALLS


def report_additions(request: ProviderRequest, prompt: str, earlier: list[dict[str, Any]]) -> list[str]:
    """Reports the text that the plugin has added to a request, and returns the part that AstrBot saves."""
    added = [(str(request.system_prompt).replace(SYSTEM_PROMPT, "", 1), False)]
    for message in request.contexts:
        if message not in earlier:
            content = message.get("content") or ""
            parts = content if isinstance(content, list) else [{"text": content}]
            added += [(str(part.get("text", "")), not message.get("_no_save")) for part in parts]
    added.append((str(request.prompt).replace(prompt, "", 1), True))
    for part in request.extra_user_content_parts:
        fields = part if isinstance(part, dict) else vars(part)
        added.append((str(fields.get("text", "")), not fields.get("_no_save")))
    kept = []
    for text, is_saved in added:
        if text.strip():
            seen("prompt", text)
            if is_saved:
                report("kept", text=text)
                kept.append(text)
    return kept


def describe_tool(tool: tools.FunctionTool[Any]) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description or "", "parameters": tool.parameters}


serve(AstrBot())
