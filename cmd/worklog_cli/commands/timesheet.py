"""`timesheet`."""

from typing import Annotated, Literal

from typer import Option

from worklog_cli import options as flag

Format = Literal[
    "table",
    "json",
    "csv",
    "xlsx",
    "toggl",
    "clockify",
    "harvest",
    "kimai",
    "timeclock",
    "timewarrior",
    "ical",
]


def timesheet(
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    project: flag.Projects = None,
    client: flag.Clients = None,
    prompts: flag.Prompts = None,
    by: Annotated[
        Literal["day", "span"],
        Option(help="A row per day and project, or per exact stretch.", case_sensitive=False),
    ] = "day",
    explain: Annotated[
        bool, Option("--explain", help="List the blocks and touches behind each row.")
    ] = False,
    gaps: Annotated[bool, Option("--gaps", help="Print uncounted gaps as rows for the manual file.")] = False,
    format: Annotated[Format, flag.FORMAT] = "table",
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    from worklog.errors import UsageError
    from worklog.overview import expiry_notices
    from worklog.render import timesheet as formats
    from worklog.report import report
    from worklog.sources import chosen
    from worklog.timesheet.rows import timesheet
    from worklog_cli.run import Run, announce, conclude, terminal
    from worklog_cli.streams import emit, is_terminal

    if explain and (gaps or format not in ("table", "json")):
        raise UsageError("--explain goes with --format table or json, and not with --gaps.")
    if gaps and format not in ("table", "csv"):
        raise UsageError("--gaps prints CSV for the manual file. Leave out --format.")
    if format == "xlsx" and is_terminal(output):
        raise UsageError("a workbook cannot be shown in a terminal. Add --output timesheet.xlsx.")
    run = Run(config, tz, prompts).select(source, project, client)
    formats.require_settings(format, run.settings)
    when = run.range(since, until, period)
    found = report(run.timeline(when))
    if gaps:
        from worklog.render.timesheet.delimited import manual_rows
        from worklog.timesheet.gaps import gaps as find_gaps

        emit(manual_rows(find_gaps(found), found), output)
        return conclude(found.timeline.notices, strict)
    sheet = timesheet(found, by_span=by == "span" or format in formats.ALWAYS_SPANS)
    expiring = expiry_notices(run.settings, when, chosen(source or ()))
    sheet.notices.extend(expiring)
    if format == "table":
        from worklog.render.timesheet.table import timesheet_table

        emit(timesheet_table(sheet, terminal(output), explain), output)
    elif format == "json":
        from worklog.render.json import document
        from worklog.render.timesheet.document import timesheet_json

        emit(document(timesheet_json(sheet, explain)), output)
    else:
        emit(formats.export(format, sheet), output)
    if format != "json":
        announce(expiring, info=True)
    return conclude(sheet.notices, strict, info=format == "json")
