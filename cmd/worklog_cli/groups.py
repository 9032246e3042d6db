"""Lets a command take a group of flags as one argument, which Typer by itself cannot."""

import inspect
from collections.abc import Callable
from typing import Any

from worklog_cli.endings import follow_output_name


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer sees it: each argument whose type is a NamedTuple gives way to that tuple's fields."""
    declared = inspect.signature(command).parameters
    groups = {name: each.annotation for name, each in declared.items() if hasattr(each.annotation, "_fields")}
    flat: list[inspect.Parameter] = []
    for name, parameter in declared.items():
        flat += inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]

    def call(**values: Any) -> None:
        follow_output_name(values, declared.get("format"))
        for name, group in groups.items():
            values[name] = group(*(values.pop(field) for field in group._fields))
        command(**values)

    call.__name__, call.__doc__ = command.__name__, command.__doc__
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    by_keyword = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in flat]
    call.__dict__["__signature__"] = inspect.Signature(by_keyword)
    return call
