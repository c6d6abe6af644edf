"""Finding `rsrs`, and asking it something within a deadline."""

import os
import select
import time

from basics import HOST, Settings, parse, table

INSTALL = "本机没有记忆引擎。请用户自己运行 npm i -g @rsrsai/cli 安装。"
VARIABLES = {"dim": "RESPITE_RSRS", "workbuddy": "RESPITE_RSRS", "codex": "RESPIRE_RSRS_PATH"}
SIGKILL = 9


def find(settings: Settings) -> str:
    named = [settings.rsrs, os.environ.get(VARIABLES.get(HOST, "RESPIRE_BIN"), "")]
    folders = [*os.environ.get("PATH", "").split(":"), "~/.local/bin", "~/.rsrs/bin"]
    places = named + [os.path.expanduser(f"{folder}/rsrs") for folder in folders]
    return next((place for place in places if os.access(place, os.X_OK)), "")


def run(argv: list[str], seconds: float) -> str:
    """What it printed; nothing if it was too slow."""
    deadline = time.monotonic() + seconds
    reader, writer = os.pipe()
    files = [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(argv[0], argv, os.environ, file_actions=files, setpgroup=0)
    os.close(writer)
    printed = b""
    while select.select([reader], [], [], max(0, deadline - time.monotonic()))[0]:
        chunk = os.read(reader, 65536)
        if not chunk:
            break
        printed += chunk
    else:
        # The npm launcher passes on no signal, so its whole group must go.
        os.killpg(child, SIGKILL)
        printed = b""
    os.waitpid(child, 0)
    os.close(reader)
    return printed.decode(errors="replace")


def ask(program: str, words: list[str], seconds: float) -> dict[str, object]:
    """The envelope; empty if there was none."""
    printed = run([program, "--json", *words], seconds)
    return table(parse(printed[printed.find("{") :]))
