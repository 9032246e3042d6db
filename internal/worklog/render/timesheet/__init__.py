"""The timesheet's formats. Each is one function of the same rows, imported only when used.

The command's `--format` is made from this table, so it imports nothing that would slow `--help`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from worklog.core.errors import UsageError

if TYPE_CHECKING:
    from worklog.core.notices import Notice
    from worklog.render.terminal import Terminal
    from worklog.results.timesheet import Account, By, Timesheet

_MEGABYTE = 1_000_000


class Format(NamedTuple):
    load: str  # "module:function" in this package
    needs: tuple[str, ...] = ()  # settings under [timesheet]
    by: "By | None" = None  # the only rows that it can hold
    explains: bool = False
    fits_terminal: bool = False  # its function also takes one
    for_one_client: bool = False
    renames: bool = False  # `names` has a function of the format's name
    # The importer's limits, if it has any.
    most_bytes: int = 0
    most_rows: int = 0


FORMATS = {
    "table": Format("table:timesheet_table", explains=True, fits_terminal=True),
    "json": Format("document:timesheet_json", explains=True),
    "html": Format("statement:statement_html", for_one_client=True),
    "markdown": Format("statement:statement_markdown", for_one_client=True),
    "csv": Format("delimited:own"),
    "xlsx": Format("workbook:xlsx"),
    "toggl": Format("delimited:toggl", needs=("email",), most_bytes=_MEGABYTE),
    "clockify": Format("delimited:clockify", needs=("email",), renames=True, most_bytes=10 * _MEGABYTE),
    "harvest": Format("delimited:harvest", needs=("first_name", "last_name", "task"), renames=True),
    "kimai": Format(
        "delimited:kimai", needs=("email", "task"), renames=True, most_bytes=4 * _MEGABYTE, most_rows=5000
    ),
    "jira": Format("jira:jira", by="ticket"),
    "timeclock": Format("spans:timeclock", by="span", renames=True),
    "timewarrior": Format("spans:timewarrior", by="span", renames=True),
    "ical": Format("ical:ical", by="span"),
}


def require_settings(name: str, account: "Account") -> None:
    if missing := [setting for setting in FORMATS[name].needs if not getattr(account, setting).strip()]:
        keys = " and ".join(f"timesheet.{setting}" for setting in missing)
        raise UsageError(
            f"--format {name} needs {keys}, as your account there has it. Set it under [timesheet]."
        )


def rendered(sheet: "Timesheet", name: str, terminal: "Terminal") -> "tuple[bytes, list[Notice]]":
    """With warnings if the importer may refuse the file or take two names for one, or if the file lacks some time."""
    format = FORMATS[name]
    module, _, function = format.load.partition(":")
    render = getattr(import_module(f"{__name__}.{module}"), function)
    result: str | bytes = render(sheet, terminal) if format.fits_terminal else render(sheet)
    data = result.encode(errors="replace") if isinstance(result, str) else result
    return data, _warnings(sheet, name, len(data))


def _warnings(sheet: "Timesheet", name: str, size: int) -> "list[Notice]":
    from worklog.core.notices import notice
    from worklog.render.timesheet import names

    format, billed = (
        FORMATS[name],
        [row.project for row in sheet.rows if row.billed_seconds or not row.billable],
    )
    warnings = []
    if 0 < format.most_bytes < size or 0 < format.most_rows < len(billed):
        message = "the importer may refuse so large a file; use a shorter range"
        warnings.append(notice("timesheet", "too_large", message))
    for group in names.merged(billed, getattr(names, name)) if format.renames else ():
        listed = " and ".join(f"'{each}'" for each in group)
        message = f"{listed} have one name in the {name} format; rename one under [[projects]] or in the manual file"
        warnings.append(notice("timesheet", "names_merged", message))
    if format.by == "ticket":
        from worklog.render.timesheet.jira import left_out

        warnings += left_out(sheet)
    return warnings
