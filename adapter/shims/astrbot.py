"""The Respire plugin for AstrBot. Its handler and its tools run the adapter's hooks and never raise."""

from __future__ import annotations

import asyncio
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

from astrbot.api.event import filter  # type: ignore[import-not-found]
from astrbot.api.star import Star  # type: ignore[import-not-found]
from astrbot.core.agent.message import TextPart  # type: ignore[import-not-found]

ROOT = Path(__file__).parent
ADAPTER = [str(ROOT / "bin" / "respire-adapter.exe")] if os.name == "nt" else ["/bin/sh", str(ROOT / "respire.sh")]
# This flag exists only on Windows.
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
# The adapter stops by itself first, unless it is stuck.
DEADLINE_SECONDS = 15
# A chat lasts for weeks, and the rules depend on the engine's state.
RULES_LAST_SECONDS = 3600
TOOLS = ("respire_recall", "respire_show", "respire_remember")


class Respire(Star):  # type: ignore[misc]
    def __init__(self, context: Any, config: dict[str, Any]) -> None:
        super().__init__(context)
        # The model could not act on a hand-off, which both of these settings lead to.
        self._options = {**config, "hand_off": False, "runtime_url": ""}
        users = self._options.pop("allowed_users")
        self._users = [str(user) for user in users] if isinstance(users, list) else []
        self._in_groups = self._options.pop("allow_groups") is True
        self._rules: dict[str, tuple[float, str]] = {}

    @filter.on_llm_request()  # type: ignore[untyped-decorator]
    async def add_memories(self, event: Any, request: Any) -> None:
        if not self._is_allowed(event):
            for name in TOOLS if request.func_tool else ():
                request.func_tool.remove_tool(name)
            return
        session = str(request.conversation.cid if request.conversation else event.unified_msg_origin)
        start: dict[str, str] = {}
        if session not in self._rules or self._rules[session][0] < time.monotonic():
            start = await self._run("session-start", session_id=session)
            self._rules[session] = (time.monotonic() + RULES_LAST_SECONDS, start.get("rules", ""))
        # AstrBot builds the system prompt anew for each request.
        if rules := self._rules[session][1]:
            request.system_prompt = f"{request.system_prompt or ''}\n\n{rules}"
        # AstrBot takes the `/` of `/nomem` for its wake prefix, and removes it.
        prompt = f"/{event.message_str}" if event.message_str.lower().startswith("nomem") else event.message_str
        for answer in (start, await self._run("prompt", session_id=session, prompt=prompt)):
            if answer.get("context"):
                request.extra_user_content_parts.append(TextPart(text=answer["context"]).mark_as_temp())

    @filter.llm_tool(name="respire_recall")  # type: ignore[untyped-decorator]
    async def recall(self, event: Any, query: str = "", **_: object) -> str:
        """Search the user's long-term memory, and get the ids and titles of the hits.

        Args:
            query(string): What to look for.
        """
        return await self._call(event, tool="recall", query=query)

    @filter.llm_tool(name="respire_show")  # type: ignore[untyped-decorator]
    async def show(self, event: Any, id: str = "", **_: object) -> str:
        """Read one memory in full.

        Args:
            id(string): The id of the memory.
        """
        return await self._call(event, tool="show", id=id)

    @filter.llm_tool(name="respire_remember")  # type: ignore[untyped-decorator]
    async def remember(self, event: Any, content: str = "", title: str = "", parent: str = "", **_: object) -> str:
        """Save one lasting fact in the user's long-term memory.

        Args:
            content(string): The whole fact.
            title(string): One short sentence that states the fact.
            parent(string): The id of a related memory that you have read. Leave it out only if there is none.
        """
        return await self._call(event, tool="remember", content=content, title=title, parent=parent)

    def _is_allowed(self, event: Any) -> bool:
        is_trusted = event.is_admin() or event.get_sender_id() in self._users
        return bool(is_trusted and (event.is_private_chat() or self._in_groups))

    async def _call(self, event: Any, **arguments: object) -> str:
        if not self._is_allowed(event):
            return "Respire: memory is not available in this chat."
        answer = await self._run("call", call={key: str(value or "") for key, value in arguments.items()})
        return answer.get("context") or "Respire: no answer came, so nothing is confirmed. Memory may be switched off."

    async def _run(self, hook: str, **payload: object) -> dict[str, str]:
        try:
            finished = await asyncio.to_thread(
                subprocess.run,
                [*ADAPTER, "hook", hook],
                input=json.dumps({**payload, "options": self._options}).encode(),
                capture_output=True,
                timeout=DEADLINE_SECONDS,
                creationflags=NO_WINDOW,
            )
            return dict(json.loads(finished.stdout or "{}"))
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return {}
