"""The Open WebUI driver. It starts a tool server on loopback, reads its OpenAPI document and calls each tool."""

from __future__ import annotations

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from typing import Any
from urllib.parse import quote, urlencode

from protocol import now_ms, report, serve

LOOPBACK = "127.0.0.1"
START_SECONDS = 30
ANSWER_SECONDS = 45
KEPT_BYTES = 1 << 20
METHODS = ("get", "post", "put", "patch", "delete")
RUN_ENTRY = "import pkgutil, sys; sys.path[:0] = ['.', 'src']; sys.exit(pkgutil.resolve_name(sys.argv.pop())())"
BY_NAME = {
    "uri": "viking://~/memories/profile.md",
    "url": "https://example.invalid/notes.md",
    "path": "https://example.invalid/notes.md",
    "name": "note.md",
    "id": "session-1",
}
"""The value that a model would give for a string parameter, by the last word of the parameter's name."""


class OpenWebUi:
    def __init__(self) -> None:
        self.server: subprocess.Popen[bytes] | None = None
        self.entry = ""
        self.port = 0
        self.document: Any = {}

    def load(self, root: str, setup: dict[str, str], **_: object) -> None:
        with socket.create_server((LOOPBACK, 0)) as free:
            self.port = free.getsockname()[1]
        self.entry = setup["entry"]
        env = {**os.environ, "OV_BIND": f"{LOOPBACK}:{self.port}"}
        self.server = subprocess.Popen([sys.executable, "-Bc", RUN_ENTRY, self.entry], cwd=root, env=env)

    def open(self, **_: object) -> None:
        """Does nothing, because a tool server has no sessions."""

    def tools(self, text: str) -> None:
        failure = self.read_document()
        report("serving", command=self.entry, failure=failure)
        if failure:
            return
        for path, item in self.document["paths"].items():
            for method, operation in item.items():
                # A bare GET, such as a health check, asks nothing of the engine.
                if method in METHODS and (method != "get" or operation.get("parameters")):
                    self.call(method, path, operation, text)

    def close(self) -> None:
        if self.server:
            self.server.kill()
            self.server.wait()

    def read_document(self) -> str | None:
        """Waits for the server and reads its OpenAPI document. Returns the reason if that fails."""
        until = time.monotonic() + START_SECONDS
        while self.server and self.server.poll() is None and time.monotonic() < until:
            status, body = self.request("get", "/openapi.json", None)
            if status is not None:
                self.document = parsed(body)
                has_paths = isinstance(self.document, dict) and isinstance(self.document.get("paths"), dict)
                return None if has_paths else f"`/openapi.json` answers {status} without an OpenAPI document"
            time.sleep(0.05)
        code = self.server and self.server.poll()
        return "it does not listen at `OV_BIND`" if code is None else f"it exited with code {code}"

    def call(self, method: str, path: str, operation: dict[str, Any], text: str) -> None:
        """Calls one tool with example arguments, and reports its answer."""
        name = operation.get("operationId", path)
        query = {}
        for parameter in map(self.resolved, operation.get("parameters", [])):
            value = self.example(parameter["name"], parameter.get("schema", {}), text)
            if parameter["in"] == "path":
                path = path.replace(f"{{{parameter['name']}}}", quote(str(value), safe=""))
            elif parameter["in"] == "query" and parameter.get("required"):
                query[parameter["name"]] = value
        content = self.resolved(operation.get("requestBody", {})).get("content", {}).get("application/json")
        sent = content and json.dumps(self.example("", {"type": "object", **content.get("schema", {})}, text))
        # The pause gives each tool's engine calls a different millisecond, by which the harness tells them apart.
        time.sleep(0.002)
        began = now_ms()
        status, body = self.request(method, f"{path}?{urlencode(query)}".rstrip("?"), sent)
        answer = parsed(body)
        reports_error = isinstance(answer, dict) and (bool(answer.get("error")) or answer.get("status") == "error")
        shape = {"is_json": answer is not None, "is_error": (status or 0) >= 400 or reports_error}
        report("answered", name=name, began_ms=began, ended_ms=now_ms(), status=status, body=body, **shape)

    def resolved(self, node: dict[str, Any]) -> Any:
        """Returns the node that a `$ref` points to, or the node itself if it has none."""
        target = self.document if "$ref" in node else node
        for key in node.get("$ref", "").split("/")[1:]:
            target = target.get(key, {})
        return target

    def example(self, name: str, schema: dict[str, Any], text: str) -> object:
        """Returns the smallest value that the schema accepts."""
        schema = self.resolved(schema)
        if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return self.example(name, choices[0], text)
        if "enum" in schema:
            return schema["enum"][0]
        if schema.get("type") == "object":
            properties = schema.get("properties", {})
            return {key: self.example(key, properties.get(key, {}), text) for key in schema.get("required", [])}
        if schema.get("type") == "array":
            return [self.example(name.removesuffix("s"), schema.get("items", {}), text)]
        if schema.get("type") in ("integer", "number"):
            return schema.get("minimum", 1)
        return False if schema.get("type") == "boolean" else BY_NAME.get(name.rpartition("_")[2], text)

    def request(self, method: str, path: str, body: str | None) -> tuple[int | None, str]:
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=ANSWER_SECONDS)
        try:
            connection.request(method.upper(), path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read(KEPT_BYTES).decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            return None, repr(error)
        finally:
            connection.close()


def parsed(body: str) -> Any:
    try:
        return json.loads(body)
    except ValueError:
        return None


serve(OpenWebUi())
