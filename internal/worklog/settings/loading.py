"""Turns the settings file and `WORKLOG_*` variables into validated settings."""

import os
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from worklog.core import files, paths
from worklog.core.errors import UsageError, reason, suggestion
from worklog.core.ids import underscored
from worklog.model import catalog

Model = TypeVar("Model", bound=BaseModel)
Table = dict[str, Any]
KeyPath = tuple[str | int, ...]  # the way to one setting, as in ("projects", 0, "rate")

_PREFIX = "WORKLOG_"
# What a value must be, by the first word of pydantic's error type. Pydantic's own messages speak of Python.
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
    """Return the settings file's path, and whether the user chose it, by `path` or by `WORKLOG_CONFIG`."""
    if chosen_path := path or os.environ.get("WORKLOG_CONFIG"):
        return Path(os.path.abspath(os.path.expanduser(chosen_path))), True
    return usual_path(), False


def usual_path() -> Path:
    """Return where the settings file is if the user chooses no other."""
    return files.path_from_env("XDG_CONFIG_HOME", ".config") / "worklog" / "config.toml"


def own_path() -> Path:
    """Return the user's own settings file: the usual one, or the one that `WORKLOG_CONFIG` names in its absence."""
    return usual_path() if os.path.lexists(usual_path()) else settings_path(None)[0]


def other_settings_file(path: str | os.PathLike[str] | None) -> str:
    """Return the path of the settings file that the user chose, or "" if that is their own, by any name."""
    file, is_chosen = settings_path(path)
    return str(file) if is_chosen and os.path.realpath(file) != os.path.realpath(own_path()) else ""


def load_settings(model: type[Model], path: str | os.PathLike[str] | None) -> Model:
    """Read the settings file, lay the `WORKLOG_*` variables over it, and validate the result as `model`.

    Raises one UsageError that names each wrong setting, with the file or variable that it came from.
    """
    file, is_chosen = settings_path(path)
    return parse_settings(model, _read_file(file, is_chosen), file)


def parse_settings(model: type[Model], text: str, file: Path) -> Model:
    """Return the settings that `load_settings` would give if this were the file's text."""
    from_file, from_variables = _parse_text(text, paths.short(file)), _read_variables(model)
    if not from_file and not from_variables:
        # Defaults need no validator, and building one is a tenth of a daily report's time.
        return model.model_construct()
    try:
        return model.model_validate(_overlay(from_file, from_variables), context={"base": file.parent})
    except ValidationError as error:
        problems: dict[KeyPath, str] = {}
        for problem in error.errors():
            key = _without_union_members(model, problem["loc"])
            origin = _variable_for(key) or paths.short(file)
            problems.setdefault(key, f"{origin}: {_explain(model, key, dict(problem))}")
        raise UsageError("\n".join(problems.values())) from None


def _read_file(file: Path, is_chosen: bool) -> str:
    """Return the settings file's text. It may be missing, unless the user chose it."""
    name = paths.short(file)
    try:
        return files.decode_text(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        if is_chosen:
            raise UsageError(
                f"{name} does not exist. Check the path, or run `worklog config init`."
            ) from None
        return ""
    except (OSError, ValueError) as error:
        raise UsageError(f"{name} cannot be read: {reason(error)}. It must be a TOML text file.") from None


def _parse_text(text: str, name: str) -> Table:
    if not text:
        return {}
    import tomllib

    try:
        table = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"), parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{name} is not valid TOML: {error}. "
            "Text needs \"straight quotes\", and Windows paths need 'single quotes'."
        ) from None
    if isinstance(sources := table.get("sources"), dict):
        _respell_sources(sources, name)
    return table


def _respell_sources(sources: Table, file_name: str) -> None:
    """Rename, in place, each table that is spelled with a hyphen: `claude-code` becomes `claude_code`."""
    for source in catalog.NAMES:
        table_name = underscored(source)
        if table_name != source and source in sources:
            if table_name in sources:
                raise UsageError(f"{file_name} has both sources.{source} and sources.{table_name}. Keep one.")
            sources[table_name] = sources.pop(source)


