"""The exact spans of counted time as iCalendar events."""

import re
from datetime import timedelta

from icalendar import Calendar, Event, Timezone, TimezoneStandard, vText

from worklog.core import clock
from worklog.results.timesheet import Timesheet, TimesheetRow


class _Text(vText):
    """Text that escapes itself, as the library's escaping takes a backslash before an N for a line break."""

    def to_ical(self) -> bytes:
        return re.sub(r"[\\;,]", r"\\\g<0>", self).replace("\n", "\\n").encode(errors="replace")


def ical(sheet: Timesheet) -> bytes:
    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", f"-//worklog//worklog {sheet.version}//EN")
    for row in sheet.rows:
        calendar.add_component(_event(row))
    if not sheet.rows:
        calendar.add_component(_utc_zone())
    return bytes(calendar.to_ical())


def _event(row: TimesheetRow) -> Event:
    start, end = clock.moment(row.start * clock.SECOND), clock.moment(row.end * clock.SECOND)
    client, name = row.project.client, row.project.export_name
    event = Event()
    event.add("uid", row.uid)
    # The span's own end, so that exporting twice gives the same file.
    event.add("dtstamp", end)
    event.add("dtstart", start)
    event.add("dtend", end)
    event.add("summary", _Text(f"{client}: {name}" if client else name))
    event.add("description", _Text(row.description))
    return event


def _utc_zone() -> Timezone:
    """Return a component for an empty calendar, which needs one. A zone adds nothing to the user's calendar."""
    standard = TimezoneStandard()
    standard.add("dtstart", clock.moment(0).replace(tzinfo=None))
    standard.add("tzoffsetfrom", timedelta())
    standard.add("tzoffsetto", timedelta())
    zone = Timezone()
    zone.add("tzid", "UTC")
    zone.add_component(standard)
    return zone
