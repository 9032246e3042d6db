"""Splits an exported calendar into its series, without parsing it.

A parser takes seconds for each megabyte, and an export holds years. So only the series near the range are parsed,
and only with the lines that are needed: a description is never looked at.
"""

import re
from collections import defaultdict
from datetime import date
from typing import NamedTuple

from worklog.core import clock, files
from worklog.core.ids import fingerprint

_FLAGS = re.MULTILINE | re.IGNORECASE
_NEEDED = (
    "UID|DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID|SEQUENCE|LAST-MODIFIED|DTSTAMP|SUMMARY|STATUS|TRANSP"
    "|ATTENDEE|ORGANIZER|X-MICROSOFT-CDO-(?:BUSYSTATUS|ALLDAYEVENT)|PRODID|METHOD|X-WR-(?:CALNAME|TIMEZONE)"
)
# The shape of the UIDs in worklog's own exports: a UUID of version 5.
_OUR_UID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-5[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
_LINE = re.compile(rf'^({_NEEDED}|BEGIN|END)(?:;(?:[^":\n]|"[^"\n]*")*+)?:(.*)', _FLAGS)


class Component(NamedTuple):
    """One component of the file, such as an event or the calendar itself, without those nested in it.

    It holds the needed lines, and the last value of each property by its name.
    """

    lines: list[str]
    values: dict[str, str]

    def day(self, name: str) -> str:
        """Return the date in a property's value, as in `20260929`, or "" if it has none."""
        return match[0] if (match := re.match(r"\d{8}", self.values.get(name, ""))) else ""

    @property
    def repeats(self) -> bool:
        return "RRULE" in self.values or "RDATE" in self.values

    def may_touch(self, first: str, last: str) -> bool:
        """Tell whether the event may bear on the days from `first` to `last`, both written as in `20260929`."""
        start = self.day("DTSTART")
        if not start or "RDATE" in self.values or any("THISANDFUTURE" in line.upper() for line in self.lines):
            return True
        if self.repeats:
            until = re.search(r"(?i)UNTIL=(\d{8})", self.values["RRULE"])
            return start <= last and not (until and until[1] < first)
        return first <= start <= last or first <= self.day("RECURRENCE-ID") <= last


class Series(NamedTuple):
    """The events of one UID: a single one, or a repeating one and its changed instances."""

    uid: str
    parts: list[Component]

    @property
    def is_single(self) -> bool:
        """Whether it is an event that does not repeat."""
        return not any(part.repeats or "RECURRENCE-ID" in part.values for part in self.parts)

    @property
    def is_partial(self) -> bool:
        """Whether it holds only changed instances, as an invitation to one does, and says nothing of the others."""
        return all("RECURRENCE-ID" in part.values for part in self.parts)

    @property
    def first_day(self) -> int:
        """The instant of midnight in UTC on its earliest start date; 0 if that cannot be read."""
        return clock.from_iso(min(part.day("DTSTART") for part in self.parts)) or 0

    @property
    def changed(self) -> int:
        """The instant of the latest change to any of its events; 0 if none says."""
        stamps = (part.values.get("LAST-MODIFIED") or part.values.get("DTSTAMP") for part in self.parts)
        return max(clock.from_iso(stamp) or 0 for stamp in stamps)

    @property
    def sequence(self) -> int:
        """The revision number. Changed instances have their own, which count only if it holds nothing else."""
        counted = [part for part in self.parts if "RECURRENCE-ID" not in part.values] or self.parts
        numbers = (part.values.get("SEQUENCE", "") for part in counted)
        return max(int(number) if re.fullmatch(r"[0-9]{1,9}", number) else 0 for number in numbers)

    def near(self, first: date, last: date) -> list[Component]:
        """Return the events that must be parsed for these days: those that may touch them, and the repeating one.

        Return none if no event may touch those days.
        """
        touching = [part.may_touch(f"{first:%Y%m%d}", f"{last:%Y%m%d}") for part in self.parts]
        needed = (part for part, touches in zip(self.parts, touching, strict=True) if touches or part.repeats)
        return list(needed) if any(touching) else []


class Export(NamedTuple):
    """One calendar file, split but not yet parsed."""

    head: Component  # the calendar's own properties
    zones: list[str]  # the text of each VTIMEZONE
    series: list[Series]
    is_whole: bool  # false if the file is cut off or damaged


class _OpenComponent(NamedTuple):
    """A component whose BEGIN line has been read, but not yet its END."""

    kind: str
    offset: int  # of its BEGIN line in the text
    part: Component


def split(data: bytes) -> Export:
    """Split a calendar file into its head, time zones and series. Raises ValueError if it is no calendar."""
    # A line may be folded in the middle of a character.
    text = files.decode_text(re.sub(rb"\r?\n[ \t]", b"", data))
    text = re.sub(r"\n[ \t]", "", re.sub(r"\r\n?", "\n", text))
    if not re.search("^BEGIN:VCALENDAR", text, _FLAGS):
        raise ValueError("it is no iCalendar file")
    head, zones, by_uid = Component([], {}), [], defaultdict[str, list[Component]](list)
    nesting: list[_OpenComponent] = []
    is_whole = True
    for line in _LINE.finditer(text):
        name, value = line[1].upper(), line[2].strip()
        if name == "BEGIN":
            kind = value.upper()
            nesting.append(
                _OpenComponent(kind, line.start(), head if kind == "VCALENDAR" else Component([], {}))
            )
        elif name != "END" and nesting:
            part = nesting[-1].part
            part.lines.append(line[0].rstrip())
            part.values[name] = value
        elif not nesting or nesting[-1].kind != value.upper():
            is_whole = False
        else:
            kind, start, part = nesting.pop()
            if kind == "VTIMEZONE":
                zones.append(text[start : line.end()])
            elif kind == "VEVENT" and not _is_from_worklog(head, part):
                by_uid[part.values.get("UID") or _stand_in_uid(part)].append(part)
    series = [Series(uid, parts) for uid, parts in by_uid.items()]
    return Export(head, zones, series, is_whole and not nesting)


def _is_from_worklog(head: Component, event: Component) -> bool:
    """Tell whether an event comes from worklog's export of a timesheet, whose hours would then count twice.

    Once it has passed through a calendar program, only its UID shows that.
    """
    is_like_ours = _OUR_UID.fullmatch(event.values.get("UID", "")) and not (
        event.repeats or "ATTENDEE" in event.values
    )
    return bool(is_like_ours) or head.values.get("PRODID", "").startswith("-//worklog//")


def _stand_in_uid(part: Component) -> str:
    """Make up a UID for an event that has none, from its start and title."""
    return fingerprint(f"{part.values.get('DTSTART')} {part.values.get('SUMMARY')}")
