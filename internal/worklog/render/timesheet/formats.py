"""The table of the timesheet's formats. Each is one function of the same rows, imported only when used.

The command's `--format` is made from this table, so it imports nothing that would slow `--help`.
"""

from typing import Literal, NamedTuple

_MEGABYTE = 1_000_000


class Format(NamedTuple):
    """The facts about one format. Functions are named as "module:function" in this package."""

    render: str  # takes the timesheet, and returns text or bytes
    needs: tuple[str, ...] = ()  # settings under [timesheet]
    by: Literal["ticket", "span"] | None = None  # the only kind of row that it can hold
    explains: bool = False  # whether it can show what `--explain` adds
    fits_terminal: bool = False  # whether `render` also takes the terminal
    for_one_client: bool = False
    spell_names: str = ""  # the function that respells a client's and project's names, if they are respelled
    warn_of_omissions: str = ""  # the function that warns of time that the file cannot hold
    # The importer's limits, if it has any.
    most_bytes: int = 0
    most_rows: int = 0


FORMATS = {
    "table": Format("table:timesheet_table", explains=True, fits_terminal=True),
    "json": Format("json:timesheet_json", explains=True),
    "html": Format("statement:statement_html", for_one_client=True),
    "markdown": Format("statement:statement_markdown", for_one_client=True),
    "csv": Format("delimited:timesheet_csv"),
    "xlsx": Format("workbook:xlsx"),
    "toggl": Format("delimited:toggl", needs=("email",), most_bytes=_MEGABYTE),
    "clockify": Format(
        "delimited:clockify", needs=("email",), spell_names="names:clockify", most_bytes=10 * _MEGABYTE
    ),
    "harvest": Format(
        "delimited:harvest", needs=("first_name", "last_name", "task"), spell_names="names:harvest"
    ),
    "kimai": Format(
        "delimited:kimai",
        needs=("email", "task"),
        spell_names="names:kimai",
        most_bytes=4 * _MEGABYTE,
        most_rows=5000,
    ),
    "jira": Format("delimited:jira", by="ticket", warn_of_omissions="delimited:no_ticket_warnings"),
    "timeclock": Format("spans:timeclock", by="span", spell_names="names:timeclock"),
    "timewarrior": Format("spans:timewarrior", by="span", spell_names="names:timewarrior"),
    "ical": Format("ical:ical", by="span"),
}
