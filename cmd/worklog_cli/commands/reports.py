"""`report`, `standup`, `events` and `sources`."""

from typing import Annotated, Literal

from worklog_cli import options as flag


def report(
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    project: flag.Projects = None,
    client: flag.Clients = None,
    prompts: flag.Prompts = None,
    format: Annotated[Literal["text", "markdown", "json", "html"], flag.FORMAT] = "text",
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    from worklog.render.formats import rendered
    from worklog.report import report
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    run = Run(config, tz, prompts).select(source, project, client)
    result = report(run.timeline(run.range(since, until, period)))
    emit(rendered(result, format, terminal(output)), output)
    conclude(result.timeline.notices, strict, info=format == "json")


def standup(
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    project: flag.Projects = None,
    client: flag.Clients = None,
    prompts: flag.Prompts = None,
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    from worklog.render.markdown import standup_markdown
    from worklog.standup import standup
    from worklog_cli.run import Run, conclude
    from worklog_cli.streams import emit

    run = Run(config, tz, prompts).select(source, project, client)
    look_back = since is None and period is None
    result = standup(run.range(until if look_back else since, until, period), run.timeline, look_back)
    emit(standup_markdown(result), output)
    conclude(result.report.timeline.notices, strict)


def events(
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    project: flag.Projects = None,
    client: flag.Clients = None,
    prompts: flag.Prompts = None,
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    from worklog.events import events
    from worklog.render.json import line
    from worklog_cli.run import Run, conclude
    from worklog_cli.streams import emit

    run = Run(config, tz, prompts).select(source, project, client)
    timeline = run.timeline(run.range(since, until, period))
    emit("".join(line(event.as_json()) for event in events(timeline)), output)
    conclude(timeline.notices, strict, info=True)


def sources(
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    format: Annotated[Literal["text", "json"], flag.FORMAT] = "text",
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    from worklog.overview import overview
    from worklog.render.json import document
    from worklog.render.sources import sources_json, sources_text
    from worklog.sources import chosen
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    run = Run(config, tz).select(source, None, None)
    when = run.range("30d" if (since, until, period) == (None, None, None) else since, until, period)
    states = overview(run.timeline(when), chosen(source or ()))
    emit(
        document(sources_json(states, when))
        if format == "json"
        else sources_text(states, when, terminal(output)),
        output,
    )
    # The text holds the notices already.
    conclude(
        [found for state in states for found in state.notices], strict, repeat=format == "json", info=True
    )
