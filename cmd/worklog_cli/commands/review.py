"""`review`."""

from typing import Annotated

from typer import Context, Option

from worklog_cli import options as flag
from worklog_cli.groups import flattened


@flattened
def review(
    context: Context,
    *,
    when: flag.When,
    port: Annotated[
        int,
        Option(
            metavar="NUMBER",
            min=0,
            max=65535,
            help="The page's port; by default any free one.",
            show_default=False,
        ),
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    config: flag.Config = None,
) -> None:
    from worklog.operations.review.desk import Desk
    from worklog.settings.job import Job
    from worklog_cli.review.server import serve
    from worklog_cli.run import Run, announce
    from worklog_cli.workers import Workers

    run, workers = Run(context, config, when.tz), Workers()
    # The run itself gathers nothing, so it saves nothing. The desk does, under the settings as they are in the end.
    job = Job(run.settings, clock=run.clock, executor=workers.executor)
    desk = Desk(run.range(when), job, config=config, tz=when.tz)
    try:
        serve(desk, port=port, opens_browser=not no_browser, after_each_answer=workers.stop)
        announce(desk.save_history())
    finally:
        workers.stop()
    run.announce_ledger()
