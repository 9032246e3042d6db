"""Tells `projects` what the ledger remembers of folders."""

from collections.abc import Callable, Mapping
from functools import cached_property

from worklog.history import old_formats
from worklog.history.machines import Machines
from worklog.masking import Masker
from worklog.model.evidence import Commit, only
from worklog.model.project import SavedFolder, SavedMatch
from worklog.settings import Settings
from worklog.sources.git import checkouts

_RECENT_DAYS = 90  # of each machine, that say which repositories the user has


class LedgerFolders:
    """The ledger as a `projects.memory.FolderMemory`, which describes each member. Nothing is read until it is asked for."""

    def __init__(self, settings: Settings, machines: Machines) -> None:
        self._settings, self._machines = settings, machines

    @property
    def this_machine(self) -> str:
        return self._machines.ledger.machine

    @property
    def is_alone(self) -> bool:
        return self._machines.names == self._machines.own_names and not self._machines.other_homes

    def at_home(self, path: str) -> str:
        return self._machines.at_home(path)

    @property
    def folders(self) -> list[tuple[SavedFolder, str]]:
        return [
            (folder, self._machines.present_names[name])
            for name, profile in self._machines.unsealed_profiles.items()
            for folder in profile.folders
        ]

    @cached_property
    def own_folders(self) -> list[SavedFolder]:
        profiles, names = self._machines.unsealed_profiles, reversed(self._machines.own_names)
        return [folder for name in names if name in profiles for folder in profiles[name].folders]

    @property
    def last_save(self) -> int:
        profile = self._machines.profiles.get(self.this_machine)
        return profile.saved if profile else 0

    @property
    def matches(self) -> list[SavedMatch]:
        return [match for profile in self._machines.unsealed_profiles.values() for match in profile.matches]

    @property
    def lists_all_folders(self) -> bool:
        return self._machines.names == list(self._machines.profiles)

    @cached_property
    def recent_repositories(self) -> set[str]:
        machines, roots = self._machines, set[str]()
        for machine in machines.names:
            days = machines.ledger.days(machine)[-_RECENT_DAYS:]
            stored = machines.ledger.read_days(machine, days, quietly=True)
            roots |= {commit.repository for commit in only(Commit, stored.evidence)}
            roots |= {
                session.repository
                for session in stored.sessions
                if session.in_repository or checkouts.is_repository(session.repository)
            }
        return {machines.unsealer(root) for root in roots if root.startswith("/")}

    def masked_globs(self, verdicts: Mapping[str, set[object]]) -> dict[str, str]:
        return old_formats.masked_globs(verdicts, spelling_in_ledger(self._settings))


def spelling_in_ledger(settings: Settings) -> Callable[[str], str]:
    """Return a function that spells a live name as the ledger stores it, so that the two can be compared."""
    return Masker.from_settings(settings).line
