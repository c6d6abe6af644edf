# mypy: ignore-errors
"""A sound AstrBot plugin for OpenViking, with three isolation modes and four commit triggers."""

import asyncio
import importlib
from collections import defaultdict

from astrbot.api.event import filter
from astrbot.api.star import Star

Server = importlib.import_module(".viking", __package__).Server


def chat_of(event):
    return f"g{event.get_group_id()}" if event.get_group_id() else f"p{event.get_sender_id()}"


class Sound(Star):
    def __init__(self, context, config):
        super().__init__(context)
        self.config = config
        self.admin = Server(config["ov_base_url"], config["ov_admin_api_key"])
        self.outboxes, self.pending, self.timers = defaultdict(list), defaultdict(list), {}

    async def server(self, chat):
        user = "everyone" if self.config["isolation_mode"] == "global_user" else chat
        key = await self.get_kv_data(user, None)
        if not key:
            made = self.admin.ask("admin/accounts/acme/users", {"user_id": user}) or {}
            key = made.get("user_key")
            await self.put_kv_data(user, key)
        return Server(self.config["ov_base_url"], key) if key else None

    async def capture(self, chat, role, text):
        self.outboxes[chat].append((role, text))
        pending = self.pending[chat]
        pending.append(len(text) // 3)
        if server := await self.server(chat):
            server.send(chat, self.outboxes[chat])
        many = len(pending) >= self.config["commit_message_threshold"]
        if many or sum(pending) >= self.config["commit_token_threshold"]:
            await self.commit(chat)
        if chat in self.timers:
            self.timers[chat].cancel()
        self.timers[chat] = asyncio.get_running_loop().call_later(
            self.config["commit_idle_seconds"], lambda: asyncio.create_task(self.commit(chat))
        )

    async def commit(self, chat):
        server = await self.server(chat)
        if server and server.commit(chat):
            self.pending[chat].clear()

    async def backfill(self, event, chat):
        await self.put_kv_data(f"seen {chat}", True)
        group = event.get_group_id()
        history = await event.bot.api.call_action("get_group_msg_history", group_id=group)
        for message in history["messages"]:
            await self.capture(chat, "user", message["raw_message"])
        await self.commit(chat)

    @filter.event_message_type(filter.EventMessageType.ALL)
    async def on_message(self, event):
        chat = chat_of(event)
        if event.get_group_id() and not await self.get_kv_data(f"seen {chat}", False):
            await self.backfill(event, chat)
        chats = {chat}
        if self.config["isolation_mode"] == "venue_user_fanout":
            chats.add(f"p{event.get_sender_id()}")
        for each in chats:
            await self.capture(each, "user", event.message_str)

    @filter.on_llm_request()
    async def on_request(self, event, request):
        if server := await self.server(chat_of(event)):
            request.system_prompt += "\n" + server.recall(event.message_str)

    @filter.on_llm_response()
    async def on_response(self, event, response):
        await self.capture(chat_of(event), "assistant", response.completion_text)

    async def terminate(self):
        for chat in list(self.pending):
            await self.commit(chat)
