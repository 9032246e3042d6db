"""The Typer app. Only the command that is asked for is loaded, which keeps every start quick."""

from collections.abc import Container
from importlib import import_module
from typing import Annotated

import typer

# Each command's module and summary, in the order that `--help` lists them.
COMMANDS = {
    "report": ("reports", "Days, projects, hours and what was done; by default today's."),
    "standup": ("reports", "Your last working day and today, as bullets to paste."),
    "timesheet": ("timesheet", "Billable hours as a table, a statement or a file to import."),
    "review": ("review", "See and correct your week in a browser, and close the month."),
    "add": ("corrections", "Enter a call or other time that left no trace."),
    "edit": ("corrections", "Correct times and descriptions in your editor."),
    "bills": ("bills", "Close a client's month, so that it stays as it was sent."),
    "push": ("push", "Send a client's hours to Jira, Harvest, Toggl or Clockify."),
    "digest": ("digest", "A short report of each day, week or month, sent once."),
    "schedule": ("schedule", "Have the digest sent, or your history saved, every day."),
    "search": ("reports", "When you worked on something; by default in the last 90 days."),
    "sessions": ("sessions", "The most recently active sessions."),
    "show": ("sessions", "One session's conversation."),
    "watch": ("sessions", "Follow one session as it is written, until Ctrl-C."),
    "events": ("reports", "Each session, commit and entry as one line of JSON."),
    "sources": ("reports", "Where each source looks, and what it finds."),
    "ledger": ("ledger", "See, complete or erase the history that worklog keeps."),
    "cache": ("cache", "Remove the cache that makes long ranges quick."),
    "config": ("config", "Create, show or find the settings file."),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from worklog.version import __version__

        typer.echo(f"worklog {__version__}")
        raise typer.Exit


def _worklog(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """What you worked on and for how long, from your coding agents' history.

    Start with: worklog report --since yesterday
    """


def make_app(needed: Container[str] = COMMANDS) -> typer.Typer:
    """Build the app, importing only the `needed` commands.

    The others are there by name only, for `--help` and for suggestions.
    """
    # Plain help: loading rich would double the time that `--help` takes.
    app = typer.Typer(
        callback=_worklog,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, (module, summary) in COMMANDS.items():
        command = getattr(import_module(f"worklog_cli.commands.{module}"), name) if name in needed else None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary)(command or (lambda: None))
    return app
