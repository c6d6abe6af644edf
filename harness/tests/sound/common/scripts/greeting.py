"""The start of a session: the rules, and a notice if the engine is not ready."""

import os

import engine
from basics import HOST, Settings, table
from session import Session

RULES = "你有一本跨会话的笔记：用 rsrs recall 查，用 rsrs show 读，用 rsrs remember 写。"
PROBE_SECONDS = 5 if HOST == "minimax" else 3
FEW_ENTRIES = 10


def notice(settings: Settings) -> str:
    program = engine.find(settings)
    if not program:
        return engine.INSTALL
    status = table(engine.ask(program, ["status"], PROBE_SECONDS).get("summary"))
    account, entries = table(status.get("session")), status.get("local_alive")
    if not account:
        return "引擎没有说清自己的状态，这次可能查不到笔记。"
    if not account.get("has_local_keys"):
        return "引擎还没有注册，请提醒用户。"
    if not account.get("has_token"):
        return "用户没有登录，笔记只留在本机。"
    if not isinstance(entries, int):
        return "笔记本现在打不开。"
    if entries < FEW_ENTRIES:
        return "笔记本几乎是空的，查不到东西很正常。"
    if not os.path.isdir(os.path.expanduser("~/.rsrs/models/bge-m3")):
        return "没有装语义模型，只能按字面查找。"
    return ""


def greet(settings: Settings, session: Session) -> str:
    lines = [RULES if settings.session_rules else "", notice(settings)]
    text = "\n".join(filter(None, lines))
    # Kimi discards what this event prints.
    if HOST == "kimi":
        session.put("greeting", text)
        return ""
    return text
