"""Notices: what a run reports about bad data, which is never an error.

A notice's code is its source's name and one of `ENDINGS`, as in `git_repo_slow`.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from worklog.core.ids import underscored

Level = Literal["info", "warning"]

# The remedy for each ending; empty where the message itself gives one.
ENDINGS = {
    "afk_missing": "",
    "author_unknown": "Set user.email in git, or sources.git.authors.",
    "between_zones": "",
    "billed_twice": "",
    "bookmark_unreadable": "",
    "cap_exceeded": "",
    "changed": "",
    "client_unclear": "",
    "clock_behind": "",
    "closed_twice": "",
    "commands_hidden": "",
    "conflict_copy": "",
    "dir_missing": "If you use it, set sources.{source}.home.",
    "doubtful": "",
    "emails_missing": "",
    "entries_overlap": "",
    "event_skipped": "Save it again in your calendar, and export anew.",
    "export_stale": "",
    "file_missing": "`worklog add` creates it; or correct sources.manual.path.",
    "file_skipped": "Check the file's permissions, or restore it from a backup.",
    "file_unread": "",
    "folder_gone": "",
    "folder_unreadable": "Check its permissions. On macOS, give the program that runs worklog Full Disk Access.",
    "format_unknown": "Update worklog: the agent's format has changed.",
    "history_expired": "",
    "history_expiring": "",
    "history_loop": "",
    "history_missing": "",
    "history_undated": "",
    "history_unread": "",
    "index_unreadable": "Sessions still count; --prompts titles them by their first prompt.",
    "kept_apart": "",
    "line_skipped": "The rest of the file still counts.",
    "machine_stale": "",
    "malformed_lines": "The file is damaged, and its other lines still count. Restore it from a backup if you can.",
    "meetings_proposed": "",
    "names_merged": "",
    "no_rate": "",
    "no_ticket": "",
    "other_person": "",
    "program_missing": "Install git, or set sources.git.enabled = false.",
    "program_old": "Put a newer git first on PATH.",
    "project_unclear": "",
    "repo_skipped": "Run `git status` there to see what git needs.",
    "repo_slow": "Run `git commit-graph write --reachable` there.",
    "rounded_otherwise": "",
    "row_cut": "",
    "row_skipped": "",
    "save_failed": "",
    "state_db_stale": "",
    "state_db_unreadable": "",
    "time_altered": "",
    "too_large": "",
    "weak": "",
    "zone_changed": "",
    "zone_unknown": "Export it with its time zones.",
}
# The codes whose remedy is not that of their ending.
_REMEDIES_BY_CODE = {
    "calendar_file_missing": "Correct sources.calendar.files.",
    "calendar_file_skipped": "Export the calendar again.",
    "git_dir_missing": "Correct sources.git.roots.",
    "ledger_dir_missing": "",
    "ledger_entries_overlap": "Correct the manual file on that machine, and save there.",
    "ledger_file_skipped": "Restore the file from a backup, or move it away and run `worklog ledger save`.",
    "manual_file_skipped": "Save it again as CSV.",
    "shell_dir_missing": "List your history files in sources.shell.files.",
}


class Notice(Struct, frozen=True, omit_defaults=True):
    """One thing that could not be read or looks wrong, with a stable code."""

    code: str
    level: Level
    source: str
    message: str
    # Set when the message names a project's folder, so that the gate can withhold it. Empty once published.
    directory: str = ""
    is_private: bool = False  # it is about a private project's work, so the gate keeps it from others


def notice(source: str, ending: str, message: str, level: Level = "warning", directory: str = "") -> Notice:
    """Make a notice whose code is the source's name followed by `ending`."""
    return Notice(f"{underscored(source)}_{ending}", level, source, message, directory=directory)


def remedy(about: Notice) -> str:
    """Return what the user can do about a notice, or "" if its message already says so."""
    source = underscored(about.source)
    usual = ENDINGS[about.code.removeprefix(source + "_")]
    return _REMEDIES_BY_CODE.get(about.code, usual).format(source=source)


def distinct(notices: Iterable[Notice]) -> list[Notice]:
    """Drop repeated notices, and keep the order."""
    return list(dict.fromkeys(notices))


def warnings(notices: Iterable[Notice]) -> list[Notice]:
    """Keep the warnings, and drop the notices that only inform."""
    return [candidate for candidate in notices if candidate.level == "warning"]
