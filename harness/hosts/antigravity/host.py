"""The script of Google Antigravity. It uses only the public protocol."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import loading
import payload
from output import effect_of
from protocol import serve, unknown


def matches(matcher: str, tool: str) -> bool:
    """Returns whether a hook with this matcher runs for the tool."""
    if matcher in ("", "*"):
        return True
    try:
        if re.fullmatch(matcher, tool):
            return True
        return bool(re.search(matcher, tool)) and not unknown("whether a matcher must match a tool's whole name")
    except re.error:
        return False


class Antigravity:
    def inspect(self, root: str) -> dict[str, Any]:
        return loading.load(Path(root))

    def prepare(self, hook: dict[str, Any], step: dict[str, Any]) -> dict[str, Any] | None:
        if hook["matcher"] is not None and not matches(hook["matcher"], step["tool"]["name"]):
            return None
        return payload.for_event(hook["event"], step)

    def read(self, hook: dict[str, Any], output: dict[str, Any]) -> dict[str, Any]:
        return effect_of(hook["event"], output)


serve(Antigravity())
