"""The user's own commits, read through the `git` program."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from worklog import clock, paths
from worklog.errors import reason
from worklog.model import Activity, Commit, Session
from worklog.notices import Notice, notice
from worklog.reading import checkouts
from worklog.reading.walk import Parts, Walker
from worklog.sources.source import Reading, Source, Window, census_of

TIMEOUT_SECONDS = 20
_ROOT_DEPTH = 4
_NEVER_ENTERED = ("node_modules", "__pycache__", "venv", "site-packages")
# Commit dates can be in any order, so this many commits are read before their dates are trusted.
_ALWAYS_READ = 3000
_DATE_SKEW = 30 * clock.DAY

# `rev-list` and `config` run no pager, hook, filter or signature check; the rest forbids fetching and locks.
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")


class _GitError(Exception):
    def __init__(self, ending: str, problem: str) -> None:
        self.ending, self.problem = ending, problem


class _Row(NamedTuple):
    """One commit, as `rev-list` prints it."""

    hash: str
    authored: str
    committed: str
    email: str
    name: str
    subject: str


class Git(Source):
    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Of the repositories under the roots, and of those that the sessions worked in."""
        options = self.job.settings.sources.git
        worked_in = {self.root_of(session.cwd, session.remote, session.repository) for session in sessions}
        is_under_root = {
            path: False for path in worked_in if path.startswith("/") and checkouts.is_repository(path)
        }
        trees, notices = under_roots(options.roots)
        is_under_root |= {self.root_of(path): True for path in trees}
        commits: list[Commit] = []
        for result in _read_all(is_under_root, options.authors, window):
            if isinstance(result, Notice):
                notices.append(result)
            else:
                commits += result
        census = census_of(options.roots, len(is_under_root))
        return Reading(
            activity=Activity(commits=commits), census=census, notices=notices, complete=not notices
        )


def under_roots(roots: list[Path]) -> tuple[list[str], list[Notice]]:
    """The working trees in or under each root."""

    def enter(parts: Parts) -> bool:
        return not parts[-1].startswith(".") and parts[-1] not in _NEVER_ENTERED

    trees: list[str] = []
    notices: list[Notice] = []
    for root in roots:
        if not os.path.isdir(root):
            notices.append(
                notice("git", "dir_missing", f"no folder at {paths.short(root)}", directory=str(root))
            )
            continue
        walker = Walker("git")
        for _ in walker.files(root, _ROOT_DEPTH, lambda name: False, enter=enter):
            pass
        trees += [folder for folder in walker.folders if os.path.lexists(os.path.join(folder, ".git"))]
        notices += walker.skipped
    return trees, notices


def _read_all(
    is_under_root: dict[str, bool], authors: list[str], window: Window
) -> list[list[Commit] | Notice]:
    if not is_under_root:
        return []
    if not (program := shutil.which("git")):
        return [notice("git", "program_missing", "git is not on PATH, so no commit is listed")]
    from concurrent.futures import ThreadPoolExecutor

    def read_one(root: str) -> list[Commit] | Notice:
        path = paths.native(root)
        try:
            rows = _own_rows(_Repository(program, path), authors, window)
        except _GitError as error:
            return notice("git", error.ending, f"{os.path.basename(path)}: {error.problem}", directory=path)
        origin = checkouts.remotes(root).get("origin", "") if rows else ""
        return [
            Commit(
                int(row.authored) * clock.SECOND,
                row.hash,
                row.subject,
                root,
                under_root=is_under_root[root],
                origin=origin,
            )
            for row in rows
        ]

    with ThreadPoolExecutor(max_workers=8) as pool:
        return list(pool.map(read_one, sorted(is_under_root)))


class _Repository:
    def __init__(self, program: str, path: str) -> None:
        self.program, self.path = program, path

    def run(self, *arguments: str, fine: tuple[int, ...] = (0,)) -> str:
        import subprocess

        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _KEPT_VARIABLES}
        # Without a ceiling, a broken repository would pass for the one around it.
        ceiling = {"GIT_CEILING_DIRECTORIES": os.path.dirname(self.path)}
        command = [self.program, "--no-pager", "-C", self.path, "-c", "core.fsmonitor=false", *arguments]
        try:
            done = subprocess.run(
                command,
                env=inherited | _ENVIRONMENT | ceiling,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise _GitError("repo_slow", f"git gave no answer in {TIMEOUT_SECONDS} s") from None
        except OSError as error:
            raise _GitError("repo_skipped", f"git could not be run: {reason(error)}") from None
        if done.returncode not in fine:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            said = said.replace(self.path, os.path.basename(self.path))[:200]
            raise _GitError("repo_skipped", f"git could not read it: {said}")
        return done.stdout.decode(errors="replace")

    def log(self, limit: str) -> list[_Row]:
        layout = "--format=%x00%H%x00%at%x00%ct%x00%ae%x00%an%x00%s"
        output = self.run("rev-list", "--branches", "--no-merges", "--encoding=UTF-8", layout, limit, "--")
        return [_Row(*fields[1:]) for line in output.split("\n") if len(fields := line.split("\0")) == 7]


def _own_rows(repository: _Repository, authors: list[str], window: Window) -> list[_Row]:
    rows = repository.log(f"--max-count={_ALWAYS_READ}")
    if len(rows) == _ALWAYS_READ:
        rows += repository.log(f"--max-age={max(1, window.start - _DATE_SKEW) // clock.SECOND}")
    rows = [
        row
        for row in rows
        if row.authored.isdigit() and window.start <= int(row.authored) * clock.SECOND < window.end
    ]
    if not rows:
        return []
    mine = {
        name.casefold() for name in authors or [repository.run("config", "user.email", fine=(0, 1)).strip()]
    }
    if mine == {""}:
        raise _GitError("author_unknown", "it has no user.email, so your commits cannot be told from others'")
    return _latest_copies(row for row in rows if row.email.casefold() in mine or row.name.casefold() in mine)


def _latest_copies(rows: Iterable[_Row]) -> list[_Row]:
    """A rebase or a cherry-pick keeps the author, date and subject. The latest copy stands for them all."""

    def age(row: _Row) -> tuple[int, str]:
        return int(row.committed) if row.committed.isdigit() else 0, row.hash

    copies: dict[tuple[str, str, str], list[_Row]] = {}
    for row in rows:
        copies.setdefault((row.authored, row.email, row.subject), []).append(row)
    return [max(group, key=age) for group in copies.values()]
