"""`report`, `standup`, `events` and `sources`."""

from typing import Annotated, Literal

from typer import Context

from worklog_cli import options as flag
from worklog_cli.groups import flattened


@flattened
def report(
    context: Context,
    *,
    when: flag.When,
    filters: flag.Filters,
    prompts: flag.Prompts = None,
    format: flag.ReportFormat = "text",
    common: flag.Common,
) -> None:
    from worklog.render.formats import rendered
    from worklog.reports import report
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    run = Run(context, common.config, when.tz, prompts)
    with run.job(filters) as job:
        result = report(run.range(when), job)
    emit(rendered(result, format, terminal(common.output)), common.output)
    conclude(result.notices, common.strict, info=format == "json")


@flattened
def standup(
    context: Context,
    *,
    when: flag.When,
    filters: flag.Filters,
    prompts: flag.Prompts = None,
    common: flag.Common,
) -> None:
    from worklog.render.markdown import standup_markdown
    from worklog.standup import standup
    from worklog_cli.run import Run, conclude
    from worklog_cli.streams import emit

    run = Run(context, common.config, when.tz, prompts)
    days = run.range(when if when.has_start else when._replace(since=when.until))
    with run.job(filters) as job:
        result = standup(days, job, look_back=not when.has_start)
    emit(standup_markdown(result), common.output)
    conclude(result.notices, common.strict)


@flattened
def events(
    context: Context,
    *,
    when: flag.When,
    filters: flag.Filters,
    prompts: flag.Prompts = None,
    common: flag.Common,
) -> None:
    from worklog.render.json import event_json, line
    from worklog.reports import events
    from worklog_cli.run import Run, conclude
    from worklog_cli.streams import emit

    run = Run(context, common.config, when.tz, prompts)
    with run.job(filters) as job:
        listed, notices = events(run.range(when), job)
    emit("".join(line(event_json(event)) for event in listed), common.output)
    conclude(notices, common.strict, info=True)


@flattened
def sources(
    context: Context,
    *,
    when: flag.When,
    source: flag.Sources = None,
    format: Annotated[Literal["text", "json"], flag.FORMAT] = "text",
    common: flag.Common,
) -> None:
    from worklog.overview import sources
    from worklog.render.json import document
    from worklog.render.sources import sources_json, sources_text
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    run = Run(context, common.config, when.tz)
    days = run.range(when if when.is_given else when._replace(since="30d"))
    with run.job(flag.Filters(source)) as job:
        states = sources(days, job)
    if format == "json":
        emit(document(sources_json(states, days)), common.output)
    else:
        emit(sources_text(states, days, terminal(common.output)), common.output)
    # The text holds the notices already.
    notices = [notice for state in states for notice in state.notices]
    conclude(notices, common.strict, repeat=format == "json", info=True)
