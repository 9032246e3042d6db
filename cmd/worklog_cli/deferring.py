"""Puts off the loading of standard modules that Typer and pydantic import and that a report never uses."""

import sys
from importlib import import_module
from types import ModuleType


def defer(name: str) -> None:
    """The module is loaded when something in it is first asked for. `LazyLoader` would load it at each `import`."""
    if name in sys.modules:
        return
    stand_in = sys.modules[name] = ModuleType(name)

    def load(attribute: str) -> object:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(import_module(name), attribute)

    vars(stand_in)["__getattr__"] = load
    package, _, last = name.rpartition(".")
    if package:
        setattr(import_module(package), last, stand_in)
