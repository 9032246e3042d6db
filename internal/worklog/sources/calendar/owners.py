"""Tells the user's calendar files from those of colleagues, which a download of all calendars can hold."""

import re
from typing import NamedTuple

from worklog.core.notices import Notice, notice
from worklog.settings import Settings
from worklog.sources.calendar.attendance import User
from worklog.sources.calendar.calendar_files import CalendarFile

_ADDRESS = r"[^\s@]+@[\w-]+(?:\.[\w-]+)+"


class Ownership(NamedTuple):
    """The user's files and the colleagues'. A file whose owner may or may not be the user is in neither group."""

    users: dict[CalendarFile, User]  # in the order given; includes the files that name no owner
    colleagues: list[CalendarFile]
    notices: list[Notice]


def ownership_of(files: list[CalendarFile], settings: Settings) -> Ownership:
    """Sort the files by their owners. Without addresses in the settings, the user is the one owner that they name."""
    emails = frozenset(email.strip().casefold() for email in settings.sources.calendar.emails)
    owners = {file: _owner_of(file, emails) for file in files}
    named = frozenset(owners.values()) - {""}
    if not emails and len(named) > 1:
        message = "the calendars are those of several people, so none of theirs is read. Set sources.calendar.emails."
        unnamed = {file: User(emails, owns_calendar=False) for file in files if not owners[file]}
        return Ownership(unnamed, [], [notice("calendar", "emails_missing", message)])
    emails = emails or named
    users = {
        file: User(emails, bool(owner)) for file, owner in owners.items() if not owner or owner in emails
    }
    colleagues = [file for file in files if file not in users]
    notices = [
        notice(
            "calendar",
            "other_person",
            f"the calendar of '{owner}' is not read. If that is you, add the address to sources.calendar.emails.",
            "info" if users else "warning",
        )
        for owner in sorted(named - emails)
    ]
    return Ownership(users, colleagues, notices)


def address_in_title(file: CalendarFile) -> str:
    """Return the address that a calendar is named by, as Google names a person's own, or ""."""
    return file.title.casefold() if re.fullmatch(_ADDRESS, file.title) else ""


def _owner_of(file: CalendarFile, emails: frozenset[str]) -> str:
    """Return the address of a calendar's owner in folded case, or "" if the file does not tell."""
    by_outlook = re.search(r"(?i)mailto:(\S+@\S+)", "".join(file.export.head.lines_of("X-OWNER")))
    owner = (
        by_outlook[1].casefold() if by_outlook else address_in_title(file) or _address_in_name(file, emails)
    )
    # Google gives a shared calendar an address too.
    return "" if owner.endswith(".calendar.google.com") else owner or _guest_in_title(file, emails)


def _address_in_name(file: CalendarFile, emails: frozenset[str]) -> str:
    """Return the address in a name such as `Bob_bob@example.com.ics`, which Google gives the files in its zip."""
    address = file.stem.removeprefix(file.title + "_").casefold()
    is_named_by_uid = len(file.uids) == 1 and not file.method and file.path.endswith(file.name)
    if is_named_by_uid or not re.fullmatch(_ADDRESS, address):
        return ""
    return next((email for email in sorted(emails) if address.endswith("_" + email)), address)


def _guest_in_title(file: CalendarFile, emails: frozenset[str]) -> str:
    """Return the address of the guest whose name the calendar bears, if it has them in a meeting without the user."""
    if not (file.title and emails):
        return ""
    name = re.compile(rf'(?i);CN="?{re.escape(file.title)}"?(?=[;:]).*mailto:(\S+@\S+)')
    for part in (part for series in file.export.series for part in series.parts):
        if "ORGANIZER" in part.values and "ATTENDEE" in part.values:
            guests = "\n".join(part.lines)
            if (guest := name.search(guests)) and not any(email in guests.casefold() for email in emails):
                return guest[1].casefold()
    return ""
