"""What the ledger holds, per machine."""

from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from worklog.ledger.store import Ledger
from worklog.model import Notice
from worklog.settings.schema import Settings, masker


class Machine(NamedTuple):
    name: str
    is_this_one: bool
    days: list[date]
    sessions: int
    commits: int


class Status(NamedTuple):
    enabled: bool
    folder: str
    machines: list[Machine]
    notices: list[Notice]


def status(settings: Settings) -> Status:
    ledger, mask, machines = Ledger(settings, []), masker(settings), []
    for name in ledger.machines():
        ledger.warn_of_copies(name)
        days, sessions, commits = [], set[tuple[str, str]](), 0
        for day in ledger.days(name):
            if stored := ledger.read_day(name, day):
                days.append(day)
                sessions |= {(session.source, session.id) for session in stored.sessions}
                commits += len(stored.commits)
        machines.append(Machine(mask.line(name), name == ledger.machine, days, len(sessions), commits))
    notices = [replace(found, message=mask.line(found.message)) for found in dict.fromkeys(ledger.notices)]
    return Status(settings.ledger.enabled, mask.line(str(ledger.root)), machines, notices)
