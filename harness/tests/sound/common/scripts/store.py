"""Storing a fact, and telling the model the truth about it."""

import engine
from basics import HOST, Settings, rows, table

HANDS_OFF = HOST in ("zcode", "codex")
STORE_SECONDS = 8 if HOST == "minimax" else 3
UNKNOWN = "不清楚有没有写进去。先查一查，不要直接重写。"
REFUSED = "引擎拒绝了，这条没有记下。"


def receipt(reply: dict[str, object], forced: bool) -> str:
    summary = table(reply.get("summary"))
    number = summary.get("id")
    if isinstance(number, str):
        return f"记好了，编号 {number[:8]}。" + ("这次跳过了查重。" if forced else "")
    if summary.get("state") == "candidates":
        similar = [str(item.get("name")) for item in rows(reply.get("items"))]
        return "还没有记：请先比较这些相似的笔记 " + "、".join(similar)
    if not reply or summary.get("reason") == "request_outcome_unknown":
        return UNKNOWN
    return REFUSED


def store(settings: Settings, fact: str) -> str:
    program = engine.find(settings)
    if not program:
        return "没有记下。" + engine.INSTALL
    if HANDS_OFF:
        return f"用户要你留下这条。请查重后用 rsrs remember 原样写入：\n{fact}"
    title = " ".join(fact.split())[:40]
    force = ["--force"] if settings.store_force else []
    words = ["remember", "--importance=important", f"--title={title}", *force, "--", fact]
    reply = engine.ask(program, words, STORE_SECONDS)
    return receipt(reply, settings.store_force)
