"""What AstrBot reads from a plugin's files: its settings, and the versions of AstrBot that it accepts."""

from __future__ import annotations

import operator
import re
from typing import Any

from astrbot_event import LACKING

ZERO_VALUES: dict[str, object] = {
    **{"int": 0, "float": 0.0, "bool": False, "string": "", "text": ""},
    **{"list": [], "file": [], "template_list": [], "object": {}, "dict": {}},
}
ENGINE_KEY = "rsrs"
ENGINE_WORDS = {"rsrs", "respire", "engine", "cli", "bin", "binary", "executable", "program"}
PATH_WORDS = {"path", "command", "cmd", "file", "location"}
COMPARISONS = {
    **{"==": operator.eq, "===": operator.eq, "!=": operator.ne, "~=": operator.ge},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}


class AstrBotConfig(dict[str, Any]):
    """A plugin's settings. Each is also an attribute, and an unknown attribute is `None`."""

    def __getattr__(self, key: str) -> Any:
        return self.get(key)

    def save_config(self, replace_config: dict[str, Any] | None = None) -> None:
        self.update(replace_config or {})


def config_of(schema: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Returns the plugin's config. Each key has the scenario's value, the schema's default, or its type's zero value.

    A setting reaches the key of the same name, in any group. A setting that the schema lacks is dropped.
    """
    config = {}
    for key, field in schema.items():
        if field["type"] not in ZERO_VALUES:
            raise TypeError(f"in `_conf_schema.json`, `{key}` has the type `{field['type']}`, which AstrBot refuses")
        if field["type"] == "object":
            config[key] = config_of(field["items"], settings)
        else:
            name = ENGINE_KEY if field["type"] == "string" and _is_engine_path(key) else key
            config[key] = settings.get(key, settings.get(name, field.get("default", ZERO_VALUES[field["type"]])))
    return config


def _is_engine_path(key: str) -> bool:
    """Returns whether a setting's name says that it holds the engine's path, as `rsrs_path` and `cliBinary` do."""
    words = {word.lower() for word in re.findall(r"[A-Za-z][a-z]*", key)}
    return bool(words & ENGINE_WORDS) and words <= ENGINE_WORDS | PATH_WORDS


def check_version(required: str, version: str) -> None:
    """Raises an error unless `version` is in the range `required`, which is written as PEP 440 says."""
    own = _numbers(version)
    for clause in filter(str.strip, required.split(",")):
        found = re.fullmatch(r"\s*(===|[=!~<>]=|[<>])\s*v?(\d+(?:\.\d+)*)(\.\*|[-._]?[a-z][-.\w]*)?\s*", clause)
        if not found:
            raise ValueError(f"`astrbot_version: {required}` is not a range such as `>=4.16,<5`")
        sign, wanted = found[1], _numbers(found[2])
        stated = found[2].count(".") + 1
        compared = stated if found[3] == ".*" else len(own)
        is_met = COMPARISONS[sign](own[:compared], wanted[:compared])
        if sign == "~=":
            is_met = is_met and own[: stated - 1] == wanted[: stated - 1]
        if not is_met and wanted > own:
            raise NotImplementedError(f"{LACKING} version of AstrBot after {version}, and the plugin needs {required}")
        if not is_met:
            raise ValueError(f"AstrBot {version} is not in the plugin's `astrbot_version: {required}`")


def _numbers(version: str) -> list[int]:
    return [*map(int, version.split(".")), 0, 0][:3]
