"""The Hermes driver. It makes the calls that a memory provider gets, in one process and one session."""

from __future__ import annotations

import inspect
import json
import os
import re
import threading
import time
from pathlib import Path
from typing import Any, Callable

import hermes_loader
from protocol import END, PROMPT, REPLY, START, STOP, TOOL, Outcome, asked, callback, report, seen, serve

PAUSE_SECONDS = 2
"""The time that the plugin's threads get after `initialize` and between turns, as with a real host and user."""
FENCED = re.compile(r"<\s*memory-context\s*>.*?</\s*memory-context\s*>|</?\s*memory-context\s*>", re.I | re.S)
TRIVIAL = re.compile(r"/.*|(ok|okay|hi|hello|thanks|thank you|yes|no)?[.!]*", re.I | re.S)


def text_of(value: object) -> str:
    """Returns the plugin's own text from the return value of a method or hook."""
    text = value.get("context") or value.get("message") if isinstance(value, dict) else value
    return text if isinstance(text, str) else ""


def blocks(value: object) -> bool:
    return isinstance(value, dict) and value.get("action") == "block"


class Hermes:
    def __init__(self) -> None:
        self.later = False
        self.provider: Any = None
        self.hooks: dict[str, list[Callable[..., Any]]] = {}
        self.messages: list[dict[str, Any]] = []
        self.turns = 0
        self.session = ""
        self.resumed = False
        self.prefetching: threading.Thread | None = None

    def load(self, root: str, name: str, setup: dict[str, bool], **_: object) -> None:
        self.later = setup["later"]
        hermes_loader.provide_host_modules(name, self.later)
        imported = self.run(START, "import", lambda: hermes_loader.import_package(Path(root), name))
        if imported.ending != "returned":
            report("refused", why=f"importing it raises {imported.error!r}")
            return
        collector = hermes_loader.Collector(self.later)
        if hasattr(imported.value, "register"):
            registered = self.run(START, "register", lambda: imported.value.register(collector))
            self.provider = collector.provider if self.later or registered.ending == "returned" else None
        self.provider = self.provider or hermes_loader.first_provider(imported.value)
        self.hooks = collector.hooks
        if self.provider is None:
            report("refused", why="it registers no provider, and has no `MemoryProvider` subclass that can be made")

    def open(self, session: str, resumed: bool) -> None:
        self.session = session
        self.resumed = resumed
        if not self.call(START, "is_available").value:
            self.provider = None
        self.call(START, "get_tool_schemas")
        self.call(START, "get_tool_schemas")
        self.call(
            START,
            "initialize",
            session_id=session,
            platform="cli",
            hermes_home=os.environ["HERMES_HOME"],
            agent_context="primary",
            warning_callback=lambda *_, **__: None,
            status_callback=lambda *_, **__: None,
            agent_identity="default",
            agent_workspace="hermes",
        )
        self.call(START, "get_tool_schemas")
        self.pause()

    def turn(self, session: str, prompt: str, tool: str | None) -> None:
        self.turns += 1
        ids = {"session_id": session, "task_id": session, "turn_id": f"{session}:{session}:{self.turns:08x}"}
        model = {"model": "mock-1", "platform": "cli"}
        # A resumed session reuses its stored system prompt.
        if self.turns == 1 and not self.resumed:
            block = self.call(START, "system_prompt_block").value
            if isinstance(block, str) and block.strip():
                seen("start", block)
            self.fire(START, "on_session_start", session_id=session, **model)
        message = {"role": "user", "content": prompt}
        self.messages.append(message)
        about = {**ids, **model, "user_message": prompt, "conversation_history": list(self.messages)}
        added = self.before_model(about)
        self.call(PROMPT, "on_turn_start", self.turns, prompt)
        sent = [prompt, *self.prefetch(prompt), *added]
        if len(sent) > 1:
            message["api_content"] = "\n\n".join(sent)
        asked()
        if tool is not None:
            self.use_tool(tool, ids)
        self.messages.append({"role": "assistant", "content": REPLY})
        self.fire(STOP, "post_llm_call", **{**about, "conversation_history": self.messages}, assistant_response=REPLY)
        self.fire(STOP, "on_session_end", **ids, **model, completed=True, interrupted=False)
        history = {"messages": self.messages} if self.accepts("sync_turn", "messages") else {}
        self.call(STOP, "sync_turn", prompt, REPLY, session_id=session, **history)
        self.call(STOP, "queue_prefetch", prompt, session_id=session)
        self.pause()

    def close(self) -> None:
        if self.session:
            self.call(END, "on_session_end", self.messages)
            self.call(END, "shutdown")

    def before_model(self, about: dict[str, Any]) -> list[str]:
        """Runs the `pre_llm_call` hooks, and returns the texts that they add to the prompt."""
        first = self.turns == 1 and not self.resumed
        added = []
        for hook in self.hooks.get("pre_llm_call", []):
            answer = self.hook(
                PROMPT, "pre_llm_call", hook, **about, is_first_turn=first, sender_id="", parent_session_id=""
            )
            if blocks(answer) and not answer.get("context"):
                report("misread", why="the host ignores `action` from `pre_llm_call`, and the message with it")
            elif text := text_of(answer if isinstance(answer, str) else {"context": (answer or {}).get("context")}):
                seen("prompt", text)
                added.append(text)
        return added

    def prefetch(self, prompt: str) -> list[str]:
        """Calls `prefetch` if Hermes would, and returns the text that it adds to the prompt."""
        if self.later and TRIVIAL.fullmatch(prompt.strip()):
            report("withheld", why="Hermes does not prefetch for a prompt that starts with `/` or only acknowledges")
            return []
        if self.prefetching and self.prefetching.is_alive():
            return []
        outcome = self.call(PROMPT, "prefetch", prompt, session_id=self.session if self.later else "")
        self.prefetching = outcome.thread
        if not isinstance(outcome.value, str):
            if outcome.value:
                report("misread", why="the host takes only a string from `prefetch`")
            return []
        if any(pair.count("<") > 1 for pair in FENCED.findall(outcome.value)):
            report("misread", why="the host removes a `<memory-context>` pair together with its content")
        text = FENCED.sub("", outcome.value)
        if not text.strip():
            return []
        framed = f"<memory-context>\n[System note: …]\n\n{text}\n</memory-context>"
        seen("prompt", text, framed)
        return [framed]

    def use_tool(self, command: str, ids: dict[str, str]) -> None:
        arguments = {"command": command}
        about = {**ids, "tool_name": "terminal", "args": arguments, "tool_call_id": "call_1"}
        denial = next(filter(blocks, self.fire(TOOL, "pre_tool_call", **about)), None)
        report("tool", denied=denial and text_of(denial))
        result = json.dumps({"error": text_of(denial)} if denial else {"output": "", "exit_code": 0})
        if denial:
            seen("tool", text_of(denial), result)
        self.fire(TOOL, "post_tool_call", **about, result=result)
        call = {
            "id": "call_1",
            "type": "function",
            "function": {"name": "terminal", "arguments": json.dumps(arguments)},
        }
        self.messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        self.messages.append({"role": "tool", "tool_call_id": "call_1", "content": result})

    def accepts(self, method: str, keyword: str) -> bool:
        """Returns whether a method of the provider accepts this keyword argument."""
        found = getattr(self.provider, method, None)
        parameters = inspect.signature(found).parameters.values() if callable(found) else ()
        return any(parameter.name == keyword or parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)

    def call(self, event: str, method: str, *args: object, **keywords: object) -> Outcome:
        """Calls a method of the provider, if the provider has it."""
        if not hasattr(self.provider, method):
            return Outcome()
        return self.run(
            event,
            method,
            lambda: getattr(self.provider, method)(*args, **keywords),
            payload={"args": args, "kwargs": keywords},
            limit_ms=(12_000 if self.later else 8000) if method == "prefetch" else None,
            awaited=event not in (STOP, END),
            text_of=text_of,
        )

    def fire(self, event: str, name: str, **keywords: object) -> list[Any]:
        """Calls every hook that is registered under `name`, and returns their answers."""
        return [self.hook(event, name, hook, **keywords) for hook in self.hooks.get(name, [])]

    def hook(self, event: str, name: str, hook: Callable[..., Any], **keywords: object) -> Any:
        keywords["telemetry_schema_version"] = "hermes.observer.v1"
        answer = self.run(event, f"hook {name}", lambda: hook(**keywords), payload=keywords, text_of=text_of).value
        return answer if isinstance(answer, (str, dict)) else None

    @staticmethod
    def run(event: str, name: str, work: Callable[[], Any], **how: Any) -> Outcome:
        outcome = callback(event, name, work, **how)
        if hermes_loader.host_may_have(outcome.error):
            report("unsupported", what=str(outcome.error))
        return outcome

    @staticmethod
    def pause() -> None:
        """Waits for the plugin's threads, for at most `PAUSE_SECONDS`."""
        until = time.monotonic() + PAUSE_SECONDS
        for thread in threading.enumerate():
            if thread is not threading.current_thread():
                thread.join(max(0, until - time.monotonic()))


serve(Hermes())
