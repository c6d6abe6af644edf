"""What a prompt asks for: nothing, a store or a recall."""

from basics import Settings, rows
from session import Session

STORE_PREFIXES = [word + colon for word in ("记", "存", "remember") for colon in ":："]
SECRET_HINTS = ("sk-", "password", "secret", "token", "key")
SECRET = (
    r"(?<![a-z0-9])sk-\w{16}"
    r"""|(password|secret|token|api_?key)["']?\s*[:=]\s*["']?[^\s"']{8}"""
)


def text_of(prompt: object) -> str:
    if isinstance(prompt, str):
        return prompt
    return "\n".join(str(part["text"]) for part in rows(prompt) if "text" in part)


def holds_secret(text: str) -> bool:
    if not any(hint in text.lower() for hint in SECRET_HINTS):
        return False
    import re

    return bool(re.search(SECRET, text, re.IGNORECASE | re.ASCII))


def count_turn(settings: Settings, session: Session) -> None:
    turn, every = int(session.take("turns") or 0) + 1, settings.store_nudge_every
    session.put("turns", str(turn))
    session.put("due", "yes" if every > 0 and turn % every == 0 else "")


def serve(settings: Settings, text: str) -> str:
    if text.startswith("$skill:"):
        text = "".join(text.removeprefix("$skill:").split(maxsplit=1)[1:])
    skipped = ("/nomem", *(prefix.lower() for prefix in settings.skip_prefixes))
    if text.lower().startswith(skipped):
        return ""
    if holds_secret(text):
        return "这句话里像是有口令或密钥，所以既没有查，也没有记。"
    for prefix in STORE_PREFIXES:
        if text.lower().startswith(prefix):
            from store import store

            return store(settings, text[len(prefix) :].strip())
    if len(text) < settings.min_prompt_chars:
        return ""
    from recall import recall

    return recall(settings, text)


def answer(settings: Settings, session: Session, prompt: object) -> str:
    text = text_of(prompt).replace("\0", " ").strip()
    # WorkBuddy sends the reminder back as a prompt.
    if text.startswith("Stop hook feedback:"):
        return ""
    count_turn(settings, session)
    return "\n".join(filter(None, [session.take("greeting"), serve(settings, text)]))
