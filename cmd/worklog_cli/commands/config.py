"""`config init`, `config show` and `config path`."""

from typing import Annotated, Literal

import typer

from worklog_cli import options as flag

config = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@config.command()
def init(
    context: typer.Context,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    config: flag.Config = None,
) -> None:
    """Write a settings file that lists your recent projects."""
    import os

    from worklog.core import paths
    from worklog.core.errors import RunError, reason
    from worklog.operations.config import example, recent_facts
    from worklog.render.settings import with_prefixes, with_rules
    from worklog.settings.loading import settings_path
    from worklog_cli.run import Run
    from worklog_cli.streams import emit

    path = settings_path(config)[0]
    if os.path.lexists(path) and not force:
        raise RunError(f"{paths.short(path)} exists. Edit it, or pass --force to replace it.")
    # Under the defaults, which know nothing of what the user excludes.
    run = Run(context, os.devnull, stores=False)
    with run.job() as job:
        folders, prefixes = recent_facts(run.range(flag.When(since="60d")), job)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RunError(f"cannot create {paths.short(path.parent)}: {reason(error)}") from None
    emit(with_rules(with_prefixes(example(), prefixes), folders), str(path))
    emit(f"Wrote {path}\n")


@config.command()
def show(
    format: Annotated[Literal["toml", "json"], flag.FORMAT] = "toml",
    config: flag.Config = None,
) -> None:
    """Print the settings in force, with secrets masked."""
    from worklog.operations.config import effective
    from worklog.render.json import document
    from worklog.render.settings import as_toml
    from worklog.settings import Settings
    from worklog_cli.streams import emit

    values = effective(Settings.load(config), to_reload=format == "toml")
    emit(document(values) if format == "json" else as_toml(values))


@config.command()
def path(config: flag.Config = None) -> None:
    """Print where the settings file is, or would be."""
    from worklog.settings.loading import settings_path
    from worklog_cli.streams import emit

    emit(f"{settings_path(config)[0]}\n")
