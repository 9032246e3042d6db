"""`schedule install`, `schedule status`, `schedule remove` and `schedule run`."""

from typing import Annotated, Literal

import typer
from typer import Option

from worklog_cli import options as flag

schedule = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@schedule.command()
def install(
    context: typer.Context,
    *,
    at: Annotated[str, Option(metavar="HH:MM", help="The time of day, by the system's clock.")] = "08:00",
    every: Annotated[
        Literal["day", "week", "month"], Option(help="The period of each digest.", case_sensitive=False)
    ] = "day",
    save_only: Annotated[bool, Option("--save-only", help="Save history, and send no digest.")] = False,
    scheduler: Annotated[
        Literal["systemd", "launchd", "windows", "cron"] | None,
        Option(help="Use this scheduler instead of the system's usual one.", case_sensitive=False),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be written; change nothing.")] = False,
    config: flag.Config = None,
) -> None:
    """Set up a daily job that sends the digest or saves history."""
    from worklog.operations.schedule import managing
    from worklog.operations.schedule.planning import plan_job
    from worklog.render.schedule import installation_text
    from worklog.schedule.plan import time_of_day
    from worklog.settings import Settings
    from worklog_cli import program
    from worklog_cli.delivery import services
    from worklog_cli.streams import emit

    settings = Settings.load(config)
    plan, notes = plan_job(
        settings,
        program=program.for_scheduler(),
        at=time_of_day(at, "--at"),
        every=every,
        save_only=save_only,
        config=config,
    )
    if not save_only:
        # A wrong URL is refused now, while someone is there to read it.
        services(list(settings.digest.notify), full=False)
    installation = managing.install(
        plan, scheduler_name=scheduler, notes=notes, now=_now(context), dry_run=dry_run
    )
    emit(installation_text(installation))


@schedule.command()
def status(context: typer.Context, format: Annotated[Literal["text", "json"], flag.FORMAT] = "text") -> None:
    """The job, when it last ran, and whether it failed."""
    from worklog.operations.schedule import managing
    from worklog.render.json import document
    from worklog.render.schedule import status_json, status_text
    from worklog_cli.streams import emit

    result = managing.status(_now(context))
    emit(document(status_json(result)) if format == "json" else status_text(result))


@schedule.command()
def remove() -> None:
    """Remove the job that `install` wrote, and nothing else."""
    from worklog.operations.schedule import managing
    from worklog.render.schedule import removal_text
    from worklog_cli.streams import emit

    emit(removal_text(managing.remove()))


@schedule.command()
def run(
    context: typer.Context,
    command: Annotated[
        list[str], typer.Argument(metavar="COMMAND", help="A worklog command after --, as in -- digest.")
    ],
    *,
    env: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Set this variable; repeatable.")
    ] = None,
    due: Annotated[
        str | None,
        Option(metavar="HH:MM", help="Do nothing if the command has succeeded since this time of day."),
    ] = None,
    quiet: Annotated[bool, Option("--quiet", help="Print only warnings and errors.")] = False,
) -> None:
    """What the scheduler starts: run a command, and record how it went."""
    from worklog.operations.schedule.running import run_job
    from worklog.schedule.plan import time_of_day
    from worklog_cli import program
    from worklog_cli.streams import tell

    ended = run_job(
        program.for_child(),
        command,
        variables=env or [],
        due=None if due is None else time_of_day(due, "--due"),
        quiet=quiet,
        now=_now(context),
    )
    for line in ended.messages.splitlines():
        tell(line)
    raise typer.Exit(ended.exit_code)


def _now(context: typer.Context) -> int:
    from worklog.core import clock

    read_clock: clock.Clock = context.obj or clock.now
    return read_clock()
