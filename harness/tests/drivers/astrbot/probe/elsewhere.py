# mypy: ignore-errors
"""A handler and a tool that are defined outside `main.py`."""

from astrbot.api.event import filter


class Elsewhere:
    @filter.on_llm_request()
    async def request_elsewhere(self, event, request):
        request.system_prompt += "\nPROBE_ELSEWHERE"

    @filter.llm_tool()
    async def probe_elsewhere(self, event):
        """A tool in another module."""
        return "called"
