"""Notes that one event of a session leaves for a later one."""

import os

from basics import DATA, save


class Session:
    def __init__(self, session_id: str) -> None:
        self.key = "".join(filter(str.isalnum, session_id))

    def put(self, note: str, text: str) -> None:
        save(f"{self.key}.{note}", text)

    def take(self, note: str) -> str:
        path = f"{DATA}/{self.key}.{note}"
        try:
            with open(path, encoding="utf-8") as file:
                os.remove(path)
                return file.read()
        except OSError:
            return ""