def _read_variables(model: type[BaseModel]) -> Table:
    """Return what the `WORKLOG_*` variables set, nested as the settings file would have it."""
    names = [name for name in os.environ if name.upper().startswith(_PREFIX) and name != "WORKLOG_CONFIG"]
    if not names:
        return {}
    # Imported only now, as pydantic-settings is slow to load and most runs have no such variable.
    import json

    from pydantic_settings import BaseSettings, EnvSettingsSource

    for name in names:
        _check_variable_name(model, name)

    class Source(EnvSettingsSource):
        def decode_complex_value(self, field_name: str, field: Any, value: Any) -> Any:
            # A bare word stands for a list of one, as it does in the file.
            try:
                return json.loads(value) if value.lstrip().startswith(("[", "{")) else value
            except (ValueError, RecursionError):
                raise UsageError(
                    f'{field_name} in a WORKLOG_ variable is not JSON. Write ["a", "b"].'
                ) from None

    environment_model = type("Environment", (model, BaseSettings), {"__module__": __name__})
    source = Source(environment_model, env_prefix=_PREFIX, env_nested_delimiter="__", env_ignore_empty=True)
    try:
        return source()
    except ValueError as error:
        raise UsageError(str(error.__cause__ or error)) from None


def _check_variable_name(model: type[BaseModel], name: str) -> None:
    """Raise a UsageError if a `WORKLOG_*` variable seems meant for a setting, yet its first word fits none."""
    first = name[len(_PREFIX) :].lower().partition("__")[0]
    if "__" in name and _type_at(model, (first,)) in (bool, str | None):
        raise UsageError(f"{name}: '{first}' has no settings under it. Use {_PREFIX}{first.upper()}.")
    if first not in model.model_fields:
        advice = suggestion(first, model.model_fields)
        # A name that resembles no setting may belong to another program.
        if "__" in name or advice.startswith("Did you mean"):
            raise UsageError(f"{name}: unknown setting '{first}'. {advice}")


def _overlay(below: Table, above: Table) -> Table:
    """Merge two nested tables. Where both set a value, `above` wins."""
    merged = dict(below)
    # Variables lose their letter case, which matters for the names of clients.
    spellings = {key.lower(): key for key in below}
    for folded, value in above.items():
        key = spellings.get(folded, folded)
        both_tables = isinstance(value, dict) and isinstance(below.get(key), dict)
        merged[key] = _overlay(below[key], value) if both_tables else value
    return merged


def _variable_for(key: KeyPath) -> str | None:
    """Return the variable that sets this key, a table around it or a setting inside it; None if none does."""
    names = {name.upper() for name in os.environ}
    candidates = (_PREFIX + "__".join(map(str, key[:depth])).upper() for depth in range(len(key), 0, -1))
    for name in candidates:
        if name in names:
            return name
    inner_prefix = _PREFIX + "__".join(map(str, key)).upper() + "__"
    return next((name for name in names if name.startswith(inner_prefix)), None)


def _type_at(model: type[BaseModel], key: KeyPath) -> Any:
    """Return the type that the schema gives the setting at `key`, or None if there is no such setting."""
    annotation: Any = model
    for part in key:
        if get_origin(annotation) in (list, dict):
            annotation = get_args(annotation)[-1]
        else:
            field = getattr(annotation, "model_fields", {}).get(part)
            annotation = field.annotation if field else None
    return annotation


def _without_union_members(model: type[BaseModel], key: KeyPath) -> KeyPath:
    """Cut from an error's key the names that pydantic appends for the members of a union."""
    while key and not hasattr(parent := _type_at(model, key[:-1]), "model_fields"):
        if get_origin(parent) in (list, dict):
            break
        key = key[:-1]
    return key


def _explain(model: type[BaseModel], key: KeyPath, problem: Table) -> str:
    """Reword one of pydantic's errors in the terms of the settings file."""
    name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")
    if problem["type"] == "extra_forbidden":
        if key[-1] in model.model_fields:
            return f"unknown setting '{name}'. Move '{key[-1]}' above the file's first [section]."
        fields = _type_at(model, key[:-1]).model_fields
        choices = (field.alias or field_name for field_name, field in fields.items())
        return f"unknown setting '{name}'. {suggestion(str(key[-1]), choices)}"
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
