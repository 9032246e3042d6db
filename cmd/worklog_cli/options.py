"""The flags that several commands share, and the groups in which they come."""

from typing import Annotated, Literal, NamedTuple

from typer import Option

STDOUT_NAMES = ("-", "/dev/stdout")  # for --output
_PERIODS = (
    *("today", "yesterday", "last-workday", "last-friday"),
    *(f"{which}-{period}" for period in ("week", "month", "year") for which in ("this", "last")),
)


def _complete_period(incomplete: str) -> list[str]:
    return [period for period in _PERIODS if period.startswith(incomplete)]


def _complete_source(incomplete: str) -> list[str]:
    from worklog.model.catalog import NAMES

    return [name for name in NAMES if name.startswith(incomplete)]


Since = Annotated[
    str | None,
    Option(
        metavar="WHEN",
        help="The start, as in yesterday, monday, last-week, 7d or 2026-09-29.",
        autocompletion=_complete_period,
    ),
]
Until = Annotated[
    str | None,
    Option(
        metavar="WHEN",
        help="The end. A day or period named here is included.",
        autocompletion=_complete_period,
    ),
]
Period = Annotated[
    str | None,
    Option(
        metavar="WHEN", help="A whole day, week or month, as in last-month.", autocompletion=_complete_period
    ),
]
Zone = Annotated[str | None, Option("--tz", metavar="ZONE", help="The time zone, as in Europe/Berlin.")]
Config = Annotated[str | None, Option(metavar="FILE", help="Use this settings file.")]
Sources = Annotated[
    list[str] | None,
    Option(
        "--source",
        metavar="NAME",
        help="Only this source, such as git; repeatable.",
        autocompletion=_complete_source,
    ),
]
Projects = Annotated[
    list[str] | None,
    Option("--project", metavar="NAME", help="Only this project, by name or path; repeatable."),
]
Clients = Annotated[
    list[str] | None, Option("--client", metavar="NAME", help="Only this client; repeatable.")
]
Tickets = Annotated[list[str] | None, Option("--ticket", metavar="KEY", help="Only this ticket; repeatable.")]
Prompts = Annotated[
    bool | None,
    Option(
        "--prompts/--no-prompts", help="Title unnamed sessions by their first prompt.", show_default=False
    ),
]
By = Annotated[
    Literal["day", "ticket", "span"] | None,
    Option(help="One row for each project's day, ticket's day or stretch of time.", case_sensitive=False),
]
Output = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Write to this file instead of stdout.")
]
Strict = Annotated[bool, Option("--strict", help="Exit 3 if there is a warning.")]
FORMAT = Option("--format", "-f", help="The output's format.", case_sensitive=False)
ReportFormat = Annotated[Literal["text", "markdown", "json", "html"], FORMAT]


class When(NamedTuple):
    """The flags that choose the range, as they were typed."""

    since: Since = None
    until: Until = None
    period: Period = None
    tz: Zone = None

    @property
    def has_start(self) -> bool:
        return self.since is not None or self.period is not None

    @property
    def is_given(self) -> bool:
        return self.has_start or self.until is not None


class Filters(NamedTuple):
    """The flags that choose what is read and shown."""

    source: Sources = None
    project: Projects = None
    client: Clients = None
    ticket: Tickets = None


class Common(NamedTuple):
    """The flags that nearly every command takes."""

    output: Output = None
    strict: Strict = False
    config: Config = None
