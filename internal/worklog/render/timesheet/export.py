"""Renders the timesheet in one of its formats, and warns of what may go wrong when the file is imported."""

from worklog.core.errors import UsageError
from worklog.core.notices import Notice, notice
from worklog.render.formats import load_function
from worklog.render.terminal import Terminal
from worklog.render.timesheet import names
from worklog.render.timesheet.formats import FORMATS
from worklog.results.timesheet import Account, Timesheet

_PACKAGE = "worklog.render.timesheet"


def missing_settings(format_name: str, account: Account) -> list[str]:
    """Return the settings under `[timesheet]` that the format needs, and that are blank."""
    return [setting for setting in FORMATS[format_name].needs if not getattr(account, setting).strip()]


def require_settings(format_name: str, account: Account) -> None:
    """Raise UsageError if a setting that the format needs is blank."""
    if missing := missing_settings(format_name, account):
        keys = " and ".join(f"timesheet.{setting}" for setting in missing)
        raise UsageError(
            f"--format {format_name} needs {keys}, as your account there has it. Set it under [timesheet]."
        )


def render_timesheet(sheet: Timesheet, format_name: str, terminal: Terminal) -> tuple[bytes, list[Notice]]:
    """Return the timesheet as a file in the given format, and the warnings about that file."""
    format = FORMATS[format_name]
    render = load_function(format.render, _PACKAGE)
    result: str | bytes = render(sheet, terminal) if format.fits_terminal else render(sheet)
    data = result.encode(errors="replace") if isinstance(result, str) else result
    return data, _file_warnings(sheet, format_name, len(data))


def _file_warnings(sheet: Timesheet, format_name: str, size: int) -> list[Notice]:
    """Warn if the importer may refuse the file or take two names for one, or if the file lacks some time."""
    format = FORMATS[format_name]
    # One for each row that is not rounded away.
    projects = [row.project for row in sheet.rows if row.billed_seconds or not row.billable]
    warnings = []
    if 0 < format.most_bytes < size or 0 < format.most_rows < len(projects):
        message = "the importer may refuse so large a file; use a shorter range"
        warnings.append(notice("timesheet", "too_large", message))
    if format.spell_names:
        for group in names.spelled_alike(projects, load_function(format.spell_names, _PACKAGE)):
            listed = " and ".join(f"'{name}'" for name in group)
            message = (
                f"{listed} have one name in the {format_name} format; "
                "rename one under [[projects]] or in the manual file"
            )
            warnings.append(notice("timesheet", "names_merged", message))
    if format.warn_of_omissions:
        warnings += load_function(format.warn_of_omissions, _PACKAGE)(sheet)
    return warnings
