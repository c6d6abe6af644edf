"""The entry of every hook: `hook.py HOST`, with the event on stdin.

A suite starts it a thousand times, so each event imports only what it needs.
"""

import os
import sys

from basics import HOST, load_settings, log, parse, quoted, table

JSON_CONTEXT = '{"hookSpecificOutput": {"hookEventName": "%s", "additionalContext": %s}}'
BLOCK = '{"decision": "block", "reason": %s}'
DENY = (
    '{"hookSpecificOutput": {"hookEventName": "%s", '
    '"permissionDecision": "deny", "permissionDecisionReason": %s}}'
)
REMINDER = "收尾之前想一想：这一轮有没有值得留下的结论？有就用 rsrs remember 写下。"


def as_context(event: str, text: str) -> str:
    if text and HOST in ("zcode", "minimax"):
        return JSON_CONTEXT % (event, quoted(text))
    return text


def as_objection(event: str, reason: str) -> str:
    if HOST == "kimi":
        return DENY % (event, quoted(reason))
    return BLOCK % quoted(reason)


def guard_tool(payload: dict[str, object]) -> str:
    words = str(table(payload.get("tool_input")).get("command")).split()
    if words[:2] == ["rsrs", "remember"] and "--force" in words:
        return as_objection("PreToolUse", "先看过相似的笔记，再决定合并还是另记。")
    return ""


def respond() -> str:
    payload = table(parse(sys.stdin.buffer.read().decode()))
    settings = load_settings()
    event = str(payload.get("hook_event_name"))
    if not settings.enabled:
        return ""
    log(settings, event)
    if event == "PreToolUse":
        return guard_tool(payload)

    from session import Session

    session = Session(str(payload["session_id"]))
    if event == "SessionStart":
        from greeting import greet

        return as_context(event, greet(settings, session))
    if event == "UserPromptSubmit":
        from prompt import answer

        return as_context(event, answer(settings, session, payload["prompt"]))
    if payload.get("stop_hook_active") or not session.take("due"):
        return ""
    return as_objection(event, REMINDER)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(respond().encode())
    except Exception as error:  # noqa: BLE001 - no fault of ours may cost the user a prompt
        os.write(2, type(error).__name__.encode())
    sys.stdout.flush()
    os._exit(0)
