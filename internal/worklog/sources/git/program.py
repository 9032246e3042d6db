"""Asks the `git` program about one repository."""

import os
import posixpath
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from worklog.core import clock, paths
from worklog.core.errors import reason
from worklog.model import catalog
from worklog.sources.git import checkouts

TIMEOUT_SECONDS = 20
TRAILER_SEPARATOR = "\x01"
_MOST_REFLOG_ENTRIES = 20_000  # about as many as are read from the end of a reflog's file
_REFLOG_ROW = re.compile(r"^(\w+) \S*@\{(\d{1,11})\} (.*)$", re.MULTILINE)

# The commands used here run no pager, hook, filter or signature check; the rest forbids fetching and locks.
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_MAC_STUB = "/usr/bin/git"
_KEPT_VARIABLES = catalog.OTHER_SOURCES["git"].variables


def find_git() -> str | None:
    """Return the path of the git program, looking on PATH only.

    A Mac without the developer tools has a stub in git's place. That is passed over, as starting it opens a dialog.
    """
    return next((program for program in _on_path("git") if not _is_idle_stub(program)), None)


def _on_path(name: str) -> Iterator[str]:
    """Yield the programs of this name on PATH.

    `shutil.which` tries the current folder first on Windows, and that may be anyone's repository.
    """
    for folder in os.get_exec_path():
        program = os.path.join(folder.strip('"'), name + ".exe" if paths.ON_WINDOWS else name)
        if os.path.isabs(program) and os.path.isfile(program) and os.access(program, os.X_OK):
            yield program


def _is_idle_stub(program: str) -> bool:
    """Tell whether a program is macOS's stub, with no git behind it."""
    if sys.platform == "darwin" and os.path.realpath(program) == _MAC_STUB:
        return not _has_developer_tools(next(_on_path("xcode-select"), "/usr/bin/xcode-select"))
    return False


