"""What every event needs: JSON, the settings and the log."""

# Importing `json` would double the start-up time, so its C half is used directly.
import _json
import os
import sys

HOST = sys.argv[1]
ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
DATA = os.environ.get("PLUGIN_DATA") or os.path.expanduser("~/.rsrs/plugin-data/sound")
LOG_BYTES = 256 * 1024
quoted = _json.encode_basestring_ascii


class Grammar:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


class Settings:
    rsrs = ""
    enabled = True
    log = True
    recall_limit = 5
    recall_threshold = 0.0
    min_prompt_chars = 2
    budget_chars = 1500
    skip_prefixes: tuple[str, ...] = ()
    session_rules = True
    store_nudge_every = 1
    store_force = False
    semantic_timeout_ms = 3500 if HOST == "minimax" else 3000
    inject_target = ""


def parse(text: str) -> object:
    """None for anything but JSON."""
    try:
        return _json.make_scanner(Grammar)(text.lstrip(), 0)[0]  # type: ignore[arg-type]
    except (ValueError, StopIteration, SystemError):
        return None


def table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def rows(value: object) -> list[dict[str, object]]:
    return [table(row) for row in value] if isinstance(value, list) else []


def load_settings() -> Settings:
    settings = Settings()
    own = [f"{folder}/respire.config.json" for folder in (DATA, ROOT)]
    for path in filter(os.path.isfile, [os.environ.get("RESPITE_CONFIG", ""), *own]):
        with open(path, "rb") as file:
            saved = table(parse(file.read().decode().removeprefix("\ufeff")))
        for key, value in saved.items():
            kind = type(getattr(Settings, key, None))
            if isinstance(value, list) and kind is tuple:
                setattr(settings, key, tuple(map(str, value)))
            elif type(value) is kind or (type(value), kind) == (int, float):
                setattr(settings, key, value)
        break
    return settings


def save(name: str, text: str, mode: str = "w") -> None:
    """Without a writable data folder, recall and stores still work."""
    try:
        os.makedirs(DATA, exist_ok=True)
        with open(f"{DATA}/{name}", mode, encoding="utf-8") as file:
            file.write(text)
    except OSError:
        pass


def log(settings: Settings, line: str) -> None:
    path = f"{DATA}/hook.log"
    if settings.log:
        full = os.path.isfile(path) and os.path.getsize(path) > LOG_BYTES
        save("hook.log", line + "\n", "w" if full else "a")
