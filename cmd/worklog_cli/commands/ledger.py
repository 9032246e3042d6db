"""`ledger save`, `ledger status` and `ledger forget`."""

from typing import Annotated, Literal

import typer

from worklog_cli import options as flag
from worklog_cli.groups import flattened

ledger = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@ledger.command()
@flattened
def save(
    context: typer.Context,
    when: flag.When,
    prompts: Annotated[
        bool | None,
        typer.Option(
            "--prompts/--no-prompts",
            help="Prompts' first lines are stored only if include_prompts is set, and never with --no-prompts.",
            show_default=False,
        ),
    ] = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    """Add all history to the ledger, or a range. Any report saves its own days."""
    from worklog.core import ranges
    from worklog.operations.saving import save
    from worklog.render.ledger import saved_text
    from worklog_cli.run import Run, conclude
    from worklog_cli.streams import emit, tell

    run = Run(context, config, when.tz, prompts)
    with run.job() as job:
        saved = save(run.given_range(when) or ranges.all_time(run.range(when)), job)
    emit(saved_text(saved))
    if prompts and not job.stores_prompts:
        tell("hint: --prompts stores no text. To keep prompts' first lines, set include_prompts = true.")
    run.announce_ledger()
    conclude(saved.source_notices + saved.ledger_notices, strict)


@ledger.command()
@flattened
def status(
    context: typer.Context,
    *,
    format: Annotated[Literal["text", "json"], flag.FORMAT] = "text",
    common: flag.Common,
) -> None:
    """The days that the ledger covers, per machine."""
    from worklog.operations.ledger import ledger_status
    from worklog.render.json import document
    from worklog.render.ledger import status_json, status_text
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    result = ledger_status(Run(context, common.config).settings)
    emit(
        document(status_json(result)) if format == "json" else status_text(result, terminal(common.output)),
        common.output,
    )
    conclude(result.notices, common.strict)


@ledger.command()
@flattened
def forget(
    context: typer.Context,
    session: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="A session's id, or its start or end.", show_default=False),
    ] = None,
    *,
    when: flag.When,
    filters: flag.Filters,
    yes: Annotated[bool, typer.Option("--yes", help="Erase without asking.")] = False,
    config: flag.Config = None,
) -> None:
    """Erase days, a project or a session from the ledger and the cache."""
    from worklog.core import ranges
    from worklog.core.errors import UsageError
    from worklog.operations.forget.erasing import Forgetting
    from worklog.render.ledger import forgettable_text
    from worklog_cli.run import Run, announce, terminal
    from worklog_cli.streams import agrees, emit

    if session is None and not when.is_given and not any(filters):
        raise UsageError(
            "say what to forget: days such as --period 2026-09-03, a --project, or a session's id."
        )
    run = Run(context, config, when.tz, stores=False)
    with run.job(filters) as job:
        forgetting = Forgetting(run.given_range(when) or ranges.all_time(run.range(when)), job, session)
        chosen = forgetting.preview()
    emit(forgettable_text(chosen, terminal(None)))
    announce(chosen.notices)
    if yes or (not chosen.is_empty and agrees("Erase it?")):
        forgetting.erase()
        emit("" if chosen.is_empty else "Erased. Closed bills are as they were.\n")
    elif chosen.is_empty:
        forgetting.erase_unlisted()
    else:
        emit("Nothing was erased. To erase it without being asked, add --yes.\n")
