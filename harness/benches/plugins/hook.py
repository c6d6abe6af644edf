"""The least that a Python prompt hook does: read the payload, ask the engine, print the titles."""

import json
import subprocess
import sys

prompt = " ".join(part["text"] for part in json.load(sys.stdin)["prompt"])
answer = subprocess.run(["rsrs", "recall", prompt, "--titles", "--json"], capture_output=True, timeout=14, check=True)
print("\n".join(hit["title"] for hit in json.loads(answer.stdout)["details"]))
