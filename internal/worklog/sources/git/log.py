"""Asks git for the user's own commits in one repository. docs/sources/git.md gives the rules."""

from collections.abc import Iterable

from worklog.core import clock
from worklog.model.branch_names import is_gitbutlers
from worklog.model.evidence import Commit
from worklog.sources.git import checkouts, gitbutler
from worklog.sources.git.answers import Answer, Question
from worklog.sources.git.makers import is_by_machine
from worklog.sources.git.program import CommitRow, GitError, Repository
from worklog.sources.git.reflog import Reflog, read_reflog
from worklog.sources.source import Window

# Commit dates can be in any order, so this many commits are read before their dates are trusted.
_ALWAYS_READ = 3000
_DATE_SKEW = 30 * clock.DAY  # beyond those, commits are read back to this long before the window


def read_commits(repository: Repository, question: Question, window: Window) -> Answer:
    """Return the user's commits in the window. Raises GitError if the repository cannot be read."""
    root, excluded = question.root, question.excluded_branches
    always_read, deeper = _log(repository, window, excluded)
    by_anyone = [row for row in always_read + deeper if window.start <= _authored_at(row) < window.end]
    rows = _latest_copies(_by_user(repository, by_anyone, question.authors))
    answer = Answer(
        window=(window.start, window.end),
        commits=[],
        quiet_from=max([window.start, *(_authored_at(row) + 1 for row in always_read + deeper)]),
        serves_parts=set(always_read).issuperset(by_anyone),
    )
    if not rows:
        return answer
    origin = checkouts.remotes(root).get("origin", "")
    folders = repository.changed_folders([row.hash for row in rows]) if question.may_be_split else {}
    git_dirs = {"": checkouts.git_dir(root), **checkouts.worktrees(root)}
    reflogs = {tree: read_reflog(repository, git_dir) for tree, git_dir in git_dirs.items()}
    worktrees, branches = _where_made(reflogs)
    if _has_used_gitbutler(repository, git_dirs[""], reflogs[""]):
        holders = gitbutler.branches_of_commits(
            repository, since=window.start - _DATE_SKEW, excluded=excluded
        )
        branches |= {key: branch for key, branch in holders.items() if not branches.get(key)}
        answer.is_repeatable = False  # it depends on the remotes' branches too
    answer.commits = [
        Commit(
            start=_authored_at(row),
            end=_authored_at(row),
            id=row.hash,
            text=row.subject,
            repository=root,
            under_root=question.is_chosen,
            origin=origin,
            folders=folders.get(row.hash, ()),
            worktree=worktrees.get(row.hash, ""),
            # Time and subject come first, so that a cherry-picked copy gets its original's branch.
            branch=branches.get((_authored_at(row), row.subject)) or branches.get(row.hash, ""),
            by_machine=is_by_machine(row),
        )
        for row in rows
    ]
    return answer


def _authored_at(row: CommitRow) -> int:
    return int(row.authored) * clock.SECOND


def _has_used_gitbutler(repository: Repository, git_dir: str, reflog: Reflog) -> bool:
    branches = {repository.head_branch(git_dir), *reflog.branches}
    return any(map(is_gitbutlers, branches)) or checkouts.exists(git_dir + "/gitbutler")


def _where_made(reflogs: dict[str, Reflog]) -> tuple[dict[str, str], dict[str | tuple[int, str], str]]:
    """Return the worktrees and the branches in which a repository's commits were made, as far as its reflogs remember.

    Worktrees are by hash, with "" for the main one. Branches are by hash, and also by time and subject.
    """
    worktrees: dict[str, str] = {}
    branches: dict[str | tuple[int, str], str] = {}
    for tree, reflog in reflogs.items():
        for commit in reflog.commits:
            branch = "" if is_gitbutlers(commit.branch) else commit.branch
            worktrees[commit.hash], branches[commit.hash] = tree, branch
            branches.setdefault((commit.at, commit.subject), branch)
    return worktrees, branches


def _log(
    repository: Repository, window: Window, excluded: list[str]
) -> tuple[list[CommitRow], list[CommitRow]]:
    """Return anyone's commits, but for those only on `excluded` branches, in two lists that may overlap.

    The first has those that are read for any window. The second has what a large repository adds for this one.
    """
    always_read, deeper = repository.log(f"--max-count={_ALWAYS_READ}", excluded), []
    if len(always_read) == _ALWAYS_READ:
        deeper = repository.log(f"--max-age={max(1, window.start - _DATE_SKEW) // clock.SECOND}", excluded)
    return _dated(always_read), _dated(deeper)


def _dated(rows: list[CommitRow]) -> list[CommitRow]:
    return [row for row in rows if row.authored.isdigit()]


def _by_user(repository: Repository, rows: list[CommitRow], authors: list[str]) -> list[CommitRow]:
    """Return the rows whose author is one of `authors`, or if there are none, the repository's configured user.

    Raises GitError if neither is known.
    """
    if not rows:
        return []
    identities = [("", author) for author in authors] or repository.identities()
    if not identities:
        raise GitError("author_unknown", "it has no user.email, so your commits cannot be told from others'")
    users_names = {author.casefold() for _, author in identities}  # and addresses

    def is_by_user(row: CommitRow) -> bool:
        return not users_names.isdisjoint(
            map(str.casefold, (row.email, row.name, row.mapped_email, row.mapped_name))
        )

    if not all(map(is_by_user, rows)):
        # The user's own address may be one that .mailmap replaces.
        users_names |= set(map(str.casefold, repository.mapped_emails(identities)))
    return list(filter(is_by_user, rows))


def _latest_copies(rows: Iterable[CommitRow]) -> list[CommitRow]:
    """Keep, of each commit's copies, only the one that was committed last.

    Copies share an author, a date and a subject, as a rebase or a cherry-pick keeps those.
    """

    def recency(row: CommitRow) -> tuple[int, str]:
        return int(row.committed) if row.committed.isdigit() else 0, row.hash

    copies: dict[tuple[str, str, str], list[CommitRow]] = {}
    for row in rows:
        copies.setdefault((row.authored, row.mapped_email, row.subject), []).append(row)
    return [max(group, key=recency) for group in copies.values()]
