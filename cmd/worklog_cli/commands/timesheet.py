"""`timesheet`."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Context, Option

from worklog.core.names import folded
from worklog.render.timesheet.formats import FORMATS
from worklog_cli import options as flag
from worklog_cli.groups import flattened

# Typer takes the choices from a Literal, which a type checker cannot build from a table.
if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = Literal[tuple(FORMATS)]


@flattened
def timesheet(
    context: Context,
    *,
    when: flag.When,
    filters: flag.Filters,
    prompts: flag.Prompts = None,
    by: flag.By = None,
    explain: Annotated[bool, Option("--explain", help="Show how each row's time was worked out.")] = False,
    gaps: Annotated[
        bool, Option("--gaps", help="List uncounted time that may have been work, as CSV.")
    ] = False,
    live: Annotated[bool, Option("--live", help="Work out closed bills' days anew.")] = False,
    unbilled: Annotated[bool, Option("--unbilled", help="Leave out the days of closed bills.")] = False,
    format: Annotated[FormatName, flag.FORMAT] = "table",
    common: flag.Common,
) -> None:
    from worklog.core.errors import UsageError
    from worklog.operations import timesheet as timesheets
    from worklog.render.timesheet.export import render_timesheet, require_settings
    from worklog_cli.run import Run, announce, conclude, terminal
    from worklog_cli.streams import emit, is_terminal, tell

    if explain and (gaps or not FORMATS[format].explains):
        raise UsageError("--explain goes with --format table or json, and not with --gaps.")
    if gaps and format not in ("table", "csv"):
        raise UsageError(
            "--gaps prints CSV for the manual file. Leave out --format, and end any --output in .csv."
        )
    if unbilled and (live or gaps):
        raise UsageError("--unbilled goes with neither --live nor --gaps. Leave one out.")
    if FORMATS[format].for_one_client and len(set(map(folded, filters.client or ()))) != 1:
        raise UsageError(
            f"the format {format} is a statement for one client. Name it with --client, or choose another --format."
        )
    if format == "xlsx" and is_terminal(common.output):
        raise UsageError("a workbook cannot be shown in a terminal. Add --output timesheet.xlsx.")
    run = Run(context, common.config, when.tz, prompts)
    require_settings(format, timesheets.account(run.settings))
    if gaps:
        from worklog.render.timesheet.gaps import manual_rows

        with run.job(filters) as job:
            proposals = timesheets.gaps(run.range(when), job)
        emit(manual_rows(proposals), common.output)
        return conclude(proposals.notices, common.strict)
    with run.job(filters) as job:
        sheet = timesheets.timesheet(
            run.range(when),
            job,
            by=FORMATS[format].by or by,
            explain=explain,
            closed_days="live" if live else "left out" if unbilled else "stored",
        )
    data, file_warnings = render_timesheet(sheet, format, terminal(common.output))
    emit(data, common.output)
    if FORMATS[format].for_one_client and not sheet.sender:
        tell(
            "hint: The statement does not say who it is from. Set first_name and last_name under [timesheet]."
        )
    if format == "json":
        return conclude(sheet.notices + sheet.reminders, common.strict, info=True)
    announce(sheet.reminders, info=True)
    return conclude(sheet.notices + file_warnings, common.strict)
