"""Decides which saved meetings still stand, now that the calendars may have changed.

Saved ones come from the ledger, worklog's copy of past days. Live ones were just read from the calendars. A series
is all events of one UID.
"""

from collections.abc import Sequence

from worklog.model.evidence import Meeting
from worklog.sources.calendar.calendar_files import CalendarFile
from worklog.sources.calendar.grouping import Grouping
from worklog.sources.calendar.live import LiveMeetings
from worklog.sources.calendar.revisions import Copy
from worklog.sources.source import SavedEvidence


class PresentFiles:
    """What the files say now, indexed by the fingerprints ("marks") by which saved meetings name their calendars."""

    def __init__(
        self, live: LiveMeetings, grouping: Grouping, colleagues: list[CalendarFile], *, is_all_read: bool
    ) -> None:
        # An event that a synced folder seems to lack may be in a file that could not be read.
        calendars = [calendar for calendar in grouping.calendars if is_all_read or not calendar.is_synced]
        self._live = live
        self._by_shared_mark = {
            calendar.shared_mark: calendar for calendar in calendars if calendar.shared_mark
        }
        self._by_local_mark = {
            mark: calendar for calendar in calendars for mark in grouping.local_marks(calendar)
        }
        theirs = Grouping(colleagues)
        self._colleagues_events = {
            (mark, uid)
            for file in colleagues
            for mark in (theirs.mark_of(file), file.mark(file.name))
            for uid in file.uids
        }

    def overrule(self, saved: Meeting, *, by_this_machine: bool) -> bool:
        """Tell whether the files know better than a saved meeting, which may not have taken place."""
        if saved.uid in self._live.broken:
            return False
        calendar = self._by_shared_mark.get(saved.calendar)
        if by_this_machine and not calendar:
            calendar = self._by_local_mark.get(saved.calendar)
        return (
            any(_replaces(copy, saved) for copy in self._live.revisions.whole.get(saved.uid, ()))
            or saved.changed <= self._live.instances.get(saved.id, -1)
            or (by_this_machine and (saved.calendar, saved.uid) in self._colleagues_events)
            or bool(calendar and calendar.has_deleted(saved))
        )


def _replaces(copy: Copy, saved: Meeting) -> bool:
    """Tell whether a file's copy of a series is at least as new as a saved meeting of it, and covers its time."""
    changed, (first, last) = copy.series.changed, copy.chosen_days
    was_postponed = saved.changed < changed <= saved.start
    is_covered = copy.covers_from <= saved.start and saved.changed <= changed
    return first <= saved.start < last and (was_postponed or is_covered)


def merge_meetings(
    live: Sequence[Meeting], saved: Sequence[SavedEvidence[Meeting]], present: PresentFiles | None
) -> list[Meeting]:
    """Return each meeting once, as it was changed last, without the saved ones that a calendar overrules."""
    standing = [
        meeting
        for machine in sorted(saved, key=lambda machine: not machine.by_this_machine)
        for meeting in machine.records
        if not (present and present.overrule(meeting, by_this_machine=machine.by_this_machine))
    ]
    latest: dict[str, Meeting] = {}
    for meeting in (*live, *standing):
        rival = latest.setdefault(meeting.id, meeting)
        # One that was saved while it ran is shorter.
        is_longer = meeting.start == rival.start and meeting.end > rival.end
        if meeting.changed > rival.changed or (meeting.changed == rival.changed and is_longer):
            latest[meeting.id] = meeting
    return sorted(latest.values(), key=lambda meeting: (meeting.start, meeting.id))
