"""The timesheet's formats. Each is one function of the same rows, imported only when used."""

from collections.abc import Callable
from importlib import import_module

from worklog.errors import UsageError
from worklog.settings import Settings
from worklog.timesheet.rows import Timesheet

_EXPORTERS = {
    "csv": "delimited:own",
    "toggl": "delimited:toggl",
    "clockify": "delimited:clockify",
    "harvest": "delimited:harvest",
    "kimai": "delimited:kimai",
    "xlsx": "workbook:xlsx",
    "timeclock": "spans:timeclock",
    "timewarrior": "spans:timewarrior",
    "ical": "spans:ical",
}
_NEEDS = {
    "toggl": ["email"],
    "clockify": ["email"],
    "kimai": ["email"],
    "harvest": ["first_name", "last_name"],
}
ALWAYS_SPANS = ("timeclock", "timewarrior", "ical")


def require_settings(format: str, settings: Settings) -> None:
    if missing := [name for name in _NEEDS.get(format, ()) if not getattr(settings.timesheet, name).strip()]:
        keys = " and ".join(f"timesheet.{name}" for name in missing)
        raise UsageError(
            f"--format {format} needs {keys}, as your account there has it. Set it under [timesheet]."
        )


def export(format: str, sheet: Timesheet) -> str | bytes:
    module, _, name = _EXPORTERS[format].partition(":")
    exporter: Callable[[Timesheet], str | bytes] = getattr(import_module(f"{__name__}.{module}"), name)
    return exporter(sheet)
