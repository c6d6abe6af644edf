"""What a hook of Antigravity reads: its payload, and the transcript of the conversation."""

from __future__ import annotations

import json
import time
from typing import Any

# The source and the type of a transcript's row, for each kind of entry in the history.
ROW_KINDS = {
    "prompt": ("USER_EXPLICIT", "USER_INPUT"),
    "context": ("SYSTEM_SDK", "SYSTEM_MESSAGE"),
    "tool-call": ("MODEL", "PLANNER_RESPONSE"),
    "tool-result": ("MODEL", "GENERIC"),
    "reply": ("MODEL", "PLANNER_RESPONSE"),
    "reminder": ("SYSTEM_SDK", "SYSTEM_MESSAGE"),
}


def for_event(event: str, step: dict[str, Any]) -> dict[str, Any]:
    """Returns the answer to `prepare`."""
    conversation = step["session"]
    history = step["history"]
    if step["subagent"]:
        # A subagent has a conversation of its own, which starts with its prompt.
        conversation = ("1" if conversation[0] == "0" else "0") + conversation[1:]
        history = since_last_prompt(history)
    brain = f"{step['home']}/.gemini/antigravity-cli/brain/{conversation}"
    transcript = f"{brain}/.system_generated/logs/transcript_full.jsonl"
    common = {
        "conversationId": conversation,
        "workspacePaths": [step["project"]] if step["has_project"] else [],
        "transcriptPath": transcript,
        "artifactDirectoryPath": brain,
        "modelName": "mock",
        "lastUserInput": "" if step["subagent"] else step["prompt"],
        "hookEventName": event,
        "cwd": step["project"],
    }
    rows = "".join(json.dumps(row(index, entry), ensure_ascii=False) + "\n" for index, entry in enumerate(history))
    return {
        "stdin": {**common, **own_keys(event, step, history)},
        "env": {"ANTIGRAVITY_CONVERSATION_ID": conversation} if step["subagent"] else {},
        "files": {transcript: rows},
    }


def own_keys(event: str, step: dict[str, Any], history: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns the keys that only this event's payload has."""
    if event == "PreInvocation":
        return {"invocationNum": step["request"], "initialNumSteps": len(history)}
    if event == "PostInvocation":
        return {"invocationNum": step["request"], "initialNumSteps": last_index(history, "tool-call", "reply")}
    if event == "Stop":
        stops = [entry for entry in since_last_prompt(history) if (entry["is"], entry["label"]) == ("reminder", event)]
        return {
            "executionNum": len(stops),
            "terminationReason": "NO_TOOL_CALL",
            "fullyIdle": True,
            "error": "",
            "continuationActive": bool(stops),
        }
    if event == "SessionStart":
        return {}
    tool = step["tool"]
    is_shell = tool["name"] == "run_command"
    arguments = {"CommandLine": tool["input"].get("command")} if is_shell else tool["input"]
    call = {"id": tool["id"], "name": tool["name"], "args": arguments}
    keys = {"stepIdx": last_index(history, "tool-call") + 1, "toolCall": call}
    return {**keys, "error": ""} if event == "PostToolUse" else keys


def row(index: int, entry: dict[str, Any]) -> dict[str, Any]:
    source, kind = ROW_KINDS[entry["is"]]
    content = entry["text"]
    if entry["is"] == "prompt":
        content = f"<USER_REQUEST>\n{content}\n</USER_REQUEST>"
    elif entry["is"] == "tool-call":
        content = ""
    elif entry["is"] == "context":
        kind = entry["label"] or kind
    return {
        "step_index": index,
        "source": source,
        "type": kind,
        "status": "DONE",
        "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(entry["at_ms"] // 1000)),
        "content": content,
    }


def last_index(history: list[dict[str, Any]], *kinds: str) -> int:
    return max((index for index, entry in enumerate(history) if entry["is"] in kinds), default=0)


def since_last_prompt(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return history[last_index(history, "prompt") :]
