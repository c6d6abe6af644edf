# mypy: ignore-errors
"""Runs the real AstrBot with a mock model and a test platform, and prints what happens as JSON lines.

Usage: python real_host.py TURNS.json, in AstrBot's root folder and in a network that has only loopback.
The first line says which plugins were refused. Each further line is one turn.
"""

import asyncio
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

OUTPUT = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
TRACE = Path("trace.jsonl")
requests, planned_calls = [], []


class Model(BaseHTTPRequestHandler):
    """Answers with the planned tool call if there is one, and otherwise with `Done.`"""

    def do_POST(self):
        requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        message = {"role": "assistant", "content": "Done."}
        if planned_calls:
            call = planned_calls.pop()
            function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
            message = {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": function}]}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        body = json.dumps({"id": "a", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice]})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())


def emit(line):
    print(json.dumps(line, ensure_ascii=False), file=OUTPUT, flush=True)


def take_trace():
    """Returns the lines that the probe plugin has written since the last call."""
    lines = TRACE.read_text().splitlines() if TRACE.exists() else []
    TRACE.unlink(missing_ok=True)
    return [json.loads(line) for line in lines]


def texts_of(message):
    content = message.get("content") or []
    return [content] if isinstance(content, str) else [part.get("text", "") for part in content]


def configure(port):
    from astrbot.core import astrbot_config as config

    provider = {"id": "mock", "type": "openai_chat_completion", "provider_type": "chat_completion", "enable": True}
    config["provider"] = [{**provider, "key": ["dummy"], "api_base": f"http://127.0.0.1:{port}/v1", "model": "mock"}]
    config["admins_id"] = ["7"]
    config["disable_metrics"] = True
    config["platform_settings"]["rate_limit"]["count"] = 1000
    config.save_config()


def make_event(turn, sent):
    from astrbot.api.message_components import At, Plain
    from astrbot.api.platform import AstrBotMessage, AstrMessageEvent, MessageMember, MessageType, PlatformMetadata

    class Event(AstrMessageEvent):
        async def send(self, message):
            sent.append(message.get_plain_text())
            await super().send(message)

    chat = turn.get("chat", {})
    group, sender = str(chat.get("group", "")), str(chat.get("sender", 7))
    message = AstrBotMessage()
    message.type = MessageType.GROUP_MESSAGE if group else MessageType.FRIEND_MESSAGE
    message.self_id, message.message_id, message.raw_message = "1", "m", None
    message.group_id, message.session_id = group, group or sender
    message.sender = MessageMember(sender, f"member{sender}")
    message.message_str = turn["say"]
    message.message = [*([At(qq="1")] if group else []), Plain(turn["say"])]
    return Event(turn["say"], message, PlatformMetadata("aiocqhttp", "test", "aiocqhttp"), message.session_id)


async def play(turns):
    from astrbot.core import LogBroker, db_helper
    from astrbot.core.config.default import VERSION
    from astrbot.core.core_lifecycle import AstrBotCoreLifecycle

    bot = AstrBotCoreLifecycle(LogBroker(), db_helper)
    await bot.initialize()
    running = asyncio.create_task(bot.start())
    await asyncio.sleep(0.5)
    emit({"version": VERSION, "refused": sorted(bot.plugin_manager.failed_plugin_dict), "trace": take_trace()})
    for turn in turns:
        sent = []
        requests.clear()
        planned_calls[:] = [turn["call"]] if "call" in turn else []
        await bot.pipeline_scheduler_mapping["default"].execute(make_event(turn, sent))
        line = {"turn": turn, "trace": take_trace(), "sent": sent, "asked": bool(requests)}
        if requests:
            line["messages"] = [[message["role"], *texts_of(message)] for message in requests[0]["messages"]]
            line["tools"] = [tool["function"] for tool in requests[0].get("tools", [])]
        if len(requests) > 1 and requests[1]["messages"][-1]["role"] == "tool":
            line["returned"] = requests[1]["messages"][-1]["content"]
        emit(line)
    await bot.stop()
    running.cancel()
    emit({"trace": take_trace()})


def main():
    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(ASTRBOT_ROOT=os.getcwd(), ASTRBOT_DISABLE_METRICS="1")
    sys.path.insert(0, os.getcwd())
    configure(server.server_port)
    asyncio.new_event_loop().run_until_complete(play(json.loads(Path(sys.argv[1]).read_text())))
    # Some of AstrBot's threads outlive its shutdown.
    os._exit(0)


main()
