"""`push`."""

from contextlib import suppress
from typing import Annotated

from typer import Argument, Context, Option

from worklog_cli import options as flag
from worklog_cli.groups import flattened


@flattened
def push(
    context: Context,
    tracker: Annotated[
        str, Argument(metavar="TRACKER", help="The NAME of a [trackers.NAME] in the settings.")
    ],
    *,
    when: flag.When,
    yes: Annotated[bool, Option("--yes", help="Write without asking.")] = False,
    accept: Annotated[
        list[str] | None, Option(metavar="CODE", help="Push in spite of this warning; repeatable.")
    ] = None,
    config: flag.Config = None,
) -> None:
    from worklog.core.errors import RunError
    from worklog.core.notices import Notice
    from worklog.operations.push.pushing import Push, unaccepted
    from worklog.render.push import outcome_text, plan_text, refusal_text, shortfall_text
    from worklog_cli.run import Run, announce, terminal
    from worklog_cli.streams import ClosedPipeError, agrees, can_ask, emit

    def weigh(notices: list[Notice]) -> None:
        announce(notices)
        announce([some for some in notices if some.source == "timesheet" and some.level == "info"], info=True)
        if standing := unaccepted(notices, accept or ()):
            raise RunError(refusal_text(standing))

    def show(text: str) -> None:
        # A closed pipe would end the command with 0, and hide that it has not pushed.
        with suppress(ClosedPipeError):
            emit(text)

    run = Run(context, config, when.tz)
    with run.job() as job:
        pending = Push(tracker, run.range(when), job, accept or ())
    weigh(pending.notices)
    with pending.connected() as connection:
        plan = connection.plan
        show(plan_text(plan, terminal(None)))
        weigh(plan.notices)
        if not (yes or can_ask()):
            return show(
                "Nothing was sent. To send it without being asked, add --yes.\n" if plan.writes else ""
            )
        if plan.writes and not yes:
            connection.require_writable()
            if not agrees(f"Write this to {plan.service}?"):
                return show("Nothing was sent.\n")
            connection.require_unchanged()
        outcome = connection.carry_out()
    show(outcome_text(outcome, terminal(None)))
    announce(outcome.notices)
    if outcome.is_partial:
        raise RunError(shortfall_text(outcome))
