"""`ledger save` and `ledger status`."""

from typing import Annotated, Literal

import typer

from worklog_cli import options as flag

ledger = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@ledger.command()
def save(
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    prompts: flag.Prompts = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    """Add what the sources hold to the ledger; by default all of it."""
    from worklog import files, ranges
    from worklog.render.words import count
    from worklog.timeline.saving import save
    from worklog_cli.run import Run, conclude, working
    from worklog_cli.streams import emit

    run = Run(config, tz, prompts)
    when = run.given_range(since, until, period) or ranges.all_time(ranges.zone_named(run.tz))
    with working() as work:
        saved = save(when, run.settings, work)
    emit(
        f"Saved {count(saved.days, 'day')} in {files.short(saved.folder)}; {count(saved.changed, 'file')} changed.\n"
    )
    conclude(saved.notices, strict)


@ledger.command()
def status(
    format: Annotated[Literal["text", "json"], flag.FORMAT] = "text",
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    """The days that the ledger covers, per machine."""
    from worklog.ledger.status import status
    from worklog.render.json import document
    from worklog.render.ledger import status_json, status_text
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    found = status(Run(config).settings)
    emit(document(status_json(found)) if format == "json" else status_text(found, terminal(output)), output)
    conclude(found.notices, strict)
