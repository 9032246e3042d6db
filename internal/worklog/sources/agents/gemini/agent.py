"""Finds Gemini CLI's chats, and tells for how long it keeps them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from worklog.core import clock, paths
from worklog.core.files import written_at
from worklog.sources.agents.abilities import Expiring, Retention
from worklog.sources.agents.agent import Trace
from worklog.sources.agents.gemini.identity import session_id
from worklog.sources.agents.jsonl import JsonlAgent
from worklog.sources.reading.documents import optional_settings
from worklog.sources.reading.records import table
from worklog.sources.reading.request import Request

_UNITS = {"h": clock.HOUR, "d": clock.DAY, "w": 7 * clock.DAY, "m": 30 * clock.DAY}


class Gemini(JsonlAgent[None], Expiring):
    """Gemini CLI keeps a file for each chat, in a folder for each project, and deletes old ones."""

    history, layout = "tmp", (("*", "chats"), ("*", "chats", "*"))

    @staticmethod
    def is_session_file(name: str) -> bool:
        return name.endswith((".jsonl", ".json"))

    @staticmethod
    def session_id_of(folder: str, name: str) -> str:
        return session_id(folder, name)

    def places(self) -> list[Path]:
        """Return the usual place and the one that its sandbox uses, unless the user chose one."""
        if self.place_was_chosen():
            return super().places()
        under_sandbox = paths.home() / ".cache" / ".gemini"
        return self.existing_places([self.home(), under_sandbox])

    def may_be_child(self, trace: Trace) -> bool:
        return not os.path.basename(trace.path).startswith("session-")

    def retention(self) -> Retention | None:
        """Work out the period from its limits on the age and the number of sessions."""
        if not (folders := list(self._chat_folders())):
            return None
        general = table(optional_settings(self.home() / "settings.json").get("general"))
        limits = table(general.get("sessionRetention"))
        age = re.fullmatch(r"([0-9]{1,6})([dhwm])", str(limits.get("maxAge", "30d")))
        # It deletes nothing under a setting that it cannot read.
        period = int(age[1]) * _UNITS[age[2]] if age and int(age[1]) else clock.LATEST
        last_cleaned = max(written_at(folder) or 0 for folder in folders)
        if limits.get("enabled") is False:
            period = clock.LATEST
        elif isinstance(max_count := limits.get("maxCount"), int) and max_count > 0:
            for oldest in _oldest_in_full_folders(folders, max_count):
                period = min(period, max(clock.DAY, last_cleaned - oldest))
        return Retention(
            period=period,
            program="Gemini CLI",
            remedy="raise the limits under general.sessionRetention in its settings.json",
            last_cleaned=last_cleaned,
            last_launched=last_cleaned,
        )

    def _chat_folders(self) -> Iterator[str]:
        root = self.places()[0]
        try:
            projects = os.listdir(root)
        except OSError:
            projects = []
        return filter(os.path.isdir, (os.path.join(root, project, "chats") for project in projects))

    def expiring_activity(self) -> list[int]:
        prefix = str(self.places()[0]) + os.sep
        latest: dict[str, int] = {}
        for trace in self.find(Request()).traces:
            if trace.path.startswith(prefix) and not self.may_be_child(trace):
                latest[trace.id] = max(self.last_active(trace), latest.get(trace.id, 0))
        return list(latest.values())


def _oldest_in_full_folders(folders: list[str], max_count: int) -> Iterator[int]:
    """Yield when the oldest session was written, for each folder that holds as many as it may."""
    for folder in folders:
        times = [written_at(file) or 0 for file in Path(folder).glob("session-*.json*")]
        if len(times) >= max_count:
            yield min(times)
