# mypy: ignore-errors
"""A sound tool server for OpenViking."""

import json
import os
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

from viking import Server

QUERY = {"type": "object", "required": ["query"], "properties": {"query": {"type": "string"}}}
BODY = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Query"}}}}
DOCUMENT = {
    "openapi": "3.1.0",
    "paths": {
        "/search": {"post": {"operationId": "search", "requestBody": BODY}},
        "/list": {"post": {"operationId": "list", "requestBody": BODY}},
        "/health": {"get": {"operationId": "health"}},
    },
    "components": {"schemas": {"Query": QUERY}},
}


class Tools(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, json.dumps(DOCUMENT))

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = Server(timeout=float(os.environ.get("OV_TIMEOUT", "30")))
        if self.path == "/search":
            result = server.ask("search/find", sent)
        else:
            result = server.ask("fs/ls?uri=viking://~/memories")
        if result is None:
            self.reply(502, json.dumps({"error": "the memory server failed"}))
        else:
            self.reply(200, json.dumps(result))

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())


def main():
    host, port = os.environ["OV_BIND"].split(":")
    TCPServer((host, int(port)), Tools).serve_forever()
