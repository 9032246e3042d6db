"""Which meetings count, and for what. docs/sources/calendar.md gives the rules."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import translate

from msgspec.structs import replace

from worklog.core.ids import fingerprint
from worklog.core.notices import Notice
from worklog.model.activity import ManualEntry
from worklog.model.evidence import CalendarScope, Meeting
from worklog.model.project import Project
from worklog.model.timeline import PlacedMeeting
from worklog.settings.schema import MeetingRule, Settings


class MeetingRules:
    def __init__(self, settings: Settings) -> None:
        self._rules = settings.meetings
        # In a title such as `[Acme] Sync`, brackets are text.
        self._patterns = {
            glob: re.compile(translate(" ".join(glob.casefold().split()).replace("[", "[[]")))
            for rule in self._rules
            for glob in rule.match
        }

    def first(self, meeting: Meeting) -> MeetingRule | None:
        matched = self._globs(meeting)
        return next((rule for rule in self._rules if not matched.isdisjoint(rule.match)), None)

    def _globs(self, meeting: Meeting) -> set[str]:
        texts = [meeting.title.casefold(), *meeting.guests]
        return {
            glob
            for glob, pattern in self._patterns.items()
            if any(map(pattern.match, texts)) or (meeting.globs and fingerprint(glob) in meeting.globs)
        }

    def to_save(self, meetings: Iterable[Meeting]) -> list[Meeting]:
        """Those that count, with what makes them match once they are masked, and no other guest."""
        return [
            replace(
                meeting,
                guests=tuple(g for g in meeting.guests if any(p.match(g) for p in self._patterns.values())),
                globs=tuple(sorted(map(fingerprint, self._globs(meeting)))),
            )
            for meeting in meetings
            if (rule := self.first(meeting)) and rule.project != "-"
        ]


def with_saved(
    live: Sequence[Meeting],
    calendars: Sequence[CalendarScope],
    own: Iterable[Meeting],
    others: Iterable[Meeting],
) -> list[Meeting]:
    """Each once, as it was changed last. A saved one goes if a calendar shows that it did not take place."""

    def is_overruled(meeting: Meeting, is_own: bool) -> bool:
        for scope in calendars:
            if meeting.uid in scope.series:
                since, changed = scope.series[meeting.uid]
                was_postponed = meeting.changed < changed <= meeting.start
                if was_postponed or (since <= meeting.start and meeting.changed <= changed):
                    return True
            elif meeting.uid in scope.partial:
                if meeting.changed <= scope.instances.get(meeting.id, -1):
                    return True
            elif is_own and scope.calendar == meeting.calendar and scope.start <= meeting.start < scope.end:
                return True  # it was deleted, as the file still has the events around it
        return False

    saved = [
        *(m for m in own if not is_overruled(m, True)),
        *(m for m in others if not is_overruled(m, False)),
    ]
    latest: dict[str, Meeting] = {}
    for meeting in (*live, *saved):
        # One that was saved while it ran is shorter.
        rival = latest.setdefault(meeting.id, meeting)
        if (meeting.changed, meeting.start == rival.start and meeting.end > rival.end) > (
            rival.changed,
            False,
        ):
            latest[meeting.id] = meeting
    return sorted(latest.values(), key=lambda meeting: (meeting.start, meeting.id))


def place_meetings(
    meetings: list[Meeting],
    settings: Settings,
    *,
    assign: Callable[[list[ManualEntry]], tuple[list[tuple[ManualEntry, Project | None]], list[Notice]]],
) -> tuple[list[PlacedMeeting], list[Meeting], list[Notice]]:
    """Those that count, and those of no rule. A rule names its project as a manual entry does."""
    if not meetings:
        return [], [], []
    rules = MeetingRules(settings)
    ruled = {meeting: rules.first(meeting) for meeting in meetings}
    entries = {
        meeting: ManualEntry(meeting.start, meeting.end, rule.project, client=rule.client, ticket=rule.ticket)
        for meeting, rule in ruled.items()
        if rule
    }
    assigned, notices = assign(list(entries.values()))
    placed = [
        PlacedMeeting(meeting, project, named=entry.project, ticket=entry.ticket)
        for meeting, (entry, project) in zip(entries, assigned, strict=True)
        if project
    ]
    return placed, [meeting for meeting, rule in ruled.items() if not rule], notices
