"""A project, with what the rules say of it."""

from msgspec import Struct


class Project(Struct, frozen=True, order=True, cache_hash=True):
    name: str
    path: str
    client: str = ""
    excluded: bool = False
    billable: bool = True
    rate: str = ""  # its own, which beats its client's; as text, so that projects can be sorted


NO_PROJECT = Project("(no project)", "")
MEETINGS = Project("Meetings", "")  # where no rule names another
