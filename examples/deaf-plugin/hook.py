"""A recall hook with the bug that the README shows: it takes only a string for the prompt."""

import contextlib
import json
import subprocess
import sys


def text_of(prompt: object) -> str:
    return prompt if isinstance(prompt, str) else ""


def main() -> None:
    prompt = text_of(json.load(sys.stdin.buffer).get("prompt"))
    if not prompt or prompt.startswith("/nomem"):
        return
    recall = ["rsrs", "recall", "--limit", "5", "--titles", "--json", "--", prompt[:2000]]
    answer = subprocess.run(recall, capture_output=True, timeout=5, check=True).stdout
    for hit in json.loads(answer)["details"] or []:
        line = f"- [{hit['score']:.2f}] {hit['title'][:200]} ({hit['id'][:8]})\n"
        sys.stdout.buffer.write(line.encode())


# Hooks fail open: trouble with memory must not cost the user a prompt.
with contextlib.suppress(Exception):
    main()
