"""The commands `add` and `edit`, which correct the hours."""

from typing import Annotated

from typer import Argument, Context, Option

from worklog_cli import options as flag
from worklog_cli.groups import flattened


def add(
    context: Context,
    span: Annotated[
        str, Argument(metavar="SPAN", help="14:00-15:00, or a length such as 45m, which ends now.")
    ],
    project: Annotated[str, Argument(metavar="PROJECT", help="A name or a path, or - to remove the time.")],
    note: Annotated[str, Argument(metavar="NOTE", help="What was done.", show_default=False)] = "",
    *,
    date: Annotated[
        str | None, Option(metavar="DAY", help="Another day than today. A length then goes into free time.")
    ] = None,
    client: Annotated[str, Option(metavar="NAME", help="The client; by default the project's.")] = "",
    ticket: Annotated[str, Option(metavar="KEY", help="The ticket; by default the one in the note.")] = "",
    not_billable: Annotated[bool, Option("--not-billable", help="Count the time, but bill nothing.")] = False,
    config: flag.Config = None,
) -> None:
    from worklog.operations.corrections import add as adding
    from worklog.render.corrections import corrected_text
    from worklog_cli.run import Run, announce
    from worklog_cli.streams import emit

    run = Run(context, config)
    entry = adding.typed_entry(project, note=note, client=client, ticket=ticket, billable=not not_billable)
    day = None if date is None else run.range(flag.When(period=date))
    with run.job() as job:
        corrected = adding.add(span, entry, day, job, today=run.range(flag.When()))
        emit(corrected_text(corrected))
    announce(corrected.notices)


@flattened
def edit(
    context: Context,
    *,
    when: flag.When,
    filters: flag.Filters,
    prompts: flag.Prompts = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the draft of a failed edit.")] = False,
    config: flag.Config = None,
) -> None:
    from worklog.core.errors import RunError, UsageError
    from worklog.operations.corrections import edit as editing
    from worklog.operations.corrections.draft import DraftFile
    from worklog.render.corrections import corrected_text
    from worklog_cli.editor import chosen_editor, open_in
    from worklog_cli.run import Run, announce
    from worklog_cli.streams import emit

    run, editor = Run(context, config, when.tz, prompts), chosen_editor()
    days = run.range(when)
    with run.job(filters) as job:
        draft = DraftFile.latest() if resume else DraftFile.create(editing.text_to_edit(days, job))
    try:
        open_in(editor, draft.path)
        with run.job(filters) as job:
            corrected = editing.apply_draft(*draft.texts(), days, job)
    except (UsageError, RunError) as error:
        remedy = f"To go on, run the same command with --resume. The draft is kept in {draft.path}"
        raise type(error)(f"{error}\n{remedy}") from None
    draft.discard()
    emit(corrected_text(corrected) if corrected else "No row was changed.\n")
    announce(corrected.notices if corrected else ())
