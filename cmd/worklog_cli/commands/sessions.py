"""`sessions`, `show` and `watch`."""

from typing import Annotated, Literal

from typer import Argument, Option

from worklog_cli import options as flag

_ID_HELP = "A session's id, a unique start or end of one, or its file's path."
Workspace = Annotated[str | None, Option(metavar="DIR", help="Only sessions in or under this directory.")]
Inherited = Annotated[bool, Option("--inherited", help="Include what a fork or subagent inherited.")]
Undone = Annotated[bool, Option("--undone", help="Include turns that were rolled back, reverted or rewound.")]


def sessions(
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    project: flag.Projects = None,
    client: flag.Clients = None,
    workspace: Workspace = None,
    limit: Annotated[int, Option(min=1, max=10**9, metavar="N", help="List at most this many.")] = 50,
    everything: Annotated[bool, Option("--all", help="Include archived and internal threads.")] = False,
    prompts: flag.Prompts = None,
    format: Annotated[Literal["table", "json"], flag.FORMAT] = "table",
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    from worklog.browse.listing import Listing, Query
    from worklog.ranges import zone_named
    from worklog.render.json import SCHEMA, document, notice_json
    from worklog.render.sessions import sessions_table
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    run = Run(config, tz, prompts).select(source, project, client)
    zone, when = zone_named(run.tz), run.given_range(since, until, period)
    listing = Listing(run.settings, Query(limit, when, workspace, everything, selection=run.selection))
    cards = listing.cards()
    if format == "json":
        emit(
            document(
                {"schema": SCHEMA, "sessions": cards, "warnings": list(map(notice_json, listing.notices))}
            ),
            output,
        )
    else:
        emit(sessions_table(cards, zone, terminal(output)), output)
    conclude(listing.notices, strict, info=format == "json")


def show(
    id: Annotated[str, Argument(help=_ID_HELP, metavar="ID")],
    inherited: Inherited = False,
    undone: Undone = False,
    since: flag.Since = None,
    until: flag.Until = None,
    period: flag.Period = None,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    prompts: flag.Prompts = None,
    format: Annotated[Literal["text", "markdown", "json"], flag.FORMAT] = "text",
    output: flag.Output = None,
    strict: flag.Strict = False,
    config: flag.Config = None,
) -> None:
    from worklog.browse.conversation import Choice
    from worklog.browse.lookup import look_up
    from worklog.browse.show import show
    from worklog.model import Notice
    from worklog.ranges import zone_named
    from worklog.render.json import document
    from worklog.render.sessions import conversation_markdown, conversation_text
    from worklog.sources import chosen
    from worklog_cli.run import Run, announce, conclude, terminal
    from worklog_cli.streams import emit

    run = Run(config, tz, prompts)
    zone, choice = zone_named(run.tz), Choice(inherited, undone, run.given_range(since, until, period))
    notices: list[Notice] = []
    try:
        card, messages = show(look_up(id, run.settings, chosen(source or ()), notices), choice, notices)
    finally:
        announce(notices, info=format == "json")
    if format == "json":
        emit(document({"session": card, "messages": messages}), output)
    elif format == "markdown":
        emit(conversation_markdown(card, messages, zone), output)
    else:
        emit(conversation_text(card, messages, zone, terminal(output)), output)
    conclude(notices, strict, repeat=False)


def watch(
    id: Annotated[str | None, Argument(help=f"{_ID_HELP} By default the latest.", metavar="[ID]")] = None,
    interval: Annotated[float, Option(metavar="SECONDS", help="How often to look.")] = 1.0,
    inherited: Inherited = False,
    undone: Undone = False,
    tz: flag.Zone = None,
    source: flag.Sources = None,
    workspace: Workspace = None,
    prompts: flag.Prompts = None,
    format: Annotated[Literal["json", "ndjson", "text"], flag.FORMAT] = "json",
    config: flag.Config = None,
) -> None:
    import gc
    import time
    from contextlib import suppress

    from worklog.browse.conversation import Choice
    from worklog.browse.lookup import latest, look_up
    from worklog.browse.watch import Watch
    from worklog.errors import UsageError
    from worklog.model import Notice
    from worklog.ranges import zone_named
    from worklog.render.json import line
    from worklog.render.sessions import WatchText
    from worklog.sources import chosen
    from worklog_cli.run import Run, announce, terminal
    from worklog_cli.streams import emit, require_reader

    if not 0.001 <= interval <= 86_400:
        raise UsageError("--interval must be from 0.001 to 86400 seconds.")
    run, names = Run(config, tz, prompts), chosen(source or ())
    render = WatchText(zone_named(run.tz), terminal(None)) if format == "text" else line
    notices: list[Notice] = []
    gc.enable()  # this command runs for long
    with suppress(KeyboardInterrupt):
        try:
            target = (
                latest(run.settings, names, workspace)
                if id is None
                else look_up(id, run.settings, names, notices)
            )
        finally:
            announce(notices)
        watcher = Watch(target, Choice(inherited, undone))
        while True:
            for change in watcher.poll():
                emit(render(change))
            time.sleep(interval)
            require_reader()
