"""Finds what this machine has stored of the chosen records, and erases it. Bills are never touched."""

from collections.abc import Iterator
from datetime import UTC, date

from msgspec.structs import replace

from worklog.core import clock, files, ranges
from worklog.core.errors import UsageError
from worklog.core.ranges import Range
from worklog.gather import filters
from worklog.gather.past import Past
from worklog.gather.save_batch import SaveBatch
from worklog.history import location
from worklog.history.folders import LedgerFolders
from worklog.history.local_record import path_of
from worklog.history.machine_folder import MachineFolder
from worklog.history.machines import Machines
from worklog.history.store import Ledger
from worklog.model.activity import Activity
from worklog.operations.forget.choice import Choice, keys_for_id
from worklog.operations.forget.cutting import Tally, folders_named_in, without_chosen
from worklog.projects import clients
from worklog.projects.finder import Projects
from worklog.projects.repositories import Repositories
from worklog.publish.gate import Gate
from worklog.results.states import Forgettable, ForgottenProject
from worklog.settings.job import Job
from worklog.settings.loading import own_path
from worklog.sources.cache.erasing import CachedSession, cached_sessions, erase_sessions
from worklog.sources.source import Window


class Forgetting:
    """One `ledger forget`: `preview` says what would go, and `erase` erases it.

    It works on all of this machine's folders, those of its former names and places too, even while the setting
    `ledger.enabled` is false.
    """

    def __init__(self, when: Range, job: Job, session_id: str | None) -> None:
        settings = job.settings
        if settings.ledger.read_only:
            raise UsageError(
                "nothing can be erased while the settings say `read_only = true` under [ledger]."
            )
        self._when, self._job = when, job
        self._ledger = ledger = Ledger(location.of_days(settings))
        self._machines = Machines(settings, ledger)
        self._machines.unsealer.learn((*job.selection.projects, *job.selection.clients))
        self._folders = [ledger.own_folder, *ledger.left_folders()]
        keys = None
        if session_id is not None:
            stored = (
                session
                for folder in self._folders
                for _, day in self._days(folder)
                for session in day.sessions
            )
            keys = keys_for_id(
                session_id, [*stored, *(cached.session for cached in cached_sessions(settings))]
            )
        projects = Projects(settings, Repositories(settings, LedgerFolders(settings, self._machines)))
        self._projects, self._choice = projects, Choice(when, job, projects, keys)

    def preview(self) -> Forgettable:
        """Return what `erase` would erase, and where it would still be found afterwards."""
        ledger, gate, tally = self._ledger, Gate(self._job.settings), Tally()
        for folder in self._folders:
            folder.warn_of_copies(*self._dates())
            self._cut_days(folder, tally)
        local_days, in_cache = ranges.local_days(self._when), Tally()
        cached = self._chosen_in_cache(in_cache)
        if not (cached or any(tally.by_project())):
            self._catch_misspelt_names()
        live = self._still_in_sources([tally, in_cache])
        return Forgettable(
            folder=gate.line(str(ledger.own_folder.path)),
            projects=[
                ForgottenProject(
                    name=gate.line(project.name),
                    path=gate.line(project.path),
                    first=local_days.date_of(min(times)),
                    last=local_days.date_of(max(times)),
                    counts=dict(counts),
                )
                for project, times, counts in tally.by_project()
            ],
            cached_files=len({session.path for session in cached}),
            still_in_sources=dict(live.by_kind()),
            sources=sorted(live.sources),
            other_machines=[gate.line(name) for name in self._other_machines_with_some()],
            other_settings=[gate.line(file) for file in self._other_settings_with_some()],
            notices=gate.notices(ledger.notices),
        )

    def _catch_misspelt_names(self) -> None:
        """Raise a UsageError for an unknown client and advise of a misspelt project, so that neither passes for erased."""
        job = self._job
        entries = [
            entry for folder in self._folders for _, day in self._days(folder) for entry in day.entries
        ]
        clients.require_known(job.selection.clients, job.settings, entries)
        for suggestion in filters.suggestions(job, self._projects, seen=()):
            job.advise(suggestion)

    def erase(self) -> None:
        with files.locked("ledger"):
            for folder in self._folders:
                self._erase_in(folder)
            erase_sessions(self._job.settings, self._chosen_in_cache(Tally()))

    def erase_unlisted(self) -> None:
        """Erase what the cache holds besides the sessions that `preview` looks at, such as commits.

        That loses nothing, so it needs no consent. `erase` does it too.
        """
        erase_sessions(self._job.settings, [])

    def _erase_in(self, folder: MachineFolder) -> None:
        if not folder.path.is_dir():
            return
        folder.begin_writing()  # a killed save's temporary file may hold the same records
        erased_folders: set[str] = set()
        for day, (stored, left) in self._cut_days(folder, Tally()).items():
            erased_folders |= folders_named_in(stored) - folders_named_in(left)
            start = clock.day_start(day, UTC)
            is_wholly_in_range = self._choice.start <= start and start + clock.DAY <= self._choice.end
            if is_wholly_in_range and self._choice.is_by_time_alone and left == Activity():
                folder.remove_day(day)
            else:
                folder.write_day(day, left)
        for day in folder.days() if erased_folders else ():
            erased_folders -= folders_named_in(folder.read_day(day) or Activity())
        if erased_folders and (profile := folder.profile()) and profile.homes:
            folders = [saved for saved in profile.folders if saved.path not in erased_folders]
            matches = [match for match in profile.matches if match.path not in erased_folders]
            folder.write_profile(replace(profile, folders=folders, matches=matches))

    def _dates(self) -> tuple[date, date]:
        """Return the first and the last day in UTC whose file can hold a chosen record."""
        start, end = ranges.bounds(self._when)
        # A manual entry or a meeting that runs past midnight stands in the next day too.
        return clock.local_date(start, UTC), clock.local_date(end - 1 + clock.DAY, UTC)

    def _days(self, folder: MachineFolder) -> Iterator[tuple[date, Activity]]:
        first, last = self._dates()
        for day in folder.days():
            if first <= day <= last and (stored := folder.read_day(day)):
                yield day, stored

    def _cut_days(self, folder: MachineFolder, tally: Tally) -> dict[date, tuple[Activity, Activity]]:
        """Return each of a folder's days that has chosen records: as it is stored, and without them."""
        cut = ((day, stored, self._without_chosen(stored, tally)) for day, stored in self._days(folder))
        return {day: (stored, left) for day, stored, left in cut if left != stored}

    def _without_chosen(self, activity: Activity, tally: Tally) -> Activity:
        return without_chosen(activity, self._choice, self._machines.unsealer, tally)

    def _chosen_in_cache(self, tally: Tally) -> list[CachedSession]:
        return [
            cached
            for cached in cached_sessions(self._job.settings)
            if self._without_chosen(whole := Activity([cached.session]), tally) != whole
        ]

    def _still_in_sources(self, erased: list[Tally]) -> Tally:
        """Count the chosen records that the sources hold of the days from which some are erased."""
        live = Tally()
        if times := [at for tally in erased for _, some, _ in tally.by_project() for at in some]:
            past = Past(self._job, Window.of_whole_days(min(times), max(times) + 1))
            for day in SaveBatch(past, stores_prompts=False, skips_saved=False).days.values():
                self._without_chosen(day, live)
        return live

    def _other_machines_with_some(self) -> list[str]:
        """Return the user's other machines whose folders hold chosen records."""
        machines = self._machines
        return [
            name
            for name in machines.names
            if name not in machines.own_names
            and any(self._cut_days(folder, Tally()) for folder in self._ledger.folders(name))
        ]

    def _other_settings_with_some(self) -> list[str]:
        """Return the other settings files for which this machine has stored chosen records in another ledger."""
        ledger, erased = self._ledger, {folder.path for folder in self._folders}
        return [
            str(path_of(file)) if file else str(own_path())
            for file, roots in ledger.record.roots.items()
            if any(
                self._cut_days(MachineFolder(root / name, []), Tally())
                for root in map(path_of, roots)
                for name in ledger.record.last_saves(root)
                if root / name not in erased
            )
        ]
