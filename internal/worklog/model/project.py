"""A project, and what the ledger keeps of folders so that they find their projects on any machine."""

from msgspec import Struct


class Project(Struct, frozen=True, order=True, cache_hash=True):
    """What hours are counted for: a repository, a folder or a name, with what the rules say of it."""

    name: str
    path: str
    client: str = ""
    excluded: bool = False
    billable: bool = True
    rate: str = ""  # its own, which beats its client's; as text, so that projects can be sorted


NO_PROJECT = Project("(no project)", "")
MEETINGS = Project("Meetings", "")  # where no rule names another


class SavedFolder(Struct, frozen=True):
    """A repository or a plain directory that a machine has worked in. The ledger never forgets one."""

    path: str
    since: int  # the time of the save that first met it
    origin: str = ""  # a fingerprint of its remote
    extra: bool = False  # it was made beside another clone of that origin


class SavedMatch(Struct, frozen=True, order=True):
    """A rule's glob matched this folder, which no one else could tell: it is masked, or reached through a link."""

    glob: str  # a fingerprint
    path: str
