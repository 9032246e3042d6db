"""Keeps the words of excluded projects out of what is stored. Their share of the time needs only their times.

A name is "sealed" if only its fingerprint is stored. That keeps two folders apart, and lets their rule find them.
"""

from collections.abc import Callable
from functools import cache, cached_property

from msgspec.structs import replace

from worklog.core import paths
from worklog.gather import possible_projects
from worklog.gather.fork_titles import ForkTitles
from worklog.history.sealing import SEAL_START, sealed_whole
from worklog.masking import MASK
from worklog.model.activity import Activity, ManualEntry
from worklog.model.evidence import Command, Commit, Evidence, Meeting
from worklog.model.session import Prompt, Session, label_at
from worklog.model.session_fields import Spelling
from worklog.projects.finder import Projects
from worklog.settings import Settings


class Exclusions:
    """Tells which records are an excluded project's, and takes their words out.

    What was stored before its project was excluded stays as it is.
    """

    def __init__(self, settings: Settings, projects: Callable[[], Projects]) -> None:
        """`projects` is called only if a rule excludes anything."""
        self._settings, self._projects = settings, cache(projects)
        self._are_any = any(rule.exclude for rule in settings.projects)

    def has_folder(self, path: str) -> bool:
        """Tell whether a folder is an excluded project's."""
        return self._are_any and self._projects().project_of(path, saved_root=path).excluded

    def touches(self, session: Session) -> bool:
        """Tell whether a session was ever in an excluded project, changed a file in one, or has its title."""
        return self._are_any and (
            any(stay.project.excluded for stay in self._projects().place(session).all_stays)
            or any(self.has_folder(paths.folder_of(path)) for _, path in session.files)
            or self._has_inherited_title(session)
        )

    def without_words(self, session: Session) -> Session:
        """Return a session without its title, prompts, branches and files from any excluded project."""
        if not self._are_any:
            return session
        if self._has_inherited_title(session):
            session = replace(session, title="")
        placed = self._projects().place(session)
        hidden = {stay for stay in placed.all_stays if stay.project.excluded}
        files = [
            (at, path)
            for at, path in session.files
            if placed.stay_at(at) not in hidden and not self.has_folder(paths.folder_of(path))
        ]
        if not hidden:
            return replace(session, files=files)

        def wordless(prompt: Prompt) -> Prompt:
            return replace(prompt, text="", branch="") if placed.stay_at(prompt.at) in hidden else prompt

        # The branch in force can change with a move, too.
        changes = sorted({*(at for at, _ in session.branches), *(stay.since for stay in placed.moves)})
        branches = [
            (at, "" if placed.stay_at(at) in hidden else label_at(session.branches, at)) for at in changes
        ]
        is_partly_shown = not hidden.issuperset(placed.all_stays)
        return replace(
            session,
            title="" if placed.start in hidden else session.title,
            remote="" if placed.start in hidden else session.remote,
            prompts=list(map(wordless, session.prompts)),
            actions=list(map(wordless, session.actions)),
            files=files,
            branches=branches if is_partly_shown and session.branches else [],
            models=session.models if is_partly_shown else [],
        )

    def hidden_in(self, day: Activity, stored: Activity) -> Activity:
        """Seal the excluded projects' names in a day, and drop the words of their other records.

        `stored` is the day as the ledger has it. Sessions must have passed `without_words` already.
        """
        if not self._are_any:
            return day
        spelled_out = {
            path
            for session in stored.sessions
            for path in (
                session.cwd,
                session.repository,
                *session.repositories,
                *session.repositories.values(),
            )
        }
        # Another project's clone can hold the same commit. A sealed folder does not tell whose it is.
        worded = {
            _identity(record)
            for record in stored.evidence
            if record.text not in ("", MASK) and (SEAL_START in record.folder or self.has_evidence(record))
        }
        named = {(entry.start, entry.project) for entry in stored.entries}

        def hide(path: str) -> str:
            return path if path in spelled_out else sealed_whole(path)

        return Activity(
            sessions=[self._with_hidden_folders(session, hide) for session in day.sessions],
            evidence=[
                _wordless_evidence(record)
                if _identity(record) not in worded and self.has_evidence(record)
                else record
                for record in day.evidence
            ],
            entries=[
                _wordless_entry(entry)
                if (entry.start, entry.project) not in named and self._has_entry(entry)
                else entry
                for entry in day.entries
            ],
        )

    def _has_inherited_title(self, session: Session) -> bool:
        if not session.forked_from:
            return False
        return self._titles.traced(self._projects().place(session)).titled_in.excluded

    @cached_property
    def _titles(self) -> ForkTitles:
        return ForkTitles(self._settings, self._projects())

    def _with_hidden_folders(self, session: Session, hide: Spelling) -> Session:
        placed = self._projects().place(session)
        hidden = {stay.directory for stay in placed.all_stays if stay.project.excluded}
        # A day's piece of a session has the repositories of its other days too.
        hidden.update(
            directory
            for directory, root in session.repositories.items()
            if self.has_folder(root or directory)
        )
        if not hidden:
            return session

        def spell(path: str) -> str:
            return hide(path) if path and (path in hidden or self.has_folder(path)) else path

        return replace(
            session,
            cwd=spell(session.cwd),
            repository=spell(session.repository),
            repositories={spell(directory): spell(root) for directory, root in session.repositories.items()},
            directories=[(at, spell(directory)) for at, directory in session.directories],
        )

    def has_evidence(self, record: Evidence) -> bool:
        """Tell whether a record that is no session may be an excluded project's."""
        if not self._are_any:
            return False
        candidates = possible_projects.of_evidence(record, self._projects(), self._settings)
        return any(project.excluded for project in candidates)

    def _has_entry(self, entry: ManualEntry) -> bool:
        return any(project.excluded for project in possible_projects.of_entry(entry, self._projects()))


def _identity(record: Evidence) -> tuple[str, int, str]:
    """Return what a record shares with its stored copy, and not with another project's record of the same second."""
    return record.source, record.start, "" if isinstance(record, Command) else record.id


def _wordless_evidence(record: Evidence) -> Evidence:
    record = replace(
        record,
        text=MASK if isinstance(record, Command) else "",  # a blank command would not count
        directory=sealed_whole(record.directory),
        repository=sealed_whole(record.repository),
        branch="",
        ticket="",
    )
    if isinstance(record, Commit):
        folders = tuple(map(sealed_whole, record.folders))
        return replace(record, origin="", folders=folders, worktree=sealed_whole(record.worktree))
    return replace(record, guests=()) if isinstance(record, Meeting) else record


def _wordless_entry(entry: ManualEntry) -> ManualEntry:
    names = {name: sealed_whole(getattr(entry, name)) for name in ("project", "client", "repository")}
    return replace(entry, note="", ticket="", **names)
