"""The Typer app, with every command in the order that `--help` lists them."""

from typing import Annotated

import typer

from worklog_cli.commands import config, digest, ledger, reports, sessions, timesheet

# Plain help: loading rich would double the time that `--help` takes.
app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from worklog.version import __version__

        typer.echo(f"worklog {__version__}")
        raise typer.Exit


@app.callback()
def worklog(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """What you worked on and for how long, from your coding agents' history.

    Start with: worklog report --since yesterday
    """


for command in (
    reports.report,
    reports.standup,
    timesheet.timesheet,
    digest.digest,
    sessions.sessions,
    sessions.show,
    sessions.watch,
    reports.events,
    reports.sources,
):
    app.command()(command)
app.add_typer(ledger.app, name="ledger")
app.add_typer(config.app, name="config")
