"""The MCP server: `bridge.py HOST` lends its stdin and stdout to `rsrs mcp`."""

import os
import signal
import sys

import engine
from basics import HOST, load_settings, rows

INJECT_SECONDS = 3


def inject(program: str, target: str) -> None:
    targets = rows(engine.ask(program, ["inject", "--targets"], INJECT_SECONDS).get("details"))
    if any(row.get("id") == target and row.get("state") in ("absent", "stale") for row in targets):
        engine.ask(program, ["inject", f"--id={target}"], INJECT_SECONDS)


def main() -> None:
    settings = load_settings()
    program = engine.find(settings)
    if not program:
        sys.exit(engine.INSTALL)
    if HOST == "general" and settings.inject_target:
        inject(program, settings.inject_target)
    child = os.posix_spawn(program, [program, "mcp"], os.environ, setpgroup=0)
    signal.signal(signal.SIGTERM, lambda number, _: os.killpg(child, number))
    sys.exit(os.waitpid(child, 0)[1] != 0)


if __name__ == "__main__":
    main()
