"""Matches the user's `[[meetings]]` rules against meetings. docs/sources/calendar.md describes them."""

import re
from collections.abc import Iterable
from fnmatch import translate

from msgspec.structs import replace

from worklog.core.ids import fingerprint
from worklog.model.evidence import Meeting
from worklog.settings.schema import MeetingRule, Settings


class MeetingRules:
    """The rules in the settings, with their globs compiled."""

    def __init__(self, settings: Settings) -> None:
        self._rules = settings.meetings
        # In a title such as `[Acme] Sync`, brackets are text.
        self._patterns = {
            glob: re.compile(translate(" ".join(glob.casefold().split()).replace("[", "[[]")))
            for rule in self._rules
            for glob in rule.match
        }

    def first_matching(self, meeting: Meeting) -> MeetingRule | None:
        matched = self._matching_globs(meeting)
        return next((rule for rule in self._rules if not matched.isdisjoint(rule.match)), None)

    def _matching_globs(self, meeting: Meeting) -> set[str]:
        """Return the globs that match its title or a guest, or that did so when the ledger saved it."""
        texts = [meeting.text.casefold(), *meeting.guests]
        return {
            glob
            for glob, pattern in self._patterns.items()
            if any(map(pattern.match, texts)) or (meeting.globs and fingerprint(glob) in meeting.globs)
        }

    def to_save(self, meetings: Iterable[Meeting]) -> list[Meeting]:
        """Return the meetings that count, with what makes them match once they are masked, and no other guest."""
        return [
            replace(
                meeting,
                guests=tuple(filter(self._is_named, meeting.guests)),
                globs=tuple(sorted(map(fingerprint, self._matching_globs(meeting)))),
            )
            for meeting in meetings
            if (rule := self.first_matching(meeting)) and rule.project != "-"
        ]

    def _is_named(self, guest: str) -> bool:
        return any(pattern.match(guest) for pattern in self._patterns.values())
