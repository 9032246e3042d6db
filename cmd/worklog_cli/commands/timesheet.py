"""`timesheet`."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Context, Option

from worklog.render.timesheet import FORMATS
from worklog_cli import options as flag
from worklog_cli.groups import flattened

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
    by: Annotated[
        Literal["day", "ticket", "span"],
        Option(
            help="A row per day and project, per ticket in that, or per exact stretch.", case_sensitive=False
        ),
    ] = "day",
    explain: Annotated[
        bool, Option("--explain", help="List the blocks and touches behind each row.")
    ] = False,
    gaps: Annotated[bool, Option("--gaps", help="Print uncounted gaps as rows for the manual file.")] = False,
    format: Annotated[FormatName, flag.FORMAT] = "table",
    common: flag.Common,
) -> None:
    from worklog import timesheets
    from worklog.errors import UsageError
    from worklog.render.timesheet import rendered, require_settings
    from worklog_cli.run import Run, announce, conclude, terminal
    from worklog_cli.streams import emit, is_terminal

    if explain and (gaps or not FORMATS[format].explains):
        raise UsageError("--explain goes with --format table or json, and not with --gaps.")
    if gaps and format not in ("table", "csv"):
        raise UsageError("--gaps prints CSV for the manual file. Leave out --format.")
    if gaps and filters.ticket:
        raise UsageError("a gap has no ticket. Leave out --ticket, or --gaps.")
    if format == "xlsx" and is_terminal(common.output):
        raise UsageError("a workbook cannot be shown in a terminal. Add --output timesheet.xlsx.")
    run = Run(context, common.config, when.tz, prompts)
    require_settings(format, timesheets.account(run.settings))
    if gaps:
        from worklog.render.timesheet.gaps import manual_rows

        with run.job(filters) as job:
            pauses = timesheets.gaps(run.range(when), job)
        emit(manual_rows(pauses), common.output)
        return conclude(pauses.notices, common.strict)
    with run.job(filters) as job:
        sheet = timesheets.timesheet(run.range(when), job, by=FORMATS[format].by or by, explain=explain)
    data, of_the_file = rendered(sheet, format, terminal(common.output))
    emit(data, common.output)
    if format == "json":
        return conclude(sheet.notices + sheet.reminders, common.strict, info=True)
    announce(sheet.reminders, info=True)
    return conclude(sheet.notices + of_the_file, common.strict)
