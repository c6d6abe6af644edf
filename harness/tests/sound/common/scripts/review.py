"""An `async` Stop hook for Codex, which reviews each turn once in place of a reminder."""

import sys

import engine
from basics import load_settings, parse, table
from session import Session

REVIEW_SECONDS = 3


def main() -> None:
    payload = table(parse(sys.stdin.buffer.read().decode()))
    program = engine.find(load_settings())
    if program and Session(str(payload.get("session_id"))).take("due"):
        engine.ask(program, ["review"], REVIEW_SECONDS)


if __name__ == "__main__":
    main()
