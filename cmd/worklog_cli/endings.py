"""Without `--format`, the ending of the output's name picks the format."""

import os
from inspect import Parameter
from typing import Any, get_args

from worklog.core.errors import UsageError

_FORMATS = {".html": "html", ".htm": "html", ".json": "json", ".csv": "csv", ".xlsx": "xlsx", ".ics": "ical"}
# Text under such a name would be a file that its program cannot open.
_NEVER_WRITTEN = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".ods", ".numbers", ".png", ".jpg", ".zip")


def follow_output_name(values: dict[str, Any], format: Parameter | None) -> None:
    """Changes a command's `values`. One that has no `format` writes JSON."""
    ending = os.path.splitext(values.get("output") or "")[1].lower()
    if ending not in _FORMATS and ending not in _NEVER_WRITTEN:
        return
    if format and values["context"].get_parameter_source("format").name != "DEFAULT":
        return
    choices = get_args(get_args(format.annotation)[0]) if format else ("json",)
    if _FORMATS.get(ending) not in choices:
        remedy = f"Choose another name, or a --format: {', '.join(choices)}." if format else "It writes JSON."
        raise UsageError(f"this command cannot write a {ending} file. {remedy}")
    if format:
        values["format"] = _FORMATS[ending]
