"""Finds what the plan must know of the work behind a client's rows, and of the machines that it comes from."""

import os
from collections.abc import Iterator

from worklog.bills.billed_timesheet import BilledTimesheet
from worklog.core import clock, ranges
from worklog.core.clock import SECOND
from worklog.core.ids import client_key
from worklog.core.names import folded
from worklog.core.ranges import Range
from worklog.history import local_record
from worklog.history.machines import Machines
from worklog.publish.timesheet import LiveTimesheet
from worklog.trackers.situation import MANUAL, Signs, Situation


def situation_of(when: Range, billed: BilledTimesheet, client: str) -> Situation:
    settings, (first, last) = billed.job.settings, ranges.dates(when)
    profiles = sorted(Machines(settings).profiles.values(), key=lambda profile: profile.saved)
    machine_id = local_record.machine_id()
    manual_files = {profile.machine_id for profile in profiles if profile.manual} - {machine_id}
    if os.path.isfile(settings.sources.manual.file):
        manual_files.add(machine_id)
    return Situation(
        client=client_key(client),
        first=first,
        last=last,
        days=ranges.local_days(when),
        signs=Signs(_signs(billed.live(when), client)),
        manual_files=sorted(manual_files) if settings.sources.is_enabled(MANUAL) else [],
        machine_id=machine_id,
        last_saves={profile.machine_id: profile.saved // SECOND for profile in profiles},
        other_trackers_clients=frozenset(client_key(table.client) for table in settings.trackers.values()),
    )


def _signs(live: LiveTimesheet, client: str) -> Iterator[tuple[clock.Seconds, str]]:
    """Yield the time and source of each sign of the client's work, and of each entry that removes time."""
    hours, key = live.visible.hours, folded(client)
    exact = (touch for block in hours.exact_blocks for touch in block.touches)
    for touch in (*hours.touches, *hours.withheld, *exact):
        if folded(touch.project.client) == key:
            yield touch.start, touch.key[0]
    days = ranges.local_days(live.timeline.range)
    for entry, project in live.timeline.entries:
        if not project or folded(project.client) == key:
            yield from ((start // SECOND, MANUAL) for _, start, _ in days.cut(entry.start, entry.end))
