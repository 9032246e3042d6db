"""`bills close`, `bills status` and `bills reopen`."""

from typing import Annotated, Literal

from typer import Argument, Context, Option, Typer

from worklog_cli import options as flag
from worklog_cli.groups import flattened

bills = Typer(no_args_is_help=True, rich_markup_mode=None)


@bills.command()
@flattened
def close(
    context: Context,
    *,
    when: flag.When,
    client: Annotated[list[str], Option(metavar="NAME", help="The client whose bill it is.")],
    ref: Annotated[
        str | None, Option(metavar="TEXT", help="The bill's reference; by default as in Acme-2026-11.")
    ] = None,
    by: flag.By = None,
    prompts: flag.Prompts = None,
    carry: Annotated[
        bool, Option("--carry", help="Put time that was added to the client's closed days on this bill.")
    ] = False,
    accept: Annotated[
        list[str] | None, Option(metavar="CODE", help="Close in spite of this warning; repeatable.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Close in spite of all warnings, or with no hours.")
    ] = False,
    config: flag.Config = None,
) -> None:
    """Store a client's rows and terms for days that are over."""
    from worklog.core.errors import RunError, UsageError
    from worklog.operations.bills import close
    from worklog.render.bills import closed_text, refusal_text
    from worklog_cli.run import Run, announce
    from worklog_cli.streams import emit

    if len(client) > 1:
        raise UsageError("a bill is for one client. Close each by itself.")
    if not when.has_start:
        raise UsageError("say which days to close, as in --period last-month.")
    run = Run(context, config, when.tz, prompts)
    with run.job(flag.Filters(client=client)) as job:
        bill, notices = close(
            run.range(when), job, ref=ref, by=by or "day", force=force, accepted=accept or (), carry=carry
        )
    announce(notices)
    announce(
        [notice for notice in notices if notice.source == "timesheet" and notice.level == "info"], info=True
    )
    if not bill:
        raise RunError(refusal_text(notices, accept or ()))
    emit(closed_text(bill))


@bills.command()
@flattened
def status(
    context: Context,
    *,
    client: flag.Clients = None,
    format: Annotated[Literal["text", "json"], flag.FORMAT] = "text",
    common: flag.Common,
) -> None:
    """The closed bills, and how their days have changed since."""
    from worklog.operations.bills import status
    from worklog.render.bills import status_json, status_text
    from worklog.render.json import document
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    with Run(context, common.config).job(flag.Filters(client=client)) as job:
        result = status(job)
    emit(
        document(status_json(result)) if format == "json" else status_text(result, terminal(common.output)),
        common.output,
    )
    conclude(result.notices, common.strict)


@bills.command()
def reopen(
    context: Context,
    ref: Annotated[str, Argument(metavar="REF", help="The bill's reference, or its file's name.")],
    config: flag.Config = None,
) -> None:
    """Undo a closing. The bill's file is kept."""
    from worklog.operations.bills import reopen
    from worklog.render.bills import reopened_text
    from worklog_cli.run import Run
    from worklog_cli.streams import emit

    with Run(context, config).job() as job:
        emit(reopened_text(reopen(ref, job)))
