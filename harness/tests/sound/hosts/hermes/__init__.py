"""A sound Hermes provider. It recalls through `rsrs`, and hands a store to the model."""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]

RULES = "你有一本跨会话的笔记：用 rsrs recall 查，用 rsrs remember 写。"
REMINDER = "上一轮有值得留下的结论吗？有就用 rsrs remember 写下。"
STORE = re.compile(r"(记|存|remember)[:：]", re.IGNORECASE)
SECRET = re.compile(r"""sk-\w{16}|(password|secret|token|api_?key)["']?\s*[:=]\s*["']?[^\s"']{8}""")
SECONDS = 4
DEFAULTS = {"rsrs": "", "enabled": True, "recall_limit": 5, "store_nudge_every": 1}


class Notes(MemoryProvider):  # type: ignore[misc]
    name = "notes"

    def is_available(self) -> bool:
        return True

    def get_tool_schemas(self) -> list[object]:
        return []

    def initialize(self, session_id: str, hermes_home: str, **_: object) -> None:
        self.turns = 0
        self.settings: dict[str, Any] = dict(DEFAULTS)
        try:
            saved = json.loads(Path(hermes_home, "respire.json").read_text("utf-8-sig"))
        except (OSError, ValueError):
            return
        self.settings.update({k: v for k, v in saved.items() if type(v) is type(DEFAULTS.get(k))})

    def sync_turn(self, *_: object, **__: object) -> None:
        self.turns += 1

    def prefetch(self, query: str, **_: object) -> str:
        if not self.settings["enabled"]:
            return ""
        every = self.settings["store_nudge_every"]
        if not self.turns:
            lines = [RULES, self.notice()]
        else:
            lines = [REMINDER] if every > 0 and self.turns % every == 0 else []
        return "\n".join(filter(None, [*lines, self.serve(query.replace("\0", " "))]))

    def notice(self) -> str:
        status = self.ask(["status"], 2)
        try:
            ready = (
                status["summary"]["session"]["has_token"] and status["summary"]["local_alive"] >= 10
            )
        except (KeyError, TypeError):
            ready = False
        has_model = Path("~/.rsrs/models/bge-m3").expanduser().is_dir()
        return "" if ready and has_model else "引擎还没有准备好，可能查不到笔记。"

    def serve(self, text: str) -> str:
        if text.startswith("/nomem") or SECRET.search(text):
            return ""
        if STORE.match(text):
            return "用户要你留下这句话，请查重后写入。"
        limit = f"--limit={self.settings['recall_limit']}"
        hits = self.ask(["recall", "--titles", limit, "--", text[:2000]], SECONDS).get("details")
        titles = [hit.get("title") for hit in hits] if isinstance(hits, list) else []
        return "\n".join(title for title in titles if isinstance(title, str))

    def ask(self, words: list[str], seconds: float) -> dict[str, Any]:
        program = self.settings["rsrs"] or shutil.which("rsrs") or "rsrs"
        try:
            with subprocess.Popen(
                [program, "--json", *words], stdout=subprocess.PIPE, start_new_session=True
            ) as child:
                try:
                    return dict(json.loads(child.communicate(timeout=seconds)[0]))
                except subprocess.TimeoutExpired:
                    os.killpg(child.pid, signal.SIGKILL)
                    return {}
        except (OSError, ValueError):
            return {}