@cache
def _has_developer_tools(xcode_select: str) -> bool:
    """Ask `xcode-select`, which opens no dialog. It may name a folder that has been deleted since."""
    import subprocess

    try:
        process = subprocess.run(
            [xcode_select, "--print-path"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return process.returncode == 0 and os.path.isdir(process.stdout.rstrip(b"\n"))


class GitError(Exception):
    """A repository could not be read. `ending` and `problem` become the code and message of a notice."""

    def __init__(self, ending: str, problem: str) -> None:
        self.ending, self.problem = ending, problem


class CommitRow(NamedTuple):
    """One commit, as `rev-list` prints it."""

    hash: str
    authored: str
    committed: str
    email: str
    name: str
    mapped_email: str  # by .mailmap
    mapped_name: str
    committer_email: str
    committer_name: str
    trailers: str  # joined by `TRAILER_SEPARATOR`
    subject: str


class ReflogEntry(NamedTuple):
    """One move of a ref: when it was, to which commit, and what git says of it."""

    at: int
    hash: str
    message: str


class Ancestor(NamedTuple):
    """A commit in a branch's line of first parents."""

    parent: str  # "" for the first commit
    authored_at: int
    subject: str


class Setting(NamedTuple):
    """One line of git's settings, with the file that it stands in."""

    file: str
    key: str  # in lower case, but for a subsection's name
    value: str


class Repository:
    """Runs read-only git commands in the `folder` of one repository. Each method may raise GitError."""

    def __init__(self, program: str, root: str) -> None:
        self._program, self._root = program, root
        has_marker = os.path.lexists(paths.native(root + "/.git"))
        self.folder = paths.native(root if has_marker else checkouts.git_dir(root))
        self._branches_by_tree: dict[str, str] = {}
        self._settings: list[Setting] | None = None

    def log(self, limit: str, excluded: list[str]) -> list[CommitRow]:
        """List the commits, merges aside, of the local branches and of each tree's HEAD, which may be detached.

        `limit` is an option of `rev-list`, such as `--max-count=10`. `excluded` holds globs of branches to leave out.
        """
        heads = self._heads(excluded)
        trailers = f"%(trailers:only,unfold,separator=%x{ord(TRAILER_SEPARATOR):02x})"
        layout = (
            f"--format=%x00%H%x00%at%x00%ct%x00%ae%x00%an%x00%aE%x00%aN%x00%ce%x00%cn%x00{trailers}%x00%s"
        )
        options = (
            "--no-merges",
            "--encoding=UTF-8",
            layout,
            limit,
            *(f"--exclude={glob}" for glob in excluded),
        )
        # Only what follows --ignore-missing may be missing: a HEAD can be unborn, but a broken branch is a fault.
        output = self._run("rev-list", *options, "--branches", "--ignore-missing", *heads, "--")
        lines = (line.split("\0")[1:] for line in output.split("\n"))
        return [CommitRow(*fields) for fields in lines if len(fields) == len(CommitRow._fields)]

    def _heads(self, excluded: list[str]) -> list[str]:
        """Return the ref of each working tree's HEAD, unless a glob excludes the branch that it is on."""
        main = checkouts.git_dir(self._root)
        trees = [main, *(f"{main}/worktrees/{name}" for name in checkouts.worktree_names(self._root))]
        return [
            self.head_ref(tree)
            for tree in trees
            if not any(fnmatchcase(self.head_branch(tree), glob) for glob in excluded)
        ]

    def head_ref(self, tree_git_dir: str) -> str:
        """Return the name by which the main tree knows the HEAD of any of the repository's trees."""
        is_main = tree_git_dir == checkouts.git_dir(self._root)
        return "HEAD" if is_main else f"worktrees/{posixpath.basename(tree_git_dir)}/HEAD"

    def head_branch(self, tree_git_dir: str) -> str:
        """Return the branch that a tree has checked out or is rebasing, or "". Git is asked only for reftable."""
        if tree_git_dir not in self._branches_by_tree:
            head = None
            if checkouts.uses_reftable(tree_git_dir):
                head = self._run("symbolic-ref", "-q", self.head_ref(tree_git_dir), ok_codes=(0, 1)).strip()
            self._branches_by_tree[tree_git_dir] = checkouts.head_branch(tree_git_dir, head)
        return self._branches_by_tree[tree_git_dir]

    def reflog(self, ref: str) -> list[ReflogEntry]:
        """Return the latest entries of a ref's reflog, oldest first; none if it has no commit yet."""
        options = (
            "--walk-reflogs",
            "--no-show-signature",
            "--encoding=UTF-8",
            "--date=unix",
            "--ignore-missing",
        )
        output = self._run(
            "log", *options, f"--max-count={_MOST_REFLOG_ENTRIES}", "--format=%H %gd %gs", ref, "--"
        )
        return [
            ReflogEntry(int(seconds) * clock.SECOND, hash, message)
            for hash, seconds, message in reversed(_REFLOG_ROW.findall(output))
        ]

    def tips(self) -> dict[str, str]:
        """Map the full name of each local and remote branch to its commit."""
        output = self._run("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes")
        return {ref: hash for ref, _, hash in (line.rpartition(" ") for line in output.split("\n") if line)}

    def first_parents(self, tips: list[str], since: int) -> dict[str, Ancestor]:
        """Return, by hash, these commits and their lines of first parents, back to those committed at `since`."""
        if not tips:
            return {}
        options = ("--first-parent", "--encoding=UTF-8", f"--max-age={max(1, since // clock.SECOND)}")
        layout = "--format=%x00%H%x00%P%x00%at%x00%s"
        output = self._run("rev-list", *options, layout, "--stdin", input="\n".join(tips) + "\n")
        rows = (line.split("\0")[1:] for line in output.split("\n"))
        return {
            hash: Ancestor(parents.partition(" ")[0], int(authored) * clock.SECOND, subject)
            for hash, parents, authored, subject in (
                row for row in rows if len(row) == 4 and row[2].isdigit()
            )
        }

    def settings(self) -> list[Setting]:
        """Return all settings that apply here, in the order in which git reads them. Git is asked once."""
        if self._settings is None:
            fields = self._run("config", "-z", "--list", "--show-origin").split("\0")
            self._settings = [
                Setting(os.path.join(self.folder, origin.removeprefix("file:")), *line.partition("\n")[::2])
                for origin, line in zip(fields[::2], fields[1::2], strict=False)
                if origin.startswith("file:")
            ]
        return self._settings

    def identities(self) -> list[tuple[str, str]]:
        """Return each name and email address under which git would record the user's commits here."""
        config = {key: value.strip() for _, key, value in self.settings()}
        addresses = ((role, config.get(f"{role}.email")) for role in ("user", "author"))
        return [
            (config.get(f"{role}.name") or config.get("user.name", ""), email)
            for role, email in addresses
            if email
        ]

    def mapped_emails(self, identities: list[tuple[str, str]]) -> list[str]:
        """Return the addresses that `.mailmap` gives these names and addresses."""
        contacts = "".join(
            f"{name} <{email}>\n" for name, email in identities if not set("<>\n") & set(name + email)
        )
        lines = self._run("check-mailmap", "--stdin", input=contacts).splitlines()
        return [line.rpartition("<")[2].removesuffix(">") for line in lines]

    def changed_folders(self, hashes: list[str]) -> dict[str, tuple[str, ...]]:
        """Map each commit's hash to the folders in which it changed a file."""
        options = ("--stdin", "-r", "--root", "--raw", "--no-renames", "-z")
        fields = iter(self._run("diff-tree", *options, input="\n".join(hashes) + "\n").split("\0"))
        changed: dict[str, set[str]] = {}
        folders: set[str] = set()
        # A commit's hash is followed by two fields for each file: its change, which starts with a colon, and its path.
        for field in fields:
            if field.startswith(":"):
                folders.add(posixpath.dirname(next(fields, "")))
            else:
                folders = changed.setdefault(field, set())
        return {commit: tuple(sorted(folders)) for commit, folders in changed.items()}

    def _run(self, *arguments: str, ok_codes: tuple[int, ...] = (0,), input: str = "") -> str:
        """Run git and return its output. Raises GitError if it is too slow, or exits with none of `ok_codes`."""
        import subprocess

        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name in _KEPT_VARIABLES
        }
        # Without a ceiling, a broken repository would pass for the one around it.
        ceiling = {"GIT_CEILING_DIRECTORIES": os.path.dirname(self.folder)}
        command = [self._program, "--no-pager", "-C", self.folder, "-c", "core.fsmonitor=false", *arguments]
        try:
            process = subprocess.run(
                command,
                env=inherited | _ENVIRONMENT | ceiling,
                input=input.encode(errors="replace"),
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise GitError("repo_slow", f"git gave no answer in {TIMEOUT_SECONDS} s") from None
        except OSError as error:
            raise GitError("repo_skipped", f"git could not be run: {reason(error)}") from None
        if process.returncode not in ok_codes:
            complaint = process.stderr.decode(errors="replace").strip().partition("\n")[0]
            if "unknown repository extension" in complaint:
                raise GitError("program_old", "it uses a format that the git on PATH does not know")
            complaint = complaint.replace(self.folder, os.path.basename(self.folder))[:200]
            raise GitError("repo_skipped", f"git could not read it: {complaint}")
        return process.stdout.decode(errors="replace")
