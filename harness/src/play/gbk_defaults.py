"""Makes GBK the default encoding of files and of pipes to children, as on Chinese Windows.

Python imports this file as `sitecustomize`. It must run on every version that a plugin may use.
"""

from __future__ import annotations

import builtins
import io
import locale
from typing import Any

DEFAULTS = (None, "locale")
real_open = io.open


def open_as_gbk(
    file: Any, mode: str = "r", buffering: int = -1, encoding: str | None = None, *rest: Any, **options: Any
) -> Any:
    if "b" not in mode and encoding in DEFAULTS:
        encoding = "gbk"
    return real_open(file, mode, buffering, encoding, *rest, **options)


class GbkTextWrapper(io.TextIOWrapper):
    def __init__(self, buffer: Any, encoding: str | None = None, *rest: Any, **options: Any) -> None:
        super().__init__(buffer, "gbk" if encoding in DEFAULTS else encoding, *rest, **options)


class AnyTextWrapper(type(io.TextIOWrapper)):  # type: ignore[misc]
    """Keeps `isinstance(sys.stdout, io.TextIOWrapper)` true."""

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, GbkTextWrapper.__mro__[1])


vars(builtins).update(open=open_as_gbk)
vars(io).update(open=open_as_gbk, TextIOWrapper=AnyTextWrapper("TextIOWrapper", (GbkTextWrapper,), {}))
vars(locale).update(getencoding=lambda: "gbk", getpreferredencoding=lambda do_setlocale=True: "gbk")
