"""`config init`, `config show` and `config path`."""

from typing import Annotated, Literal

import typer

from worklog_cli import options as flag

config = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@config.command()
def init(
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    config: flag.Config = None,
) -> None:
    """Write a commented example that lists your recent projects."""
    import os

    from worklog import files
    from worklog.errors import RunError, reason
    from worklog.render.settings import example
    from worklog.report import report
    from worklog.settings.loading import settings_path
    from worklog_cli.run import Run
    from worklog_cli.streams import emit

    path = settings_path(config)[0]
    if os.path.lexists(path) and not force:
        raise RunError(f"{files.short(path)} exists. Edit it, or pass --force to replace it.")
    run = Run(os.devnull)
    days = report(run.timeline(run.range("60d", None, None))).days
    recent = {entry.project for day in days for entry in day.projects if entry.project.path}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RunError(f"cannot create {files.short(path.parent)}: {reason(error)}") from None
    # Inner folders first, as the first rule that matches wins.
    emit(example(sorted(recent, key=lambda project: project.path + "/\U0010ffff")), str(path))
    emit(f"Wrote {path}\n")


@config.command()
def show(
    format: Annotated[Literal["toml", "json"], flag.FORMAT] = "toml",
    config: flag.Config = None,
) -> None:
    """Print the settings in force, with secrets masked."""
    from worklog.render.json import document
    from worklog.render.settings import as_toml, effective
    from worklog.settings import Settings
    from worklog_cli.streams import emit

    values = effective(Settings.load(config))
    emit(document(values) if format == "json" else as_toml(values))


@config.command()
def path(config: flag.Config = None) -> None:
    """Print where the settings file is, or would be."""
    from worklog.settings.loading import settings_path
    from worklog_cli.streams import emit

    emit(f"{settings_path(config)[0]}\n")
