"""Evidence of work that is no session."""

from msgspec import Struct

from worklog.core.ids import Key


class Commit(Struct, frozen=True):
    at: int
    hash: str
    subject: str
    repository: str
    under_root: bool = False
    origin: str = ""  # the same in all clones of a repository
    folders: tuple[str, ...] = ()  # that it changed files in, where rules split the repository; "" is its top
    worktree: str = ""  # the linked one that it was made in, if that is known
    copy: bool = False  # the ledger saved it from another clone first
    branch: str = ""  # that it was made on, if a reflog tells

    @property
    def key(self) -> Key:
        return "git", self.hash


class Command(Struct, frozen=True):
    at: int
    text: str
    cwd: str = ""
    repository: str = ""  # as resolved when the ledger saved it
    branch: str = ""  # by the reflog


class Meeting(Struct, frozen=True):
    start: int
    end: int
    id: str  # its UID, and for an instance of a series its original start
    uid: str
    title: str
    guests: tuple[str, ...] = ()  # the others' addresses, in folded case
    changed: int = 0
    calendar: str = ""  # a fingerprint of the file's place
    globs: tuple[str, ...] = ()  # fingerprints of those that matched when the ledger saved it

    @property
    def key(self) -> Key:
        return "calendar", self.id


class CalendarScope(Struct, frozen=True, kw_only=True):
    """What a calendar's file speaks of, whether as a meeting or not."""

    calendar: str
    start: int  # the days from its first single event to its last
    end: int
    series: dict[str, tuple[int, int]]  # by UID: from when it speaks of it, and its last change
    partial: frozenset[str]  # the UIDs of which it has only some instances
    instances: dict[str, int]  # the last change of each of those near the window, by its id
