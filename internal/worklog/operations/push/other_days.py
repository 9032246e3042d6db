"""Finds the pushed days outside the range that have lost time, which may have been moved into the range."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from worklog.core import ranges
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.operations.push import rows
from worklog.settings.job import Job
from worklog.settings.trackers import TrackerSettings
from worklog.trackers.plan import has_lost_signs
from worklog.trackers.record import Pushed
from worklog.trackers.service import Service
from worklog.trackers.situation import Situation
from worklog.trackers.values import Row

_REACH = timedelta(days=31)


def pushed_nearby(record: Iterable[Pushed], situation: Situation) -> list[Pushed]:
    """Return the record of the client's entries on the days before and after the range."""
    return [
        pushed
        for pushed in record
        if (pushed.client, pushed.state) == (situation.client, "standing")
        and situation.first - _REACH <= pushed.filed <= situation.last + _REACH
        and not situation.covers(pushed.filed)
    ]


def shortened_since(
    nearby: list[Pushed], like: Range, *, job: Job, table: TrackerSettings, service: Service
) -> Iterator[tuple[Pushed, Row | None]]:
    """Yield each of these entries whose row a correction has since shortened or removed, with any row that is left."""
    days = [pushed.filed for pushed in nearby]
    unsaved = job._replace(on_gathered=lambda past: None)
    chosen = rows.choose(ranges.of_days(min(days), max(days), like), unsaved, table, service)
    by_key = {row.key: row for row in chosen.rows}
    all_rows = [*chosen.rows, *(row for row, _ in chosen.unsent)]
    counted = Stretches(span for row in all_rows for span in row.basis.spans)
    for pushed in nearby:
        # A row that only has another key, as after a rename, still counts all of its time.
        has_lost_time = any(counted.covered(start, end) < end - start for start, end in pushed.basis.spans)
        if has_lost_time and not has_lost_signs(pushed.basis, chosen.situation):
            yield pushed, by_key.get(pushed.key)
