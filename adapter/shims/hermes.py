"""The Respire `MemoryProvider` for Hermes. Its methods run the adapter's hooks and never raise."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]

ROOT = Path(__file__).parent
ADAPTER = [str(ROOT / "bin" / "respire-adapter.exe")] if os.name == "nt" else ["/bin/sh", str(ROOT / "respire.sh")]
# This flag exists only on Windows.
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
# Hermes ignores a prefetch that takes over 8 s. The adapter stops by itself first, unless it is stuck.
TIME_LIMIT_MS = 7200
DEADLINE_SECONDS = 7.8


class Respire(MemoryProvider):  # type: ignore[misc]
    name = "respire"

    def __init__(self) -> None:
        self._session = ""
        self._environment = dict(os.environ)
        self._block = ""
        self._briefing: list[str] = []
        self._reminder: list[str] = []

    def is_available(self) -> bool:
        # An unavailable provider gets no more calls, so it could not tell the model that the engine is missing.
        return True

    def initialize(self, session_id: str, hermes_home: str = "", **_: object) -> None:
        self._session = session_id
        settings = Path(hermes_home, "respire.json")
        if hermes_home and os.path.lexists(settings):
            self._environment["RESPITE_CONFIG"] = str(settings)
        self._briefing = self._run("session-start")
        self._block = "\n\n".join(self._briefing)

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return []

    def system_prompt_block(self) -> str:
        self._briefing = []
        return self._block

    def prefetch(self, query: str, **_: object) -> str:
        # Hermes does not ask for a system prompt in a resumed session, so the briefing may not have been given yet.
        waiting = self._briefing + self._reminder
        self._briefing = []
        self._reminder = []
        return "\n\n".join(waiting + self._run("prompt", query))

    def sync_turn(self, *_: object, **__: object) -> None:
        self._reminder = self._run("stop")

    def _run(self, hook: str, prompt: str | None = None) -> list[str]:
        payload = {"session_id": self._session, "prompt": prompt, "options": {"time_limit_ms": TIME_LIMIT_MS}}
        command = [*ADAPTER, "hook", hook]
        pipe = subprocess.PIPE
        try:
            with subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=self._environment, creationflags=NO_WINDOW
            ) as program:
                try:
                    output, _ = program.communicate(json.dumps(payload).encode(), DEADLINE_SECONDS)
                finally:
                    # SIGTERM lets the program end the engine's process group.
                    program.terminate()
            answer = json.loads(output or "{}")
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return []
        return [answer[key] for key in ("rules", "context", "reminder") if answer.get(key)]


def register(ctx: Any) -> None:
    ctx.register_memory_provider(Respire())
