"""The import of a memory provider as Hermes does it, with stubs of the few host modules that providers use."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import sys
import threading
from abc import ABC, abstractmethod
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

NAMESPACE = "_hermes_user_memory"
ONLY_LATER = ("spawn_context_thread", "read_json_or_empty", "_redact_for_provider")
"""The names that only newer releases of Hermes have."""


class MemoryProvider(ABC):
    """The host's base class. The driver skips an optional method that a provider lacks."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def is_available(self) -> bool: ...

    @abstractmethod
    def initialize(self, session_id: str, **kwargs: Any) -> None: ...

    @abstractmethod
    def get_tool_schemas(self) -> list[dict[str, Any]]: ...


class Collector:
    """The `ctx` object that Hermes passes to the plugin's `register`."""

    def __init__(self, later: bool) -> None:
        self.provider: Any = None
        self.hooks: dict[str, list[Callable[..., Any]]] = {}
        self._later = later

    def register_memory_provider(self, provider: object) -> None:
        self.provider = provider

    def register_hook(self, name: str, hook: Callable[..., Any]) -> None:
        if self._later:
            self.hooks.setdefault(name, []).append(hook)

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name in ("register_tool", "register_cli_command") or (self._later and name.startswith("register_")):
            return lambda *_, **__: None
        raise AttributeError(name)


def provide_host_modules(provider_name: str, later: bool) -> None:
    """Makes the stubs importable under Hermes's module names. `later` selects a newer release of Hermes."""
    modules: dict[str, dict[str, Any]] = {
        NAMESPACE: {},
        "agent": {},
        "agent.memory_provider": {"MemoryProvider": MemoryProvider, "spawn_context_thread": _unstarted_thread},
        "agent.memory_manager": {"_redact_for_provider": lambda text: text},
        "utils": {"atomic_json_write": _write_json, "read_json_or_empty": _read_json},
        "hermes_cli": {},
        "hermes_cli.config": {"load_config": lambda: {"memory": {"provider": provider_name}}},
        "hermes_constants": {"get_hermes_home": lambda: Path(os.environ["HERMES_HOME"])},
    }
    for name, members in modules.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update({key: value for key, value in members.items() if later or key not in ONLY_LATER})
        module.__path__ = []
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)


def host_may_have(error: BaseException | None) -> bool:
    """Returns whether the error is a failed import of something that the real host or its packages may provide."""
    if not isinstance(error, ImportError) or not error.name or error.name.startswith(NAMESPACE):
        return False
    return not any(name in str(error) for name in ONLY_LATER)


def import_package(root: Path, name: str) -> ModuleType:
    package = _module(f"{NAMESPACE}.{name}", root / "__init__.py")
    for file in sorted(root.glob("*.py")):
        if file.name != "__init__.py":
            with contextlib.suppress(Exception):
                _run(_module(f"{package.__name__}.{file.stem}", file))
    _run(package)
    return package


def first_provider(package: ModuleType) -> MemoryProvider | None:
    """Returns an instance of the first subclass that can be created. Hermes does this if none is registered."""
    for _, member in sorted(vars(package).items()):
        if isinstance(member, type) and issubclass(member, MemoryProvider):
            with contextlib.suppress(Exception):
                return member()
    return None


def _module(name: str, file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    return module


def _run(module: ModuleType) -> None:
    assert module.__spec__ and module.__spec__.loader
    module.__spec__.loader.exec_module(module)


def _unstarted_thread(target: Callable[..., Any], *, name: str, daemon: bool = True, **call: Any) -> threading.Thread:
    return threading.Thread(target=target, name=name, daemon=daemon, **call)


def _write_json(path: str | Path, data: object, **_: object) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(data), encoding="utf-8")


def _read_json(path: str | Path) -> Any:
    with contextlib.suppress(OSError, ValueError):
        value = json.loads(Path(path).read_text(encoding="utf-8-sig"))
        if isinstance(value, dict):
            return value
    return {}
