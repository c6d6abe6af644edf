"""The tools that a plugin gives to the model, and the schema that AstrBot reads from a tool's docstring."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Callable, Generic, TypeVar

from astrbot_event import LACKING, Stub
from astrbot_handlers import register

Function = Callable[..., Any]
ToolContext = TypeVar("ToolContext")

JSON_TYPES = {
    **{name: name for name in ("string", "number", "object", "array", "boolean")},
    **{"str": "string", "int": "number", "float": "number", "bool": "boolean", "dict": "object"},
    **{"list": "array", "tuple": "array", "set": "array"},
}
PARAMETER_SECTIONS = ("Arguments", "Args", "Parameters", "Params", "Attributes")
OTHER_SECTIONS = ("Raises", "Exceptions", "Except", "Example", "Examples", "Returns", "Yields")
SECTION_TITLE = re.compile(rf"^({'|'.join(PARAMETER_SECTIONS + OTHER_SECTIONS)}):[ \t\r]*$", re.MULTILINE)
OTHER_STYLES = re.compile(r"^[:@]param |^Parameters\s*\n-{3,}", re.MULTILINE)


@dataclass
class FunctionTool(Generic[ToolContext]):
    name: str
    description: str
    parameters: dict[str, Any]
    handler: Any = None
    handler_module_path: Any = None
    active: bool = True


@dataclass
class ToolSet(Stub):
    tools: list[FunctionTool[Any]] = field(default_factory=list)

    def add_tool(self, tool: FunctionTool[Any]) -> None:
        self.remove_tool(tool.name)
        self.tools.append(tool)

    def remove_tool(self, name: str) -> None:
        self.tools = [tool for tool in self.tools if tool.name != name]

    def get_tool(self, name: str) -> FunctionTool[Any] | None:
        return next((tool for tool in self.tools if tool.name == name), None)

    def names(self) -> list[str]:
        return [tool.name for tool in self.tools]

    def __iter__(self) -> Iterator[FunctionTool[Any]]:
        return iter(self.tools)

    def __len__(self) -> int:
        return len(self.tools)


registered = ToolSet()


def llm_tool(name: str | None = None, **_: object) -> Function:
    """Returns the decorator that makes a method a tool. The method's signature has no part in the schema."""

    def decorate(function: Function) -> Function:
        tool_name = name or function.__name__
        description, parameters = _parse_docstring(inspect.cleandoc(function.__doc__ or ""))
        properties = {key: _schema_of(tool_name, key, kind, text) for key, kind, text in parameters}
        register(function, "llm_tool")
        schema = {"type": "object", "properties": properties}
        registered.add_tool(FunctionTool(tool_name, description, schema, function))
        return function

    return decorate


def _schema_of(tool: str, parameter: str, kind: str, description: str) -> dict[str, Any]:
    """Returns the schema of one parameter. Raises an error, which stops the import, if AstrBot refuses its type."""
    generic = re.match(r"(\w+)\[(\w+)\]", kind)
    names = generic.groups() if generic else (kind,)
    if any(name not in JSON_TYPES for name in names):
        found = f"the type `{kind}`, which AstrBot does not know" if kind else "no type"
        raise ValueError(f"in the docstring of the tool `{tool}`, the parameter `{parameter}` has {found}")
    schema: dict[str, Any] = {"type": JSON_TYPES[names[0]], "description": description}
    if generic and schema["type"] == "array":
        schema["items"] = {"type": JSON_TYPES[names[1]]}
    return schema


def _parse_docstring(text: str) -> tuple[str, list[tuple[str, str, str]]]:
    """Returns the description, and the name, type and description of each parameter.

    If one entry cannot be read, AstrBot takes the whole docstring as the description, and the tool has no parameters.
    """
    if OTHER_STYLES.search(text):
        raise NotImplementedError(f"{LACKING} parser for a tool's docstring that is not in Google's style")
    description, *rest = SECTION_TITLE.split(text)
    parameters = []
    for title, section in dict(zip(rest[::2], rest[1::2])).items():
        if title not in PARAMETER_SECTIONS:
            continue
        # The first line that is not indented ends the section.
        body = re.split(r"\n(?=\S)", section)[0].strip("\n")
        indent = body[: len(body) - len(body.lstrip())]
        entries = re.split(rf"^{indent}(?=\S)", body, flags=re.MULTILINE)[1:]
        if not entries or any(":" not in entry for entry in entries):
            return text.strip(), []
        parameters += [_parse_entry(entry) for entry in entries]
    return description.strip(), parameters


def _parse_entry(entry: str) -> tuple[str, str, str]:
    head, _, text = entry.partition(":")
    first_line, _, more = text.removeprefix(" ").partition("\n")
    description = f"{first_line}\n{inspect.cleandoc(more)}".strip("\n")
    typed = re.match(r"\s*(.+?)\s*\(\s*(.*\S)\s*\)", head)
    if not typed:
        return head, "", description
    return typed[1], typed[2].removesuffix(", optional").removesuffix("?"), description
