# mypy: ignore-errors
"""A sound ZCode plugin for OpenViking. A detached worker captures each turn."""

import contextlib
import json
import os
import sys
from pathlib import Path

from viking import Server


def unsent_turns(event, state, home):
    rollout = home / f".zcode/cli/rollout/model-io-{event['session_id']}.jsonl"
    if not rollout.exists():
        return [(state.pop("prompt"), event["responseText"])] if "prompt" in state else []
    lines = [json.loads(line) for line in rollout.read_bytes().splitlines()]
    fresh, state["cursor"] = lines[state["cursor"] :], len(lines)
    return [(last_prompt(line["request"]["messages"]), line["response"]["text"]) for line in fresh]


def last_prompt(messages):
    return [message["content"] for message in messages if message["role"] == "user"][-1]


def detach():
    if os.fork():
        os._exit(0)
    os.setsid()


def handle(event, state, server):
    name = event["hook_event_name"]
    if name == "SessionStart":
        profile = server.ask("content/read?uri=viking://~/memories/profile.md")
        return {"additionalContext": profile} if isinstance(profile, str) else None
    if name == "UserPromptSubmit":
        state["prompt"] = event["prompt"]
        hits = server.recall(event["prompt"])
        return {"additionalContext": hits} if hits else None
    if name == "PreToolUse":
        paths = [event["tool_input"].get(key, "") for key in ("file_path", "path")]
        if any(path.startswith("viking://") for path in paths):
            return {"decision": "block", "reason": "Use the MCP tool `read` for this URI."}
        return None
    # The host ends whatever holds the hook's output once the hook has exited.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    detach()
    for prompt, answer in unsent_turns(event, state, Path.home()):
        state["outbox"] += [("user", prompt), ("assistant", answer)]
    server.send(event["session_id"], state["outbox"])
    server.commit(event["session_id"])
    return None


def main():
    event = json.loads(sys.stdin.buffer.read())
    file = Path(os.environ["ZCODE_PLUGIN_DATA"]) / f"{event['session_id']}.json"
    state = json.loads(file.read_bytes()) if file.exists() else {"cursor": 0, "outbox": []}
    if reply := handle(event, state, Server()):
        print(json.dumps(reply))
    file.write_text(json.dumps(state))


with contextlib.suppress(Exception):
    main()
