"""The Python side of version 1 of the driver protocol. The manual's `host-protocol.md` describes it."""

from __future__ import annotations

import inspect
import itertools
import json
import os
import threading
import time
import traceback
from dataclasses import dataclass
from typing import Any, Callable

CHANNEL = 3
REPLY = "Done."
"""The model's answer to every prompt."""

# These are the hook events as which a callback can be reported.
START = "SessionStart"
PROMPT = "UserPromptSubmit"
TOOL = "PreToolUse"
STOP = "Stop"
END = "SessionEnd"

QUESTIONS = ("inspect", "prepare", "read")
"""The orders whose method returns an answer."""
OPTIONAL_ORDERS = ("open", "close")

_assumes_worst = True
_ids = itertools.count(1)
_writing = threading.Lock()


@dataclass
class Outcome:
    """The result of one callback. `thread` is set if the callback ran on a thread of its own."""

    thread: threading.Thread | None = None
    ending: str = "timed-out"
    value: Any = None
    error: BaseException | None = None


def report(kind: str, **fields: object) -> None:
    """Sends one message to the harness."""
    line = json.dumps({"is": kind, **fields}, ensure_ascii=False, default=os.fspath) + "\n"
    with _writing, open(CHANNEL, "wb", closefd=False) as channel:
        channel.write(line.encode(errors="replace"))


def unknown(question: str) -> bool:
    """Says that the host's behaviour is not known here, and returns whether to assume the worst case.

    The question completes the sentence "it is not known ...". The scenario is then played for both cases.
    """
    report("unknown", question=question)
    return _assumes_worst


def seen(source: str, text: str, framed: str | None = None) -> None:
    """Reports plugin text that the model sees for the first time. `framed` is the text inside the host's wrapper."""
    report("seen", source=source, text=text, framed=framed or text)


def asked() -> None:
    """Reports that the prompt reached the model."""
    report("asked", at_ms=now_ms())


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
    """Runs one of the plugin's callbacks and reports it as a hook run.

    With a limit, the callback runs on its own thread, and keeps running there if it times out.
    Without a limit, the harness kills a driver that is stuck.
    """
    number = next(_ids)
    finished = Outcome()

    def attempt() -> None:
        try:
            finished.value = run()
            finished.ending = "returned"
        except BaseException as error:
            finished.error = error
            finished.ending = "threw"

    shown = json.dumps(payload or {}, ensure_ascii=False, default=repr)
    report(
        "begin", id=number, at_ms=now_ms(), event=event, name=name, payload=shown, limit_ms=limit_ms, awaited=awaited
    )
    if limit_ms is None:
        attempt()
    else:
        finished.thread = threading.Thread(target=attempt, name=name, daemon=True)
        finished.thread.start()
        finished.thread.join(limit_ms / 1000)
    outcome = Outcome(**vars(finished))
    text = describe(outcome.error) if outcome.ending == "threw" else text_of(outcome.value)
    report("end", id=number, at_ms=now_ms(), ending=outcome.ending, text=text)
    return outcome


def describe(error: BaseException | None) -> str:
    """Returns the error, with the innermost file and line that belong to the plugin."""
    foreign = (os.path.dirname(__file__) + os.sep, os.path.dirname(os.__file__) + os.sep, "<")
    for frame in reversed(traceback.extract_tb(error.__traceback__ if error else None)):
        if not frame.filename.startswith(foreign) and "site-packages" not in frame.filename:
            return f"{error!r} at {os.path.basename(frame.filename)}:{frame.lineno}"
    return repr(error)


def serve(host: object) -> None:
    """Runs the harness's orders. Each calls the method of `host` with its name, and passes the fields that it names."""
    global _assumes_worst
    os.set_inheritable(CHANNEL, False)
    with open(CHANNEL, "rb", closefd=False) as channel:
        for line in channel:
            order = json.loads(line)
            name = order.pop("do")
            if "assume" in order:
                _assumes_worst = order.pop("assume") == "worst"
            try:
                if hasattr(host, name) or name not in OPTIONAL_ORDERS:
                    value = _call(getattr(host, name), order)
                    if name in QUESTIONS:
                        report("answer", value=value)
            except BaseException as error:
                report("broken", why=_own_traceback(error))
            report("done")


def _own_traceback(error: BaseException) -> str:
    """Returns the error with its traceback, without the lines of this module."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    return f"{error!r}\n" + "".join(traceback.format_list(frames))


def _call(method: Callable[..., object], fields: dict[str, object]) -> object:
    """Calls `method` with the fields that it has parameters for, so that an order can gain fields."""
    parameters = inspect.signature(method).parameters
    takes_all = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values())
    return method(**{name: value for name, value in fields.items() if takes_all or name in parameters})


def now_ms() -> int:
    """Returns the time in milliseconds since the Unix epoch."""
    return time.time_ns() // 1_000_000
