"""`ledger save` and `ledger status`."""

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
    prompts: flag.Prompts = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    """Add what the sources hold to the ledger; by default all of it."""
    from worklog.core import ranges
    from worklog.operations.ledger import save
    from worklog.render.ledger import saved_text
    from worklog_cli.run import Run, conclude
    from worklog_cli.streams import emit

    run = Run(context, config, when.tz, prompts)
    with run.job() as job:
        saved = save(run.given_range(when) or ranges.all_time(run.range(when)), job)
    emit(saved_text(saved))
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
