"""The user's own commits, read through the `git` program."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from worklog import clock, files
from worklog.errors import reason
from worklog.model import Commit, Notice, notice
from worklog.reading.walk import Walker
from worklog.settings.schema import GitSettings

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


def under_roots(roots: list[Path], notices: list[Notice]) -> list[str]:
    """The working trees in or under each root."""
    found: list[str] = []
    for root in roots:
        if not os.path.isdir(root):
            notices.append(
                notice("git", "dir_missing", f"no folder at {files.short(root)}", directory=str(root))
            )
            continue

        def enter(parts: tuple[str, ...]) -> bool:
            return not parts[-1].startswith(".") and parts[-1] not in _NEVER_ENTERED

        walker = Walker("git", notices)
        for _ in walker.files(root, _ROOT_DEPTH, lambda name: False, enter):
            pass
        found += [folder for folder in walker.folders if os.path.lexists(os.path.join(folder, ".git"))]
    return found


def read(
    repositories: dict[str, bool], settings: GitSettings, start: int, end: int, notices: list[Notice]
) -> list[Commit]:
    """`repositories` tells, for each one's path, whether it is under a root."""
    if not repositories:
        return []
    if not (program := shutil.which("git")):
        notices.append(notice("git", "program_missing", "git is not on PATH, so no commit is listed"))
        return []
    from concurrent.futures import ThreadPoolExecutor

    def one(path: str) -> list[Commit] | Notice:
        try:
            return _commits(_Repository(program, path), settings.authors, start, end, repositories[path])
        except _GitError as error:
            return notice("git", error.ending, f"{os.path.basename(path)}: {error.problem}", directory=path)

    commits: list[Commit] = []
    with ThreadPoolExecutor(max_workers=8) as pool:
        for result in pool.map(one, sorted(repositories)):
            if isinstance(result, Notice):
                notices.append(result)
            else:
                commits += result
    return commits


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

    def log(self, limit: str) -> list[list[str]]:
        layout = "--format=%x00%H%x00%at%x00%ct%x00%ae%x00%an%x00%s"
        output = self.run("rev-list", "--branches", "--no-merges", "--encoding=UTF-8", layout, limit, "--")
        return [fields[1:] for line in output.split("\n") if len(fields := line.split("\0")) == 7]


def _commits(
    repository: _Repository, authors: list[str], start: int, end: int, under_root: bool
) -> list[Commit]:
    rows = repository.log(f"--max-count={_ALWAYS_READ}")
    if len(rows) == _ALWAYS_READ:
        rows += repository.log(f"--max-age={max(1, start - _DATE_SKEW) // clock.SECOND}")
    rows = [row for row in rows if row[1].isdigit() and start <= int(row[1]) * clock.SECOND < end]
    if not rows:
        return []
    mine = {
        name.casefold() for name in authors or [repository.run("config", "user.email", fine=(0, 1)).strip()]
    }
    if mine == {""}:
        raise _GitError("author_unknown", "it has no user.email, so your commits cannot be told from others'")
    own = (row for row in rows if row[3].casefold() in mine or row[4].casefold() in mine)
    return [
        Commit(int(row[1]) * clock.SECOND, row[0], row[5], repository.path, under_root) for row in _once(own)
    ]


def _once(rows: Iterable[list[str]]) -> list[list[str]]:
    """A rebase or a cherry-pick keeps the author, date and subject. The latest copy stands for them all."""
    copies: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for row in rows:
        copies.setdefault((row[1], row[3], row[5]), {})[row[0]] = row
    return [
        max(group.values(), key=lambda row: (int(row[2]) if row[2].isdigit() else 0, row[0]))
        for group in copies.values()
    ]
