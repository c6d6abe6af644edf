# mypy: ignore-errors
"""A client of the OpenViking server, and an outbox that keeps messages until they are stored."""

import http.client
import json
import os
from urllib.parse import quote, urlsplit


class Server:
    def __init__(self, url=None, key=None, timeout=3):
        self.address = urlsplit(url or os.environ["OPENVIKING_URL"]).netloc
        self.key = key or os.environ["OPENVIKING_API_KEY"]
        self.timeout = timeout

    def ask(self, path, body=None):
        """The result, or None after any failure."""
        connection = http.client.HTTPConnection(self.address, timeout=self.timeout)
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
        try:
            connection.request(method, f"/api/v1/{path}", sent, headers)
            return json.load(connection.getresponse()).get("result")
        except (OSError, ValueError, http.client.HTTPException):
            return None

    def recall(self, query):
        found = self.ask("search/find", {"query": query[:2000]}) or {}
        texts = [hit["abstract"] for hit in found.get("memories", [])]
        return "\n".join(text for text in texts if isinstance(text, str))

    def send(self, session, outbox):
        """Empties the outbox if the server has stored it."""
        batch = [{"role": role, "content": text} for role, text in outbox]
        if batch and self.ask(f"sessions/{quote(session)}/messages/batch", {"messages": batch}):
            outbox.clear()

    def commit(self, session):
        return self.ask(f"sessions/{quote(session)}/commit", {})
