"""The timeline: all that happened in and around a range, each thing once and with its project.

It is plain data, raw and unfiltered. Whatever needs a look at the disk has been settled before it is made.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal

from msgspec import Struct

from worklog.core import clock, paths
from worklog.core.names import folded
from worklog.core.notices import Notice
from worklog.core.ranges import Range
from worklog.core.stretches import Stretch
from worklog.model.activity import Census, ManualEntry
from worklog.model.evidence import Evidence, Record
from worklog.model.project import Project
from worklog.model.rules import Terms, TicketRules, TimeRules
from worklog.model.session import Session
from worklog.model.touch import ALONE_WITHIN, DOZEN, LONGEST_BEAT

NEAR = clock.HOUR  # how close a commit must be to a session, or to a prompt
LONGEST_GAP = 90 * clock.MINUTE  # `timesheet --gaps` lists only shorter pauses
# Beyond this, a manual entry bears on no share, ticket or proposal of another day.
ENTRY_REACH = 3 * clock.HOUR
# How far from a touch others can tell whose it is: a dozen at a beat, and whether the last of those stands alone.
PACE_REACH = ((DOZEN - 1) * LONGEST_BEAT + ALONE_WITHIN) * clock.SECOND


class Filter(Struct, frozen=True, kw_only=True):
    """What a run may show, as chosen by `--project`, `--client`, `--ticket` and the rules' `exclude` and `private`.

    It only hides: hours are shared out before it applies.
    """

    names: frozenset[str] = frozenset()  # of projects; in folded case, as are the clients and tickets
    paths: frozenset[str] = frozenset()  # of the projects that were named by a directory
    clients: frozenset[str] = frozenset()
    tickets: frozenset[str] = frozenset()
    has_exclusions: bool = False  # some rule excludes a project
    hides_private: bool = False  # the output is for others, and some rule makes a project private

    @property
    def was_asked_for(self) -> bool:
        """Whether the user named any project, client or ticket."""
        return bool(self.names or self.clients or self.tickets)

    @property
    def may_hide(self) -> bool:
        return self.was_asked_for or self.hides_by_rule

    @property
    def hides_by_rule(self) -> bool:
        """Whether some project is hidden whatever the user asked for."""
        return self.has_exclusions or self.hides_private

    @property
    def shows_keyboard_time(self) -> bool:
        """Whether the time at the keyboard may be shown. It would tell a reader how much other work there was."""
        return not (self.was_asked_for or self.hides_private)

    def bars(self, project: Project) -> bool:
        """Tell whether a project's rule hides it, whatever the user asked for."""
        return project.excluded or (self.hides_private and project.private)

    def shows(self, project: Project) -> bool:
        """Tell whether a project may be shown. A name with a slash also matches the end of a project's path."""
        if self.bars(project) or (self.clients and folded(project.client) not in self.clients):
            return False
        if not self.names or folded(project.name) in self.names:
            return True
        folder = paths.portable(project.path)
        if any(paths.identity(folder) == paths.identity(paths.portable(path)) for path in self.paths):
            return True
        return any(folded(folder).replace("\\", "/").endswith("/" + tail) for tail in self.tails)

    @property
    def tails(self) -> set[str]:
        """The names that may be the end of a project's path, with forward slashes."""
        return {name.replace("\\", "/") for name in self.names if "/" in name or "\\" in name}

    def shows_ticket(self, ticket: str) -> bool:
        return not self.tickets or ticket.casefold() in self.tickets


class Stay(Struct, frozen=True, order=True):
    """Where a session was from some time on."""

    project: Project
    directory: str
    repository: str  # as `paths.identity` spells it, so that it can be compared
    since: int = 0


class PlacedSession(Struct, frozen=True):
    """A session, with the project of each directory that it was in."""

    session: Session
    start: Stay
    moves: Sequence[Stay] = ()  # in order; none if it never left its start directory
    title_from: Project | None = None  # another project, from which a fork may have inherited its title

    @property
    def project(self) -> Project:
        """The project in which it started."""
        return self.start.project

    @property
    def titled_in(self) -> Project:
        """The project that its title tells of."""
        return self.title_from or self.project

    @property
    def all_stays(self) -> tuple[Stay, ...]:
        return self.start, *self.moves

    def stay_at(self, at: int) -> Stay:
        """Return where the session was at an instant."""
        count = self._count_moves_until(at) if self.moves else 0
        return self.moves[count - 1] if count else self.start

    def stays(self, start: int, end: int) -> list[Stay]:
        """Return, in order, everywhere that the session was between two instants."""
        if not self.moves:
            return [self.start]
        moves_between = self.moves[self._count_moves_until(start) : self._count_moves_until(end)]
        return [self.stay_at(start), *moves_between]

    def _count_moves_until(self, at: int) -> int:
        return bisect_right(self.moves, at, key=lambda stay: stay.since)


PlacedEvidence = tuple[Evidence, Project]


class ProposedEvidence(Struct, frozen=True):
    """A stretch that does not count until the user claims it, such as an invitation that was never answered."""

    record: Evidence
    projects: tuple[Project, ...] = ()  # that rules give it: none, one, or one for each client that it fits


class Timeline(Struct, frozen=True, kw_only=True):
    """The input of `compute` and `publish`: the records in and around a range, and the settings that bear on them."""

    range: Range
    rules: TimeRules
    ticket_rules: TicketRules = TicketRules()
    terms: Mapping[str, Terms] = {}  # by client
    # By client: each later rate with its first day, in order.
    rates: Mapping[str, Sequence[tuple[date, Decimal]]] = {}
    include_prompts: bool = False
    sessions: Sequence[PlacedSession] = ()
    # The next two earn nothing and are not listed, but their turns tell which commits an agent made.
    unasked_sessions: Sequence[PlacedSession] = ()  # of agents that `--source` leaves out
    excluded_sessions: Sequence[PlacedSession] = ()  # started by a program in `exclude_originators`
    evidence: Sequence[PlacedEvidence] = ()
    entries: Sequence[tuple[ManualEntry, Project | None]] = ()  # with no project, it only removes time
    rewordings: Sequence[tuple[ManualEntry, Project]] = ()  # the entries that give only words
    proposed_evidence: Sequence[ProposedEvidence] = ()
    # Gives the entries and meetings their projects again, as if this were all the evidence that has a folder.
    with_other_work: Callable[[list[PlacedEvidence]], "Timeline"] | None = None
    at_keyboard: Sequence[Stretch] = ()  # in seconds; they may overlap
    notices: Sequence[Notice] = ()
    bars_to_billing: Sequence[Notice] = ()  # those of the notices after which no bill can be trusted
    # The warnings that only closing the range gives: some input is known to end before it does.
    bars_to_closing: Sequence[Notice] = ()
    # For a bill: the folders that are gone and have no client, each with the projects that it may have been part of.
    vanished: Mapping[Project, Sequence[Project]] = {}
    # For a bill: for each project, the other known ones with the same name and client.
    namesakes: Mapping[Project, Sequence[Project]] = {}
    # For a bill: when each machine's prompts were written, which can tell why a closed day has changed.
    prompts_by_machine: Mapping[str, Collection[int]] = {}
    census: Mapping[str, Census] = {}  # by source: where it looked, and how much it read
    filter: Filter = Filter()
    # The project of each folder that a notice or a changed file is in, where the filter may need to know.
    owners: Mapping[str, Project] = {}

    def evidence_of(self, kind: type[Record]) -> list[tuple[Record, Project]]:
        """Return the records of one class, each with its project."""
        return [(record, project) for record, project in self.evidence if isinstance(record, kind)]
