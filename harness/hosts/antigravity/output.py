"""What Antigravity does with the output of a hook."""

from __future__ import annotations

import re
from typing import Any

from loading import Invalid, parse_json, typed
from protocol import unknown

# The keys that the output of each event may have.
KEYS = {
    "SessionStart": ("injectSteps",),
    "PreInvocation": ("injectSteps", "terminationBehavior"),
    "PostInvocation": ("injectSteps", "terminationBehavior"),
    "PreToolUse": ("decision", "reason", "overwrite", "permissionOverrides"),
    "PostToolUse": (),
    "Stop": ("decision", "reason"),
}
STEP_KEYS = ("ephemeralMessage", "systemMessage", "userMessage", "errorMessage", "toolCall")
SAFE_CHARACTERS = 8000
"""The smallest limit on a hook's text that any known host has."""


def effect_of(event: str, output: dict[str, Any]) -> dict[str, Any]:
    """Returns the answer to `read`."""
    printed = output["stdout"].strip()
    if output["code"] != 0:
        return {"block": "the hook failed", "failed": True} if event == "PreToolUse" else {}
    if not printed:
        return {}
    try:
        try:
            parsed = parse_json(printed)
        except ValueError:
            raise Invalid("it is not JSON") from None
        if event == "PreToolUse":
            return tool_decision(parsed)
        reply = checked(parsed, KEYS[event], "the output")
        return stop_decision(reply) if event == "Stop" else injection(event, reply)
    except Invalid as why:
        if event == "PreToolUse":
            loss = f"the host denies the tool for this output: {why}"
            return {"block": loss, "failed": True, "ignored": loss}
        # The output of PostToolUse can have no effect, so nothing is lost there.
        return {} if event == "PostToolUse" else {"ignored": f"the host ignores the whole output: {why}"}


def checked(value: Any, known: tuple[str, ...], what: str) -> dict[str, Any]:
    """Returns an object that has only `known` keys."""
    fields = {}
    for key, field in typed(value, dict, what).items():
        camel = re.sub(r"_([a-z])", lambda match: match[1].upper(), key)
        if key not in known and (camel not in known or unknown("whether the host reads keys in `snake_case`")):
            raise Invalid(f"the key `{key}` is not known there")
        fields[camel] = field
    return fields


def tool_decision(parsed: Any) -> dict[str, Any]:
    reply = typed(parsed, dict, "the output")
    if set(reply) - set(KEYS["PreToolUse"]) and unknown("what an unknown key does on PreToolUse"):
        checked(reply, KEYS["PreToolUse"], "the output")
    decision = reply.get("decision")
    if decision == "deny":
        return {"block": typed(reply.get("reason"), str, "`reason`")}
    if decision not in ("allow", "ask", "force_ask"):
        raise Invalid("it has no valid `decision`")
    return {}


def stop_decision(reply: dict[str, Any]) -> dict[str, Any]:
    decision = typed(reply.get("decision"), str, "`decision`")
    reason = typed(reply.get("reason"), str, "`reason`")
    if decision == "continue":
        return {"block": reason}
    if decision in ("block", "deny"):
        return {"ignored": f"the decision `{decision}` does not continue a turn"}
    return {}


def injection(event: str, reply: dict[str, Any]) -> dict[str, Any]:
    pieces = []
    shown_to_user = []
    for declared in typed(reply.get("injectSteps"), list, "`injectSteps`"):
        step = checked(declared, STEP_KEYS, "each step")
        if len(step) > 1:
            raise Invalid("a step has more than one key")
        if "ephemeralMessage" in step:
            text = typed(step["ephemeralMessage"], str, "`ephemeralMessage`")
            pieces.append({"text": text, "label": "EPHEMERAL_MESSAGE", "lasts": "unknown"})
        elif "userMessage" in step:
            pieces.append({"text": typed(step["userMessage"], str, "`userMessage`"), "label": "USER_INPUT"})
        elif "systemMessage" in step:
            pieces.append({"text": inner_text(step, "systemMessage", "systemMessage"), "label": "SYSTEM_MESSAGE"})
        elif "errorMessage" in step:
            shown_to_user.append(inner_text(step, "errorMessage", "userMessage"))

    effect: dict[str, Any] = {}
    if any(len(piece["text"]) > SAFE_CHARACTERS for piece in pieces) and unknown("how long an injected text may be"):
        effect["ignored"] = f"the host cuts the context after {SAFE_CHARACTERS} characters"
        pieces = [{**piece, "text": piece["text"][:SAFE_CHARACTERS]} for piece in pieces]
    behavior = typed(reply.get("terminationBehavior"), str, "`terminationBehavior`")
    if behavior == "terminate":
        lasting = [piece["text"] for piece in pieces if "lasts" not in piece]
        return {**effect, "answer": "\n".join(lasting + shown_to_user)}
    if behavior == "force_continue" and event == "PostInvocation":
        return {**effect, "block": "\n".join(piece["text"] for piece in pieces)}
    return {**effect, "context": pieces}


def inner_text(step: dict[str, Any], key: str, inner_key: str) -> str:
    inner = typed(step[key], dict, f"a step's `{key}`")
    if set(inner) - {inner_key} and (inner_key not in inner or unknown(f"which other keys a `{key}` may have")):
        inner = checked(inner, (inner_key,), f"`{key}`")
    return str(typed(inner.get(inner_key), str, f"`{key}.{inner_key}`"))
