"""The public function, and the types of what it returns."""

import datetime
from concurrent.futures import Executor
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_serializer

from worklog import clock
from worklog.events import events
from worklog.ranges import Range
from worklog.render.json import notice_json
from worklog.settings import Settings
from worklog.sources.batches import Work
from worklog.timeline.build import Selection, build


class Event(BaseModel):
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
    model_config = ConfigDict(frozen=True)

    code: str
    level: Literal["info", "warning"]
    source: str
    message: str


class Collected(BaseModel):
    model_config = ConfigDict(frozen=True)

    events: list[Event]
    warnings: list[Notice]


def collect(range: Range, settings: Settings | None = None, *, executor: Executor | None = None) -> Collected:
    """The events and notices that `worklog events` prints. Worker processes are used only through `executor`."""
    timeline = build(range, settings or Settings.load(), Selection(), Work(executor=lambda: executor))
    return Collected(
        events=[Event.model_validate(event.as_json()) for event in events(timeline)],
        warnings=[Notice.model_validate(notice_json(found)) for found in timeline.notices],
    )
