"""Loads what the ledger holds of a window, ready to be merged with what the sources hold.

The "window" is the time that is read: a range, and as much around it as can change its hours. A "sealed" name is
masked, but carries a fingerprint by which it can be recognised again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from worklog.core import clock
from worklog.core.ids import Key
from worklog.core.stretches import Stretch
from worklog.history.coverage import trusted
from worklog.history.machines import Machines
from worklog.history.masked import unsealed
from worklog.history.merging import merge_sessions
from worklog.history.saved_alike import Comparison, compared, without_alike
from worklog.masking import Masker
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Evidence
from worklog.model.session import Session
from worklog.settings import Settings
from worklog.sources.git import checkouts
from worklog.sources.source import SavedEvidence, Window

_BETWEEN_ZONES = 26 * clock.HOUR  # how far apart two machines can place one row of the manual file


class SavedHistory:
    """Every machine's saved days in one window.

    `stored` has each machine's records as its files hold them, with this machine first. Ask for the sessions
    before `activities` or `evidence`: the live sessions' names help to restore sealed ones.
    """

    def __init__(self, settings: Settings, machines: Machines, window: Window) -> None:
        self._settings, self.machines, self.window = settings, machines, window
        machines.ledger.warn_of_trouble()
        self.stored = {name: machines.ledger.load(name, window.start, window.end) for name in machines.names}
        self.comparisons: dict[Key, Comparison] = {}  # of the live sessions with what this machine has saved

    def coverage(self, now: int) -> dict[str, list[Stretch]]:
        """Return, for each agent, the stretches that this machine saved before the agent could delete any of them."""
        covered: dict[str, list[Stretch]] = {}
        for name in self.machines.own_names:
            for source, stretches in self.machines.ledger.coverage(name).items():
                covered.setdefault(source, []).extend(trusted(stretches, now))
        return covered

    def sessions(self, live: list[Session]) -> list[Session]:
        """Return the saved sessions that the settings leave on, once for each of their days.

        A session that is live here is taken for this machine's, whichever machine saved it.
        """
        self.machines.learn_names(_names_in(live))
        live_keys = {session.key for session in live} if len(self.stored) > 1 else set()
        saved = (session for activity in self.activities.values() for session in activity.sessions)
        return [
            self._session_on_this_disk(session) if session.key in live_keys else session
            for session in saved
            if self._is_read(session)
        ]

    def merged_with(self, live: list[Session]) -> list[Session]:
        """Return the live and the saved sessions, each once. This sets `comparisons`."""
        ledger = self.machines.ledger
        # Otherwise the ledger is new, off or being moved.
        if ledger.folders(ledger.machine) == [ledger.own_folder]:
            self.comparisons = compared(live, ledger.own_folder.loaded, self.window)
        saved: dict[Key, list[Session]] = defaultdict(list)
        for piece in self.sessions(live):
            saved[piece.key].append(piece)
        if not saved:
            return live
        others = (activity for machine, activity in self.stored.items() if machine != ledger.machine)
        saved_elsewhere = {piece.key for activity in others for piece in activity.sessions}
        placed = []
        for session in live:
            if (comparison := self.comparisons.get(key := session.key)) and key not in saved_elsewhere:
                session, saved[key] = without_alike(session, saved[key], comparison)
            placed.append(session)
        return merge_sessions(chain(placed, *saved.values()))

    def _is_read(self, session: Session) -> bool:
        agent = self._settings.sources.agent(session.source)
        return agent.enabled and (agent.reads_archived or not session.archived)

    def evidence(self, source: str) -> list[SavedEvidence[Evidence]]:
        """Return one source's saved records, by machine. Machines that have none are left out."""
        by_machine = (
            self.evidence_in(activity, source, by_this_machine=machine in self.machines.own_names)
            for machine, activity in self.activities.items()
        )
        return [saved for saved in by_machine if saved.records]

    def evidence_in(
        self, activity: Activity, source: str, *, by_this_machine: bool
    ) -> SavedEvidence[Evidence]:
        """Pick one source's records out of what a machine has saved."""
        return SavedEvidence(
            records=[record for record in activity.evidence if record.source == source],
            by_this_machine=by_this_machine,
            as_saved=Masker.from_settings(self._settings).text,
        )

    def entries(self, *, with_nearby: bool) -> dict[str, list[ManualEntry]]:
        """Return each machine's saved manual entries.

        `with_nearby` adds those just outside the window, where a machine in another zone may have put a shared row.
        """
        by_machine = {machine: list(activity.entries) for machine, activity in self.stored.items()}
        start, end = self.window.start, self.window.end
        sides = (max(0, start - _BETWEEN_ZONES), start), (end, min(clock.LATEST, end + _BETWEEN_ZONES))
        for side in sides if with_nearby else ():
            for machine, entries in by_machine.items():
                entries += self.machines.ledger.load(machine, *side, quietly=True).entries
        return {
            machine: self._unsealed(Activity(entries=entries)).entries
            for machine, entries in by_machine.items()
        }

    def prompts_by_machine(self, live: list[Session]) -> dict[str, set[int]]:
        """Return the times of each machine's prompts, saved or live, under the name that it has now."""
        machines, times = self.machines, defaultdict[str, set[int]](set)
        saved = (
            (machines.present_names.get(name, name), activity.sessions)
            for name, activity in self.stored.items()
        )
        for machine, sessions in ((machines.ledger.machine, live), *saved):
            times[machine].update(prompt.at for session in sessions for prompt in session.prompts)
        return dict(times)

    @cached_property
    def activities(self) -> dict[str, Activity]:
        """The saved records by machine, with sealed names restored.

        This machine's disk says nothing of another's folders, so their repositories stand as they were saved.
        """
        by_machine = {machine: self._unsealed(stored) for machine, stored in self.stored.items()}
        return {
            machine: self.on_this_disk(activity) if machine == self.machines.ledger.machine else activity
            for machine, activity in by_machine.items()
        }

    def on_this_disk(self, activity: Activity) -> Activity:
        """Give this machine's records, once unsealed, the repositories that their folders are in today.

        A folder may have become part of a repository since it was saved.
        """
        return replace(
            activity,
            sessions=list(map(self._session_on_this_disk, activity.sessions)),
            evidence=[
                replace(
                    record, repository=checkouts.repository_of_recorded(record.folder) or record.repository
                )
                for record in activity.evidence
            ],
        )

    def _session_on_this_disk(self, session: Session) -> Session:
        root = checkouts.repository_of_recorded(session.cwd)
        stands = not root or (root == session.repository and session.in_repository)
        if stands and not session.repositories:
            return session
        return replace(
            session,
            repository=root or session.repository,
            in_repository=session.in_repository or bool(root and root != checkouts.home()),
            repositories={
                directory: saved_root
                for directory, saved_root in session.repositories.items()
                if not checkouts.repository_of_recorded(directory)
            },
        )

    def _unsealed(self, stored: Activity) -> Activity:
        return unsealed(stored, self.machines.unsealer) if self.machines.ledger.holds_seals else stored


def _names_in(sessions: Iterable[Session]) -> Iterator[str]:
    """Yield the paths and names in these sessions that the ledger would have sealed."""
    for session in sessions:
        yield from (session.cwd, session.originator)
        yield from (path for _, path in session.directories + session.files)
