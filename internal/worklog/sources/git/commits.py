"""The user's own commits. docs/sources/git.md gives the rules."""

import os
from collections.abc import Iterable, Sequence

from worklog.core import clock, paths
from worklog.core.notices import Notice, notice
from worklog.model.activity import Activity
from worklog.model.evidence import Commit
from worklog.model.session import Session
from worklog.sources.git import checkouts
from worklog.sources.git.program import CommitRow, GitError, Repository, find_git
from worklog.sources.git.reflog import Reflog
from worklog.sources.git.saved import merge_commits, with_copies_marked
from worklog.sources.git.trees import chosen_trees
from worklog.sources.reading import globs
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of

# Commit dates can be in any order, so this many commits are read before their dates are trusted.
_ALWAYS_READ = 3000
_DATE_SKEW = 30 * clock.DAY
_CLOCK_SKEW = 2 * clock.DAY
# Tools keep their own records there, under the user's name.
_TOOLS_BRANCHES = ("entire/*", "git-annex")


class Git(EvidenceSource[Commit]):
    """The user's commits in the repositories that the settings choose or that sessions worked in."""

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Of the chosen repositories, and of those that the sessions worked in."""
        roots = {self.root_of(session.cwd, session.remote, session.repository) for session in sessions}
        roots |= {self.root_of(place) for s in sessions for _, place in s.directories if place != s.cwd}
        worked_in = {root for root in roots if root.startswith("/") and checkouts.is_repository(root)}
        trees, notices = chosen_trees(self.job.settings)
        chosen = set(map(self.root_of, trees))
        # A commit moves a ref, so an idle repository is known without running git.
        active = {
            root
            for root in chosen - worked_in
            if checkouts.refs_moved_since(root, window.start - _CLOCK_SKEW)
        }
        commits: list[Commit] = []
        for result in self._read_all(sorted(worked_in | active), chosen, window):
            if isinstance(result, Notice):
                notices.append(result)
            else:
                commits += result
        census = census_of(self.job.settings.sources.git.roots, len(worked_in | chosen))
        return Reading(
            activity=Activity(evidence=[*commits]), census=census, notices=notices, complete=not notices
        )

    def merge(self, live: list[Commit], saved: Sequence[SavedEvidence[Commit]]) -> list[Commit]:
        """Return one copy of each commit for each clone that has held it."""
        for machine in saved:
            live = merge_commits(live, machine.records)
        return live

    def to_report(self, live: list[Commit], saved: Sequence[SavedEvidence[Commit]]) -> list[Commit]:
        return self.merge(with_copies_marked(live, saved), saved) if saved else live

    def to_save(self, live: list[Commit], saved: Sequence[SavedEvidence[Commit]]) -> list[Commit]:
        return with_copies_marked(live, saved)

    def _read_all(self, roots: list[str], chosen: set[str], window: Window) -> list[list[Commit] | Notice]:
        if not roots:
            return []
        if not (program := find_git()):
            return [notice("git", "program_missing", "git is not on PATH, so no commit is listed")]
        from concurrent.futures import ThreadPoolExecutor

        def read_one(root: str) -> list[Commit] | Notice:
            try:
                return self._commits(Repository(program, root), root, window, under_root=root in chosen)
            except GitError as error:
                path = paths.native(root)
                return notice(
                    "git", error.ending, f"{os.path.basename(path)}: {error.problem}", directory=path
                )

        with ThreadPoolExecutor(max_workers=8) as pool:
            return list(pool.map(read_one, roots))

    def _commits(
        self, repository: Repository, root: str, window: Window, *, under_root: bool
    ) -> list[Commit]:
        settings = self.job.settings.sources.git
        excluded = [*_TOOLS_BRANCHES, *settings.exclude_branches]
        if not (rows := _own(repository, _in_window(repository, window, excluded), settings.authors)):
            return []
        origin = checkouts.remotes(root).get("origin", "")
        folders = repository.changed_folders([row.hash for row in rows]) if self._may_be_split(root) else {}
        worktrees, branches = _where_made(root)
        return [
            Commit(
                start=_authored(row),
                end=_authored(row),
                id=row.hash,
                text=row.subject,
                repository=root,
                under_root=under_root,
                origin=origin,
                folders=folders.get(row.hash, ()),
                worktree=worktrees.get(row.hash, ""),
                # The first finds the original of a copy that was cherry-picked to another branch.
                branch=branches.get((_authored(row), row.subject)) or branches.get(row.hash, ""),
            )
            for row in rows
        ]

    def _may_be_split(self, root: str) -> bool:
        return any(
            globs.may_match_inside(glob, root) for rule in self.job.settings.projects for glob in rule.match
        )


def _authored(row: CommitRow) -> int:
    return int(row.authored) * clock.SECOND


def _where_made(root: str) -> tuple[dict[str, str], dict[str | tuple[int, str], str]]:
    """As far as the reflogs remember: linked worktrees by hash, and branches by hash and by time and subject."""
    worktrees: dict[str, str] = {}
    branches: dict[str | tuple[int, str], str] = {}
    for tree, own in {"": checkouts.git_dir(root), **checkouts.worktrees(root)}.items():
        for made in Reflog(own).commits:
            worktrees[made.hash], branches[made.hash] = tree, made.branch
            branches.setdefault((made.at, made.subject), made.branch)
    return worktrees, branches


def _in_window(repository: Repository, window: Window, excluded: list[str]) -> list[CommitRow]:
    rows = repository.log(f"--max-count={_ALWAYS_READ}", excluded)
    if len(rows) == _ALWAYS_READ:
        rows += repository.log(f"--max-age={max(1, window.start - _DATE_SKEW) // clock.SECOND}", excluded)
    return [row for row in rows if row.authored.isdigit() and window.start <= _authored(row) < window.end]


def _own(repository: Repository, rows: list[CommitRow], authors: list[str]) -> list[CommitRow]:
    if not rows:
        return []
    identities = [("", author) for author in authors] or repository.identities()
    if not identities:
        raise GitError("author_unknown", "it has no user.email, so your commits cannot be told from others'")
    mine = {author.casefold() for _, author in identities}

    def is_mine(row: CommitRow) -> bool:
        return not mine.isdisjoint(
            map(str.casefold, (row.email, row.name, row.mapped_email, row.mapped_name))
        )

    if not all(map(is_mine, rows)):
        # The user's own address may be one that .mailmap replaces.
        mine |= set(map(str.casefold, repository.mapped_emails(identities)))
    return _latest_copies(filter(is_mine, rows))


def _latest_copies(rows: Iterable[CommitRow]) -> list[CommitRow]:
    """A rebase or a cherry-pick keeps the author, date and subject. The latest copy stands for them all."""

    def age(row: CommitRow) -> tuple[int, str]:
        return int(row.committed) if row.committed.isdigit() else 0, row.hash

    copies: dict[tuple[str, str, str], list[CommitRow]] = {}
    for row in rows:
        copies.setdefault((row.authored, row.mapped_email, row.subject), []).append(row)
    return [max(group, key=age) for group in copies.values()]
