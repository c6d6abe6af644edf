"""The Python side of the driver protocol, which `src/play/driven/message.rs` defines."""

from __future__ import annotations

import itertools
import json
import os
import threading
import time
import traceback
from dataclasses import dataclass
from typing import Any, Callable

CHANNEL = 3
PATIENCE_MS = 60_000
"""The limit of a callback that its host would await for ever."""
REPLY = "Done."
"""What the model answers."""

_ids = itertools.count(1)
_writing = threading.Lock()


@dataclass
class Outcome:
    thread: threading.Thread | None = None
    ending: str = "timed-out"
    value: Any = None
    error: BaseException | None = None


def report(kind: str, **fields: object) -> None:
    line = json.dumps({"is": kind, **fields}, ensure_ascii=False) + "\n"
    with _writing, open(CHANNEL, "wb", closefd=False) as channel:
        channel.write(line.encode(errors="replace"))


def seen(source: str, text: str, framed: str | None = None) -> None:
    """Plugin text that is new to the model, and the same inside the host's wrapper."""
    report("seen", source=source, text=text, framed=framed or text)


def asked() -> None:
    """The prompt reached the model."""
    report("asked", at_ms=_now_ms())


def callback(
    event: str,
    name: str,
    run: Callable[[], Any],
    *,
    payload: object = None,
    limit_ms: int | None = None,
    awaited: bool = True,
    text_of: Callable[[Any], str] = lambda _: "",
) -> Outcome:
    """Runs one callback of the plugin's and reports it as a hook run.

    With a limit it gets a thread of its own, and is left running there. Without one, the harness ends a stuck driver.
    """
    number, finished = next(_ids), Outcome()

    def attempt() -> None:
        try:
            finished.value = run()
            finished.ending = "returned"
        except BaseException as error:
            finished.error = error
            finished.ending = "threw"

    shown = json.dumps(payload or {}, ensure_ascii=False, default=repr)
    report(
        "begin", id=number, at_ms=_now_ms(), event=event, name=name, payload=shown, limit_ms=limit_ms, awaited=awaited
    )
    if limit_ms is None:
        attempt()
    else:
        finished.thread = threading.Thread(target=attempt, name=name, daemon=True)
        finished.thread.start()
        finished.thread.join(limit_ms / 1000)
    outcome = Outcome(**vars(finished))
    text = repr(outcome.error) if outcome.ending == "threw" else text_of(outcome.value)
    report("end", id=number, at_ms=_now_ms(), ending=outcome.ending, text=text)
    return outcome


def serve(host: object) -> None:
    """Follows the harness's orders. Each is a call of the host's method of that name, by keyword."""
    os.set_inheritable(CHANNEL, False)
    with open(CHANNEL, "rb", closefd=False) as channel:
        for line in channel:
            order = json.loads(line)
            try:
                getattr(host, order.pop("do"))(**order)
            except Exception:
                report("broken", why=traceback.format_exc())
            report("done")


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
