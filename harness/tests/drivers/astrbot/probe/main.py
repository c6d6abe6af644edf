# mypy: ignore-errors
"""A plugin that writes down each call that it gets. The real AstrBot and the driver must leave the same trace."""

import json
from dataclasses import dataclass, field

from astrbot.api import FunctionTool
from astrbot.api.event import filter
from astrbot.api.star import Star, StarTools
from astrbot.core.agent.message import TextPart
from astrbot.core.star.filter.command import GreedyStr

from .elsewhere import Elsewhere

ALL = filter.EventMessageType.ALL
ADMIN = filter.PermissionType.ADMIN


def note(*values):
    with open(StarTools.get_data_dir("probe").parents[2] / "trace.jsonl", "a") as trace:
        print(json.dumps(values), file=trace)


@dataclass
class ClassTool(FunctionTool):
    name: str = "probe_class"
    description: str = "A tool with `call`."
    parameters: dict = field(default_factory=lambda: {"type": "object", "properties": {}})

    async def call(self, context, **arguments):
        return f"{context.context.event.get_sender_id()} {arguments}"


class Probe(Star, Elsewhere):
    def __init__(self, context, config):
        super().__init__(context)
        self.logger.debug("constructed")
        context.add_llm_tools(ClassTool())
        note("init", config, config.limit, config.unknown, self.name, StarTools.get_data_dir().parts[-3:])

    async def initialize(self):
        note("initialize")

    async def terminate(self):
        note("terminate")

    @filter.on_astrbot_loaded()
    async def loaded(self):
        note("loaded")

    @filter.event_message_type(ALL)
    async def message(self, event):
        who = [event.role, event.is_admin(), event.is_private_chat(), event.get_sender_id(), event.get_group_id()]
        note("message", event.message_str, who, event.unified_msg_origin, str(event.get_message_type()))
        if event.message_str == "raise in message":
            raise RuntimeError("probe")
        if event.message_str == "no model":
            event.should_call_llm(True)
        if event.message_str == "end in message":
            event.stop_event()
        if event.message_str == "reply":
            yield event.plain_result("a reply")

    @filter.event_message_type(filter.EventMessageType.GROUP_MESSAGE, priority=5)
    async def group_message(self, event):
        note("group message")

    @filter.regex("ne+dle")
    async def pattern(self, event):
        note("regex")

    @filter.command_group("notes", alias={"nb"})
    def notes(self):
        note("group")

    @notes.command("greedy")
    async def greedy(self, event, count: int, rest: GreedyStr):
        note("greedy", count, rest)
        yield event.plain_result("greedy")

    @notes.command("default")
    async def greedy_with_default(self, event, rest: GreedyStr = ""):
        note("greedy with a default", rest)
        yield event.plain_result("default")

    @filter.permission_type(ADMIN)
    @filter.command("secret")
    async def secret(self, event):
        note("secret")
        yield event.plain_result("secret")

    @filter.on_waiting_llm_request()
    async def waiting(self, event):
        note("waiting")

    @filter.on_llm_request()
    def not_async(self, event, request):
        note("not async")

    @filter.permission_type(ADMIN)
    @filter.on_llm_request(priority=1)
    async def permission_has_no_effect(self, event, request):
        note("early request")
        if event.message_str == "raise in request":
            raise RuntimeError("probe")

    @filter.on_llm_request()
    async def request(self, event, request):
        note("request", request.prompt, request.session_id)
        if request.prompt == "end in request":
            event.stop_event()
        if request.prompt == "string part":
            request.extra_user_content_parts.append("PROBE_STRING")
        if request.prompt == "no tool":
            request.func_tool.remove_tool("probe_echo")
        if request.prompt == "add":
            request.system_prompt += "\nPROBE_SYSTEM"
            request.contexts.append({"role": "user", "content": "PROBE_CONTEXT"})
            request.contexts.append({"role": "system", "content": "PROBE_SYSTEM_CONTEXT"})
            request.prompt += " PROBE_PROMPT"
            request.extra_user_content_parts += [
                TextPart(text="PROBE_PART"),
                TextPart(text="PROBE_TEMPORARY").mark_as_temp(),
                {"type": "text", "text": "PROBE_DICT", "_no_save": True},
            ]

    @filter.on_using_llm_tool()
    async def before_tool(self, event, tool, arguments):
        note("tool: before", tool.name, arguments)

    @filter.on_llm_tool_respond()
    async def after_tool(self, event, tool, arguments, result):
        note("tool: after", tool.name)

    @filter.on_llm_response()
    async def response(self, event, response):
        note("response", response.completion_text)

    @filter.after_message_sent()
    async def sent(self, event):
        if event.get_result().get_plain_text() == "Done.":
            note("sent")

    @filter.llm_tool(name="probe_echo")
    async def echo(self, event, text, count=0, names=(), flag=False, hidden="unset"):
        """Repeats a text.

        It has a second paragraph.

        Args:
            text(string): The text: any text,
                on two lines.
            count (int, optional): A number.
            names(list[str]): Some names.
            flag(bool?): A switch.

        Returns:
            str: The text.
        """
        if text == "raise":
            raise RuntimeError("probe")
        return {"text": text, "hidden": hidden, "role": event.role}

    @filter.llm_tool()
    async def probe_wide_colon(self, event, text):
        """An entry without an ASCII colon.

        Args:
            text(string)：The text.
        """

    @filter.llm_tool()
    async def probe_not_indented(self, event):
        """An entry that is not indented.

        Args:
        text(string): The text.
        """
        return "called"

    @filter.llm_tool()
    async def probe_yields(self, event):
        yield "first"
        yield "last"

    @filter.llm_tool()
    def probe_not_async(self, event):
        return "called"
