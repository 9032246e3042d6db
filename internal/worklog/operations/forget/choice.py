"""Tells which records a range, the filters and a session's id choose for erasing."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from worklog.compute.event_types import SessionDay
from worklog.compute.hours import hours_of
from worklog.compute.tickets import Tickets
from worklog.core import paths, ranges
from worklog.core.clock import SECOND
from worklog.core.errors import RunError
from worklog.core.ids import Key
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch, Stretches
from worklog.gather import filters, possible_projects
from worklog.gather.timeline import gather
from worklog.model import catalog
from worklog.model.activity import ManualEntry
from worklog.model.evidence import Evidence
from worklog.model.project import NO_PROJECT, Project
from worklog.model.session import Session
from worklog.model.timeline import PlacedSession
from worklog.projects.finder import Projects
from worklog.publish.events import shown_events
from worklog.publish.gate import Gate
from worklog.settings.job import Job


class Choice:
    """The records to erase: those that the range, every filter and the sessions' keys all choose.

    The filters mean what they do in a report, but they find excluded projects too.
    """

    def __init__(self, when: Range, job: Job, projects: Projects, keys: set[Key] | None) -> None:
        self._settings, self._projects, self._keys = job.settings, projects, keys
        self.start, self.end = ranges.bounds(when)
        self._sources = catalog.chosen(job.selection.sources) if job.selection.sources else None
        self._filter = filters.resolve(job.selection, projects)
        self._on_tickets = _work_on_tickets(when, job) if job.selection.tickets else None

    @property
    def is_by_time_alone(self) -> bool:
        """Whether all that lies in the range is chosen."""
        return self._keys is None and self._has_source("") and not self._filter.was_asked_for

    def place(self, session: Session) -> PlacedSession:
        return self._projects.place(session)

    def times_of(self, placed: PlacedSession) -> Callable[[int], bool]:
        """Return the test of whether a time of this session is chosen."""
        session = placed.session
        if not self._has_session(session):
            return lambda at: False
        stays = {stay for stay in placed.all_stays if self.has_project(stay.project)}
        return lambda at: self._has_time(session.key, at) and placed.stay_at(at) in stays

    def has_file(self, session: Session, at: int, path: str) -> bool:
        """Tell whether a change to a file is chosen by the file's own project, wherever its session was."""
        if not (
            self._filter.was_asked_for and self._has_session(session) and self._has_time(session.key, at)
        ):
            return False
        return self.has_project(self._projects.project_of(paths.folder_of(path)))

    def _has_session(self, session: Session) -> bool:
        return self._has_source(session.source) and (self._keys is None or session.key in self._keys)

    def project_of_evidence(self, record: Evidence) -> Project | None:
        """Return the project for which a record is chosen, or None if it is not."""
        candidates = possible_projects.of_evidence(record, self._projects, self._settings)
        return self._chosen_project(record.source, record.start, candidates)

    def project_of_entry(self, entry: ManualEntry) -> Project | None:
        """Return the project for which a manual entry is chosen, or None if it is not."""
        return self._chosen_project("manual", entry.start, possible_projects.of_entry(entry, self._projects))

    def has_project(self, project: Project) -> bool:
        return self._filter.shows(replace(project, excluded=False))

    def _chosen_project(self, source: str, start: int, candidates: list[Project]) -> Project | None:
        if self._keys is None and self._has_source(source) and self._has_time((source, ""), start):
            return next(filter(self.has_project, candidates or [NO_PROJECT]), None)
        return None

    def _has_source(self, source: str) -> bool:
        return self._sources is None or source in self._sources or "ledger" in self._sources

    def _has_time(self, key: Key, at: int) -> bool:
        is_on_ticket = self._on_tickets is None or at in self._on_tickets.get(key, ())
        return self.start <= at < self.end and is_on_ticket


def _work_on_tickets(when: Range, job: Job) -> dict[Key, Stretches]:
    """Return the times that a report shows for the job's tickets, by session. Other records go by their source."""
    timeline, times = gather(when, job), dict[Key, list[Stretch]]()
    gate, tickets = Gate.for_timeline(timeline, job.settings), Tickets(timeline, hours_of(timeline))
    for event in shown_events(timeline, gate, tickets):
        if not isinstance(event, SessionDay):
            times.setdefault((event.key[0], ""), []).append((event.start, event.start))
            continue
        for visit in event.visits or [event]:
            stretches = times.setdefault(event.key, [])
            if all(gate.filter.shows_ticket(strand.ticket) for strand in tickets.strands(visit)):
                stretches.append((visit.start, visit.end))
            else:  # it worked on other tickets too, or is a subagent
                blocks = tickets.blocks(visit.day, visit.project, gate.filter.shows_ticket)
                touches = (
                    touch
                    for block in blocks
                    for touch in block.touches
                    if touch.key in (event.key, event.top)
                )
                stretches += ((touch.start * SECOND, (touch.end + 1) * SECOND) for touch in touches)
    return {key: Stretches(stretches) for key, stretches in times.items()}


def keys_for_id(wanted: str, sessions: Iterable[Session]) -> set[Key]:
    """Return the key of the session with this id, or start or end of one, and those of its subagents.

    Raises RunError unless just one session fits.
    """
    parents = {session.key: (session.source, session.parent) for session in sessions}
    keys = {key for key in parents if key[1] == wanted} or {
        key for key in parents if wanted and (key[1].startswith(wanted) or key[1].endswith(wanted))
    }
    keys -= {key for key in keys if parents[key] in keys and parents[key] != key}
    if not keys:
        raise RunError(f"this machine has stored no session whose id starts or ends with '{wanted}'.")
    if len(keys) > 1:
        raise RunError(f"'{wanted}' fits {len(keys)} sessions. Give more of the id.")
    while children := {key for key, parent in parents.items() if parent in keys} - keys:
        keys |= children
    return keys
