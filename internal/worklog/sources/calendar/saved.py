"""Decides which saved meetings still stand, now that the calendars may have changed.

Saved ones come from the ledger, worklog's copy of past days. Live ones were just read from the calendars.
"""

from collections.abc import Sequence

from msgspec import Struct

from worklog.model.evidence import Meeting
from worklog.sources.source import SavedEvidence


class CalendarScope(Struct, frozen=True, kw_only=True):
    """Which events one calendar file covers, so that a saved meeting that it lacks can be taken for cancelled.

    A series is all instances of an event under one UID. A file may hold a whole series, or only some instances.
    """

    calendar: str  # a fingerprint of the file's path
    start: int  # the days from its first single event to its last
    end: int
    series: dict[
        str, tuple[int, int]
    ]  # for each whole series' UID: the time that it covers from, and its last change
    partial: frozenset[str]  # the UIDs of the other series
    instances: dict[
        str, int
    ]  # for each of their instances near the days being read, by its id: its last change

    def overrules(self, saved: Meeting, *, by_this_machine: bool) -> bool:
        """Tell whether this file knows better than a saved meeting, which may not have taken place."""
        if saved.uid in self.series:
            since, changed = self.series[saved.uid]
            was_postponed = saved.changed < changed <= saved.start
            return was_postponed or (since <= saved.start and saved.changed <= changed)
        if saved.uid in self.partial:
            return saved.changed <= self.instances.get(saved.id, -1)
        # It was deleted, if the file that held it still has the events around it.
        return by_this_machine and self.calendar == saved.calendar and self.start <= saved.start < self.end


def merge_meetings(
    live: Sequence[Meeting], saved: Sequence[SavedEvidence[Meeting]], scopes: Sequence[CalendarScope]
) -> list[Meeting]:
    """Return each meeting once, as it was changed last, without the saved ones that a calendar overrules."""
    standing = [
        meeting
        for machine in sorted(saved, key=lambda machine: not machine.by_this_machine)
        for meeting in machine.records
        if not any(scope.overrules(meeting, by_this_machine=machine.by_this_machine) for scope in scopes)
    ]
    latest: dict[str, Meeting] = {}
    for meeting in (*live, *standing):
        rival = latest.setdefault(meeting.id, meeting)
        # One that was saved while it ran is shorter.
        is_longer = meeting.start == rival.start and meeting.end > rival.end
        if meeting.changed > rival.changed or (meeting.changed == rival.changed and is_longer):
            latest[meeting.id] = meeting
    return sorted(latest.values(), key=lambda meeting: (meeting.start, meeting.id))
