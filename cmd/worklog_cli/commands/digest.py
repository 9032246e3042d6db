"""`digest`."""

from typing import Annotated, Literal

from typer import Exit, Option

from worklog_cli import options as flag


def digest(
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    project: flag.Projects = None,
    client: flag.Clients = None,
    prompts: flag.Prompts = None,
    notify: Annotated[
        list[str] | None, Option(metavar="URL", help="Deliver to this Apprise URL; repeatable.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print what is due; send and store nothing.")] = False,
    format: Annotated[Literal["text", "markdown", "json", "html"], flag.FORMAT] = "markdown",
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    from worklog.digest.run import Destination, Digest
    from worklog.ranges import zone_named
    from worklog.settings.loading import settings_path, usual_path
    from worklog_cli.delivery import Printed, services
    from worklog_cli.run import Run, announce, conclude, working
    from worklog_cli.streams import tell

    run = Run(config, tz, prompts).select(source, project, client)
    urls = list(dict.fromkeys([*(notify or ()), *run.settings.digest.notify]))
    destinations: list[Destination] = [*services(urls)]
    if output or not urls:
        destinations.append(Printed(format, output))
    if dry_run:
        destinations = [Printed(format, None, standing_for=destinations[0].key)]
    when = None if (since, until, period) == (None, None, None) else run.range(since, until, period)
    path = settings_path(config)[0]
    with working() as work:
        job = Digest(
            run.settings,
            "" if path == usual_path() else str(path),
            run.selection,
            work,
            destinations,
            dry_run,
        )
        if when:
            job.send_range(when)
        else:
            job.catch_up(zone_named(run.tz))
    if job.failures:
        announce(job.notices)
        for failure in job.failures:
            tell(f"error: {failure}")
        raise Exit(1)
    conclude(job.notices, strict)
