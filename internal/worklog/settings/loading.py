"""Turns the settings file and `WORKLOG_*` variables into validated settings."""

import os
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from worklog.core import files, paths
from worklog.core.errors import UsageError, nearest, reason
from worklog.core.ids import identifier
from worklog.model import catalog

Model = TypeVar("Model", bound=BaseModel)
Table = dict[str, Any]
Key = tuple[str | int, ...]

_PREFIX = "WORKLOG_"
# By the first word of pydantic's type of error, whose own messages speak of Python.
_EXPECTED = {
    "bool": "true or false",
    "date": "a date, as in 2026-11-16",
    "decimal": "a number, as in 120 or 99.50",
    "int": "a whole number",
    "list": 'a list, as in ["a", "b"]',
    "path": "a path in quotes",
    "string": "text in quotes",
}


def settings_path(path: str | os.PathLike[str] | None) -> tuple[Path, bool]:
    """The file's place, and whether the user chose it."""
    if chosen := path or os.environ.get("WORKLOG_CONFIG"):
        return Path(os.path.abspath(os.path.expanduser(chosen))), True
    return usual_path(), False


def usual_path() -> Path:
    return files.place("XDG_CONFIG_HOME", ".config") / "worklog" / "config.toml"


def load(model: type[Model], path: str | os.PathLike[str] | None) -> Model:
    file, chosen = settings_path(path)
    stored, variables = _read(file, chosen), _variables(model)
    if not stored and not variables:
        # Defaults need no validator, and building one is a tenth of a daily report's time.
        return model.model_construct()
    try:
        return model.model_validate(_overlay(stored, variables), context={"base": file.parent})
    except ValidationError as error:
        problems: dict[Key, str] = {}
        for problem in error.errors():
            key = _known_part(model, problem["loc"])
            origin = _variable_for(key) or paths.short(file)
            problems.setdefault(key, f"{origin}: {_explain(model, key, dict(problem))}")
        raise UsageError("\n".join(problems.values())) from None


def _read(file: Path, chosen: bool) -> Table:
    name = paths.short(file)
    try:
        text = files.decode_text(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        if chosen:
            raise UsageError(
                f"{name} does not exist. Check the path, or run `worklog config init`."
            ) from None
        return {}
    except (OSError, ValueError) as error:
        raise UsageError(f"{name} cannot be read: {reason(error)}. It must be a TOML text file.") from None
    import tomllib

    try:
        table = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"), parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{name} is not valid TOML: {error}. "
            "Text needs \"straight quotes\", and Windows paths need 'single quotes'."
        ) from None
    if isinstance(sources := table.get("sources"), dict):
        _respell(sources, name)
    return table


def _respell(sources: Table, file_name: str) -> None:
    """A block may be spelled as its source is, with a hyphen."""
    for source in catalog.NAMES:
        block = identifier(source)
        if block != source and source in sources:
            if block in sources:
                raise UsageError(f"{file_name} has both sources.{source} and sources.{block}. Keep one.")
            sources[block] = sources.pop(source)


def _variables(model: type[BaseModel]) -> Table:
    names = [name for name in os.environ if name.upper().startswith(_PREFIX) and name != "WORKLOG_CONFIG"]
    if not names:
        return {}
    import json

    from pydantic_settings import BaseSettings, EnvSettingsSource

    for name in names:
        first = name[len(_PREFIX) :].lower().partition("__")[0]
        if "__" in name and _kind_at(model, (first,)) in (bool, str | None):
            raise UsageError(f"{name}: '{first}' has no settings under it. Use {_PREFIX}{first.upper()}.")
        if first not in model.model_fields:
            advice = nearest(first, model.model_fields)
            # A name that resembles no setting may belong to another program.
            if "__" in name or advice.startswith("Did you mean"):
                raise UsageError(f"{name}: unknown setting '{first}'. {advice}")

    class Source(EnvSettingsSource):
        def decode_complex_value(self, field_name: str, field: Any, value: Any) -> Any:
            # A bare word stands for a list of one, as it does in the file.
            try:
                return json.loads(value) if value.lstrip().startswith(("[", "{")) else value
            except (ValueError, RecursionError):
                raise UsageError(
                    f'{field_name} in a WORKLOG_ variable is not JSON. Write ["a", "b"].'
                ) from None

    shape = type("Environment", (model, BaseSettings), {"__module__": __name__})
    source = Source(shape, env_prefix=_PREFIX, env_nested_delimiter="__", env_ignore_empty=True)
    try:
        return source()
    except ValueError as error:
        raise UsageError(str(error.__cause__ or error)) from None


def _overlay(below: Table, above: Table) -> Table:
    merged = dict(below)
    # Variables lose their letter case, which matters for the names of clients.
    spelled = {key.lower(): key for key in below}
    for folded, value in above.items():
        key = spelled.get(folded, folded)
        both_tables = isinstance(value, dict) and isinstance(below.get(key), dict)
        merged[key] = _overlay(below[key], value) if both_tables else value
    return merged


def _variable_for(key: Key) -> str | None:
    names = {name.upper() for name in os.environ}
    candidates = (_PREFIX + "__".join(map(str, key[:depth])).upper() for depth in range(len(key), 0, -1))
    below = _PREFIX + "__".join(map(str, key)).upper() + "__"
    return next((name for name in candidates if name in names), None) or next(
        (n for n in names if n.startswith(below)), None
    )


def _kind_at(model: type[BaseModel], key: Key) -> Any:
    kind: Any = model
    for part in key:
        if get_origin(kind) in (list, dict):
            kind = get_args(kind)[-1]
        else:
            field = getattr(kind, "model_fields", {}).get(part)
            kind = field.annotation if field else None
    return kind


def _known_part(model: type[BaseModel], key: Key) -> Key:
    """The key without the names that pydantic appends for the members of a union."""
    while key and not hasattr(parent := _kind_at(model, key[:-1]), "model_fields"):
        if get_origin(parent) in (list, dict):
            break
        key = key[:-1]
    return key


def _explain(model: type[BaseModel], key: Key, problem: Table) -> str:
    name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")
    if problem["type"] == "extra_forbidden":
        if key[-1] in model.model_fields:
            return f"unknown setting '{name}'. Move '{key[-1]}' above the file's first [section]."
        known = (field.alias or own for own, field in _kind_at(model, key[:-1]).model_fields.items())
        return f"unknown setting '{name}'. {nearest(str(key[-1]), known)}"
    if problem["type"] == "missing":
        return f"{name} is missing. Add it."
    message = str(problem["msg"]).removeprefix("Value error, ").replace("Input should be", "it must be")
    if expected := _EXPECTED.get(problem["type"].partition("_")[0]):
        message = f"it must be {expected}"
    if "rates" in key[2:3] and problem["type"] in ("list_type", "model_type"):
        message = "it must be a list, as in [{from = 2026-11-16, rate = 105}]"
    elif problem["type"] in ("model_type", "dict_type"):
        message = f"it must be a table of settings, as in [{name}]"
    elif key in (("projects",), ("meetings",)):
        message = f"it must be a list of rules. Start each with [[{name}]], in double brackets"
    return f"{name}: {message}" if name else message
