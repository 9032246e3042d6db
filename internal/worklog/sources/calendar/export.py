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
# A UUID of version 5.
_OUR_UID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-5[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
_LINE = re.compile(rf'^({_NEEDED}|BEGIN|END)(?:;(?:[^":\n]|"[^"\n]*")*+)?:(.*)', _FLAGS)


class Part(NamedTuple):
    """An event's or the calendar's own lines, and the last value of each name."""

    lines: list[str]
    values: dict[str, str]

    def day(self, name: str) -> str:
        """As in 20260929, or ""."""
        return found[0] if (found := re.match(r"\d{8}", self.values.get(name, ""))) else ""

    @property
    def repeats(self) -> bool:
        return "RRULE" in self.values or "RDATE" in self.values

    def may_touch(self, first: str, last: str) -> bool:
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
    parts: list[Part]

    @property
    def is_single(self) -> bool:
        return not any(part.repeats or "RECURRENCE-ID" in part.values for part in self.parts)

    @property
    def is_partial(self) -> bool:
        """It has only some changed instances, as an invitation to one does, and says nothing of the others."""
        return all("RECURRENCE-ID" in part.values for part in self.parts)

    @property
    def first_day(self) -> int:
        """Its midnight in UTC; 0 if none can be read."""
        return clock.from_iso(min(part.day("DTSTART") for part in self.parts)) or 0

    @property
    def changed(self) -> int:
        stamps = (part.values.get("LAST-MODIFIED") or part.values.get("DTSTAMP") for part in self.parts)
        return max(clock.from_iso(stamp) or 0 for stamp in stamps)

    @property
    def sequence(self) -> int:
        """A changed instance has a count of its own."""
        counted = [part for part in self.parts if "RECURRENCE-ID" not in part.values] or self.parts
        numbers = (part.values.get("SEQUENCE", "") for part in counted)
        return max(int(number) if re.fullmatch(r"[0-9]{1,9}", number) else 0 for number in numbers)

    def near(self, first: date, last: date) -> list[Part]:
        """None of them, unless one may touch those days."""
        touching = [part.may_touch(f"{first:%Y%m%d}", f"{last:%Y%m%d}") for part in self.parts]
        needed = (part for part, touches in zip(self.parts, touching, strict=True) if touches or part.repeats)
        return list(needed) if any(touching) else []


class Export(NamedTuple):
    head: Part
    zones: list[str]  # the text of each VTIMEZONE
    series: list[Series]
    is_whole: bool


def split(data: bytes) -> Export:
    """Raises ValueError for what is no calendar."""
    # A line may be folded in the middle of a character.
    text = files.decode_text(re.sub(rb"\r?\n[ \t]", b"", data))
    text = re.sub(r"\n[ \t]", "", re.sub(r"\r\n?", "\n", text))
    if not re.search("^BEGIN:VCALENDAR", text, _FLAGS):
        raise ValueError("it is no iCalendar file")
    head, zones, by_uid = Part([], {}), [], defaultdict[str, list[Part]](list)
    nesting: list[tuple[str, int, Part]] = []
    is_whole = True
    for line in _LINE.finditer(text):
        name, value = line[1].upper(), line[2].strip()
        if name == "BEGIN":
            nesting.append(
                (value.upper(), line.start(), head if value.upper() == "VCALENDAR" else Part([], {}))
            )
        elif name != "END" and nesting:
            nesting[-1][2].lines.append(line[0].rstrip())
            nesting[-1][2].values[name] = value
        elif not nesting or nesting[-1][0] != value.upper():
            is_whole = False
        else:
            kind, start, part = nesting.pop()
            if kind == "VTIMEZONE":
                zones.append(text[start : line.end()])
            elif kind == "VEVENT" and not _is_our_own(head, part):
                by_uid[part.values.get("UID") or _stand_in_uid(part)].append(part)
    return Export(head, zones, [Series(*each) for each in by_uid.items()], is_whole and not nesting)


def _is_our_own(head: Part, event: Part) -> bool:
    """An export of a timesheet would count its hours twice. Through a calendar program, only its UID lasts."""
    is_like_ours = _OUR_UID.fullmatch(event.values.get("UID", "")) and not (
        event.repeats or "ATTENDEE" in event.values
    )
    return bool(is_like_ours) or head.values.get("PRODID", "").startswith("-//worklog//")


def _stand_in_uid(part: Part) -> str:
    return fingerprint(f"{part.values.get('DTSTART')} {part.values.get('SUMMARY')}")
