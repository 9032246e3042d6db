"""Puts off the loading of standard modules that Typer and pydantic import and that many runs never use."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any


def defer(name: str, *functions: str) -> None:
    """The module is loaded when something in it is first asked for, or one of these `functions` is called.

    `importlib.util.LazyLoader` would load it at the next `import` of it.
    """
    if name in sys.modules:
        return
    stand_in = sys.modules[name] = ModuleType(name)

    def load(attribute: str) -> Any:
        if attribute == "__path__":
            raise AttributeError(attribute)  # `from … import` itself asks for it
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(import_module(name), attribute)

    def call(function: str, *arguments: object, **options: object) -> object:
        return load(function)(*arguments, **options)

    vars(stand_in).update({function: partial(call, function) for function in functions}, __getattr__=load)
    package, _, last = name.rpartition(".")
    if package:
        setattr(import_module(package), last, stand_in)
