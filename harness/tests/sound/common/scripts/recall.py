"""Looking a prompt up, and listing the hits."""

import time

import engine
from basics import HOST, Settings, rows

HEADING = "笔记里可能相关的条目（仅供参考）："
QUERY_CHARACTERS = 2000
WHOLE_SECONDS = 7.5


def line(entry: dict[str, object], mark: str) -> str:
    number, title = entry.get("id"), entry.get("title")
    if not isinstance(number, str) or not isinstance(title, str):
        return ""
    return f"{number[:8]}｜{mark}｜{' '.join(title.split())}"


def scored(entry: dict[str, object], threshold: float) -> str:
    score = entry.get("score")
    if isinstance(score, (int, float)) and score >= threshold:
        return line(entry, f"{score:.0%}")
    return ""


def by_letter(program: str, query: str, deadline: float) -> list[str]:
    found: list[dict[str, object]] = []
    for word in query.split()[:3]:
        left = deadline - time.monotonic()
        if left > 0:
            found += rows(engine.ask(program, ["diary", f"--contains={word}"], left).get("details"))
    return [line(entry, "字面") for entry in found if entry.get("importance") == "important"]


def recall(settings: Settings, text: str) -> str:
    program, query = engine.find(settings), text[:QUERY_CHARACTERS]
    if not program:
        return ""
    deadline = time.monotonic() + WHOLE_SECONDS
    words = ["recall", "--titles", f"--limit={settings.recall_limit}", "--", query]
    reply = engine.ask(program, words, settings.semantic_timeout_ms / 1000)
    lines = [scored(entry, settings.recall_threshold) for entry in rows(reply.get("details"))]
    if not reply and HOST == "minimax":
        lines = by_letter(program, query, deadline)[: settings.recall_limit]
    hits = "\n".join(dict.fromkeys(filter(None, lines)))[: settings.budget_chars]
    return hits and f"{HEADING}\n{hits}"
