"""The public function, and the types of what it returns."""

import datetime
from concurrent.futures import Executor
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_serializer

from worklog.core import clock
from worklog.core.ranges import Range
from worklog.operations import report
from worklog.render.json import event_json, notice_json
from worklog.settings import Settings
from worklog.settings.job import Job


class Event(BaseModel):
    """One thing that happened, such as a session's day or a commit, as `worklog events` prints it."""

    model_config = ConfigDict(frozen=True)

    kind: str
    source: str
    date: datetime.date
    start: datetime.datetime
    end: datetime.datetime
    project: str
    ref: str
    title: str
    meta: dict[str, Any]

    @field_serializer("start", "end", when_used="json")
    def _milliseconds(self, value: datetime.datetime) -> str:
        return clock.iso(clock.instant(value))


class Notice(BaseModel):
    """Something that could not be read or looks wrong, with a stable code."""

    model_config = ConfigDict(frozen=True)

    code: str
    level: Literal["info", "warning"]
    source: str
    message: str


class Collected(BaseModel):
    """What `collect` returns. `warnings` holds the notices of both levels."""

    model_config = ConfigDict(frozen=True)

    events: list[Event]
    warnings: list[Notice]


def collect(range: Range, settings: Settings | None = None, *, executor: Executor | None = None) -> Collected:
    """Return the events and notices that `worklog events` prints.

    Without `settings`, the user's are loaded. Worker processes are used only through `executor`. It never
    saves to the ledger, and fills the cache only if the settings themselves turn that on.
    """
    settings = settings or Settings.load()
    job = Job(settings, executor=lambda: executor, fills_cache="enabled" in settings.cache.model_fields_set)
    events, notices = report.events(range, job)
    return Collected(
        events=[Event.model_validate(event_json(event)) for event in events],
        warnings=[Notice.model_validate(notice_json(notice)) for notice in notices],
    )
