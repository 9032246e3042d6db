"""Reads meetings from the calendars that the settings name. docs/sources/calendar.md gives the rules.

A series is all events of one UID. It is partial if the file has only some changed instances of it. Saved
meetings come from the ledger, worklog's copy of past days.
"""

from collections.abc import Iterator, Sequence

from worklog.core import clock
from worklog.core.notices import Notice, distinct, notice, warnings
from worklog.model.activity import Activity
from worklog.model.evidence import Meeting
from worklog.model.session import Session
from worklog.settings.schema import home_zone
from worklog.sources.calendar.calendar_files import read_files
from worklog.sources.calendar.grouping import Calendar, Grouping
from worklog.sources.calendar.live import LiveMeetings
from worklog.sources.calendar.owners import ownership_of
from worklog.sources.calendar.rules import MeetingRules
from worklog.sources.calendar.saved import PresentFiles, merge_meetings
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of


class Calendars(EvidenceSource[Meeting]):
    """The meetings in exported calendars. What those files say can overrule a meeting that was saved.

    `read` keeps what the files say in `_present`, which `merge` compares with the saved meetings.
    """

    _present: PresentFiles | None = None

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Return the window's meetings that have begun, matched by a rule or not. One that is still running ends now."""
        settings = self.job.settings
        named_paths = settings.sources.calendar.files
        files, unread = read_files(named_paths)
        ownership = ownership_of(files, settings)
        grouping = Grouping(list(ownership.users))
        now = self.job.clock() // clock.SECOND * clock.SECOND
        live = LiveMeetings(ownership.users, grouping, window, now=now, zone=home_zone(settings))
        self._present = PresentFiles(live, grouping, ownership.colleagues, is_all_read=not unread)
        notices = distinct([*unread, *ownership.notices, *live.notices])
        return Reading(
            activity=Activity(evidence=[*map(MeetingRules(settings).without_private_title, live.meetings)]),
            census=census_of(named_paths, len(files)),
            notices=notices,
            complete=not warnings(notices),
            ends=list(self._ends_of(grouping.calendars)),
        )

    def merge(self, live: list[Meeting], saved: Sequence[SavedEvidence[Meeting]]) -> list[Meeting]:
        """Return each live or saved meeting once, without the saved ones that a calendar overrules."""
        return merge_meetings(live, saved, self._present)

    def to_save(self, live: list[Meeting], saved: Sequence[SavedEvidence[Meeting]]) -> list[Meeting]:
        """Return only the meetings that a rule matches, with only the guests that one does."""
        return MeetingRules(self.job.settings).to_save(live)

    def _ends_of(self, calendars: list[Calendar]) -> Iterator[tuple[int, Notice]]:
        """Yield, for each exported calendar that can bear on a bill, the time up to which it is known."""
        settings = self.job.settings
        if settings.sources.calendar.synced or all(rule.project == "-" for rule in settings.meetings):
            return
        for calendar in calendars:
            if not (calendar.is_synced or calendar.has_only_whole_days):
                end = clock.moment(calendar.known_until, home_zone(settings))
                message = (
                    f"the calendar '{calendar.files[0].name}' is known only up to {end:%Y-%m-%d %H:%M}, so later "
                    "meetings may be missing or cancelled. Export it again, or move it away if it is no longer used."
                )
                yield calendar.known_until, notice("calendar", "export_stale", message)
