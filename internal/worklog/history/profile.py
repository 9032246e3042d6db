"""What a machine says of itself in the ledger. It lets every other one place its work as it would."""

from msgspec import Struct


class Folder(Struct, frozen=True):
    """A repository or a plain directory that the machine has worked in. None is ever forgotten."""

    path: str
    since: int  # the save that first met it
    origin: str = ""  # a fingerprint
    extra: bool = False  # it was made beside another clone of that origin


class Match(Struct, frozen=True, order=True):
    """A rule's glob matched this folder, which no one else could tell: it is masked, or reached through a link."""

    glob: str  # a fingerprint
    path: str


class ManualCopy(Struct, frozen=True):
    """The manual file as the machine last read it whole. Rows are fingerprints."""

    path: str
    written: int
    rows: list[str] = []
    removed: list[str] = []  # those that it had once


class Profile(Struct):
    homes: list[str] = []
    saved: int = 0  # its last save
    reach: int = 0  # the latest time that a save's range has covered
    whole: bool = False  # a save of all history has finished
    formerly: list[tuple[str, int]] = []  # its other names, each with its last save under that name
    folders: list[Folder] = []
    matches: list[Match] = []
    manual: ManualCopy | None = None
