"""How Antigravity loads a plugin: its manifest, hooks, rules and MCP servers."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from protocol import unknown

HOOKS_FILE = "hooks.json"
TOOL_EVENTS = ("PreToolUse", "PostToolUse")
EVENTS = ("SessionStart", "PreInvocation", "PostInvocation", "Stop", *TOOL_EVENTS)
DEFAULT_TIMEOUT_SECONDS = 30
MAX_FILE_BYTES = 16 << 20
MAX_RULE_BYTES = 24_000
KIND_NAMES = {dict: "an object", list: "a list", str: "a string", bool: "`true` or `false`", int: "a whole number"}


class Invalid(Exception):
    """A mistake for which the host refuses a whole file."""


def refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def parse_json(text: str) -> Any:
    """Parses strict JSON. The error is a `ValueError`."""
    try:
        return json.loads(text, parse_constant=refuse_constant)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def read_object(path: Path) -> dict[str, Any]:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise Invalid("it is not a regular file of at most 16 MiB")
    text = path.read_bytes().decode(errors="replace")
    if text.startswith("\ufeff"):
        raise Invalid("it starts with a byte order mark (BOM), which the host's JSON parser refuses")
    try:
        return dict(typed(parse_json(text), dict, "the top level"))
    except ValueError as error:
        raise Invalid(f"it is not valid JSON: {error}") from None


def typed(value: Any, kind: type, what: str) -> Any:
    """Returns the value if it is of this kind. The host reads `null` as an empty value of any kind."""
    if value is None:
        return kind()
    if type(value) is not kind:
        raise Invalid(f"{what} must be {KIND_NAMES[kind]}")
    return value


def fields_of(value: Any, what: str) -> dict[str, Any]:
    """Returns an object with its keys in lower case, because the host ignores their case."""
    return {key.lower(): field for key, field in typed(value, dict, what).items()}


def load(root: Path) -> dict[str, Any]:
    """Returns the answer to `inspect`."""
    if not (root / "plugin.json").exists() and not unknown("whether a plugin needs a `plugin.json`"):
        manifest = {}
    else:
        try:
            manifest = read_object(root / "plugin.json")
            typed(manifest.get("name"), str, "`name`")
        except Invalid as why:
            return {"refused": f"`plugin.json`: {why}"}
    if manifest.get("disabled") is True and unknown("whether `disabled` in `plugin.json` switches a plugin off"):
        return {"refused": "`plugin.json` has `disabled`"}
    version = manifest.get("version")
    return {
        "name": manifest.get("name"),
        "version": version if isinstance(version, str) else None,
        "standing_text": rules_in(root),
        "skill_folders": ["skills"],
        **hooks_in(root),
        **servers_in(root),
    }


def hooks_in(root: Path) -> dict[str, Any]:
    if not (root / HOOKS_FILE).exists():
        is_misplaced = (root / "hooks" / HOOKS_FILE).exists()
        why = f"the host does not read `hooks/{HOOKS_FILE}`, only `{HOOKS_FILE}` beside `plugin.json`"
        return {"dropped_hooks": [why] if is_misplaced else []}
    hooks: list[dict[str, Any]] = []
    dropped: list[str] = []
    try:
        for name, events in read_object(root / HOOKS_FILE).items():
            read_named_hook(name, events, hooks, dropped)
    except Invalid as why:
        return {"dropped_hooks": [f"the host drops all of `{HOOKS_FILE}`: {why}"]}
    return {"hooks": hooks, "dropped_hooks": dropped}


def read_named_hook(name: str, declared: Any, hooks: list[dict[str, Any]], dropped: list[str]) -> None:
    """Reads one top-level entry of the hook file. Adds its hooks to `hooks`, and what never runs to `dropped`."""
    events = fields_of(declared, f"each top-level key is the name of a hook, so `{name}`")
    is_enabled = events.get("enabled") is None or typed(events["enabled"], bool, "`enabled`")
    known = {event.lower(): event for event in EVENTS}
    for key, entries in (declared or {}).items():
        event = known.get(key.lower())
        if event is None:
            if isinstance(entries, list) and entries and is_enabled:
                dropped.append(f"the host has no event `{key}`, so its hooks never run")
            continue
        for matcher, handler in handlers_of(event, entries, dropped):
            hook = read_handler(event, handler, dropped)
            if hook and is_enabled:
                hooks.append({**hook, "matcher": matcher})


def handlers_of(event: str, entries: Any, dropped: list[str]) -> list[tuple[str | None, Any]]:
    """Returns each handler of an event with its matcher. Only tool events have groups with a matcher."""
    handlers: list[tuple[str | None, Any]] = []
    for entry in typed(entries, list, f"`{event}`"):
        if event not in TOOL_EVENTS:
            handlers.append((None, entry))
            continue
        group = fields_of(entry, f"each entry of `{event}`")
        matcher = typed(group.get("matcher"), str, "`matcher`")
        if "hooks" not in group:
            dropped.append(f"an entry of `{event}` has no `hooks` list, so it runs nothing")
        handlers.extend((matcher, handler) for handler in typed(group.get("hooks"), list, "`hooks`"))
    return handlers


def read_handler(event: str, declared: Any, dropped: list[str]) -> dict[str, Any] | None:
    handler = fields_of(declared, f"each handler of `{event}`")
    kind = typed(handler.get("type"), str, "`type`") or "command"
    command = typed(handler.get("command"), str, "`command`")
    seconds = typed(handler.get("timeout"), int, "`timeout`")
    if not -(2**31) <= seconds < 2**31:
        raise Invalid("`timeout` is too large")
    if kind == "prompt" and not command and not unknown("whether the host still accepts the handler type `prompt`"):
        return None
    if kind != "command" or handler.get("prompt") or handler.get("model"):
        raise Invalid(f"a handler of `{event}` is not a plain `command`")
    if not command:
        hint = ". Only tool events wrap their handlers in `hooks`" if "hooks" in handler else ""
        dropped.append(f"a handler of `{event}` has no `command`, so it runs nothing{hint}")
        return None
    if seconds == 0 or (seconds < 0 and not unknown("what a negative `timeout` means")):
        seconds = DEFAULT_TIMEOUT_SECONDS
    return {"event": event, "command": command, "timeout_ms": max(seconds, 0) * 1000, "file": HOOKS_FILE}


def rules_in(root: Path) -> list[str]:
    """Returns the text of each file in `rules/` that the model always gets."""
    texts = []
    for path in sorted(path for path in root.glob("rules/*.md") if path.is_file()):
        with path.open("rb") as file:
            text = file.read(MAX_RULE_BYTES).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        front = re.match(r"---\n(.*?)\n---\n?", text, re.DOTALL)
        trigger = re.search(r"^trigger:\W*(\w+)", front[1], re.MULTILINE) if front else None
        if trigger[1] == "always_on" if trigger else not unknown("whether a rule without a `trigger` is always on"):
            texts.append(text[front.end() :] if front else text)
    return texts


def servers_in(root: Path) -> dict[str, Any]:
    if not (root / "mcp_config.json").exists():
        # In a folder that is also a plugin for another host, the file may be meant for that one.
        is_misplaced = (root / ".mcp.json").exists() and not any(root.glob("*?plugin*"))
        return {"dropped_servers": ["the host reads `mcp_config.json`, and not `.mcp.json`"] if is_misplaced else []}
    try:
        servers = typed(read_object(root / "mcp_config.json").get("mcpServers"), dict, "`mcpServers`")
    except Invalid as why:
        return {"dropped_servers": [f"`mcp_config.json`: {why}"]}
    local = {name: entry for name, entry in servers.items() if not (isinstance(entry, dict) and "serverUrl" in entry)}
    return {"servers": local}
