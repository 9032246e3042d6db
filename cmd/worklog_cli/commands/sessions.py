"""`sessions`, `show` and `watch`."""

from typing import Annotated, Literal, NamedTuple

from typer import Argument, Context, Option

from worklog_cli import options as flag
from worklog_cli.groups import flattened

_ID_HELP = "A session's id, a unique start or end of one, or its file's path."
Workspace = Annotated[str | None, Option(metavar="DIR", help="Only sessions in or under this directory.")]


class MessageFlags(NamedTuple):
    """The flags that add messages which are left out by default."""

    inherited: Annotated[bool, Option("--inherited", help="Include what a fork or subagent inherited.")] = (
        False
    )
    undone: Annotated[
        bool, Option("--undone", help="Include turns that were rolled back, reverted or rewound.")
    ] = False


@flattened
def sessions(
    context: Context,
    *,
    when: flag.When,
    filters: flag.Filters,
    workspace: Workspace = None,
    limit: Annotated[int, Option(min=1, max=10**9, metavar="N", help="List at most this many.")] = 50,
    everything: Annotated[bool, Option("--all", help="Include archived and internal threads.")] = False,
    prompts: flag.Prompts = None,
    format: Annotated[Literal["table", "json"], flag.FORMAT] = "table",
    common: flag.Common,
) -> None:
    from worklog.operations.browse.listing import Listing, Query
    from worklog.render.sessions import sessions_json, sessions_table
    from worklog_cli.run import Run, conclude, terminal
    from worklog_cli.streams import emit

    run = Run(context, common.config, when.tz, prompts)
    zone, query = run.zone(), Query(limit, run.given_range(when), workspace, everything)
    with run.job(filters) as job:
        cards, notices = Listing(job, query).cards()
    if format == "json":
        emit(sessions_json(cards, notices), common.output)
    else:
        emit(sessions_table(cards, zone, terminal(common.output)), common.output)
    conclude(notices, common.strict, info=format == "json")


@flattened
def show(
    context: Context,
    id: Annotated[str, Argument(help=_ID_HELP, metavar="ID")],
    *,
    include: MessageFlags,
    when: flag.When,
    source: flag.Sources = None,
    prompts: flag.Prompts = None,
    format: Annotated[Literal["text", "markdown", "json"], flag.FORMAT] = "text",
    common: flag.Common,
) -> None:
    from worklog.operations.browse.conversation import MessageChoice
    from worklog.operations.browse.lookup import Lookup
    from worklog.operations.browse.show import show
    from worklog.render.sessions import conversation_json, conversation_markdown, conversation_text
    from worklog_cli.run import Run, announce, conclude, terminal
    from worklog_cli.streams import emit

    run = Run(context, common.config, when.tz, prompts)
    zone, choice = run.zone(), MessageChoice(include.inherited, include.undone, run.given_range(when))
    with run.job(flag.Filters(source)) as job:
        lookup = Lookup(job)
        try:
            transcript, notices = show(lookup.find(id), choice)
        finally:
            announce(lookup.notices)
    announce(notices, info=format == "json")
    if format == "json":
        emit(conversation_json(transcript), common.output)
    elif format == "markdown":
        emit(conversation_markdown(transcript, zone), common.output)
    else:
        emit(conversation_text(transcript, zone, terminal(common.output)), common.output)
    conclude(lookup.notices + notices, common.strict, repeat=False)


@flattened
def watch(
    context: Context,
    id: Annotated[str | None, Argument(help=f"{_ID_HELP} By default the latest.", metavar="ID")] = None,
    *,
    interval: Annotated[float, Option(metavar="SECONDS", help="How often to look.")] = 1.0,
    include: MessageFlags,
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

    from worklog.core.errors import UsageError
    from worklog.operations.browse.conversation import MessageChoice
    from worklog.operations.browse.lookup import Lookup
    from worklog.operations.browse.watch import Watch
    from worklog.render.sessions import WatchJson, WatchText
    from worklog_cli.run import Run, announce, terminal
    from worklog_cli.streams import emit, require_reader

    if not 0.001 <= interval <= 86_400:
        raise UsageError("--interval must be from 0.001 to 86400 seconds.")
    run = Run(context, config, tz, prompts)
    render = WatchText(run.zone(), terminal(None)) if format == "text" else WatchJson()
    gc.enable()  # this command runs for long
    with suppress(KeyboardInterrupt), run.job(flag.Filters(source)) as job:
        lookup = Lookup(job)
        try:
            target = lookup.latest(workspace) if id is None else lookup.find(id)
        finally:
            announce(lookup.notices)
        watcher = Watch(target, MessageChoice(include.inherited, include.undone))
        while True:
            for change in watcher.poll():
                emit(render(change))
            time.sleep(interval)
            require_reader()
